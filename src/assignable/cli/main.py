"""The `assignable` command: finds the subcommand, runs it, and turns a user's mistake into one message.

Each module in COMMANDS has `register(subparsers)`, which gives its parsers a `run` default: a function of the
parsed arguments that returns the exit status, or None for 0. Those modules import the rest of the package
inside `run`, so that `--help` is instant.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from assignable import __version__
from assignable.errors import BAD_INPUT, InputError
from assignable.terminal import printable

COMMANDS = ("diagnose", "fit", "capability", "chart", "simulate", "workspace", "serve", "reproduce")

CRASHED = 3  # Python's own 1 would look like an alarm to a script that passes --fail-on-alarm.
INTERRUPTED = 130
PIPE_CLOSED = 141

_DESCRIPTION = "Tells whether a process is in control and, if not, since when, where, how and why."
_EXAMPLES = """\
examples:
  assignable simulate --pattern trend --out sample.csv
  assignable diagnose sample.csv --baseline-rows 100 --report report.html
  assignable diagnose --help
"""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        settings.setdefault("formatter_class", argparse.RawDescriptionHelpFormatter)
        super().__init__(**settings)

    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message}. See '{self.prog} --help'.\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="assignable", description=_DESCRIPTION, epilog=_EXAMPLES)
    parser.add_argument("--version", action="version", version=f"assignable {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name in COMMANDS:
        import_module(f"assignable.cli.{name}").register(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    args = parser.parse_args(argv)
    if "run" not in args:
        parser.print_help()
        return 0
    try:
        status = args.run(args) or 0
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has left. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except InputError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except KeyboardInterrupt:
        return _fail("interrupted.", INTERRUPTED)
    except Exception:
        sys.excepthook(*sys.exc_info())
        return CRASHED
    return status


def _fail(message: str, status: int = BAD_INPUT) -> int:
    print(f"assignable: {printable(message)}", file=sys.stderr)
    return status
