"""Declared options as argparse's arguments, and the arguments that several commands share."""

import argparse
from collections.abc import Callable, Iterable
from typing import Any

from assignable import options
from assignable.errors import InputError

type Subparsers = argparse._SubParsersAction[Any]


def _typed(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    """argparse shows the message of no other kind of error."""

    def parsed(text: str) -> Any:
        try:
            return parse(text)
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error)) from error

    return parsed


name_list, number, positive_int, whole_number = (
    _typed(kind.parse) for kind in (options.NAMES, options.NUMBER, options.COUNT, options.WHOLE)
)


class _Joined(argparse.Action):
    """An option that may be repeated. `const` is its declaration."""

    def __call__(self, parser: Any, namespace: Any, text: Any, option_string: str | None = None) -> None:
        texts = vars(namespace).setdefault(f"{self.dest}_texts", [])
        texts.append(text)
        try:
            setattr(namespace, self.dest, self.const.parse_all(texts))
        except InputError as error:
            raise argparse.ArgumentError(self, str(error)) from error


def add_options(parser: Any, declared: Iterable[options.Option]) -> None:
    """One that is not given stays None, so that a command can tell, and the library's default applies."""
    for option in declared:
        shown = "" if option.default in (None, [], {}) else f" (default {option.default})"
        how = {"action": _Joined, "const": option} if option.kind.joiner else {"type": _typed(option.parse)}
        parser.add_argument(option.flag, metavar=option.kind.metavar, help=option.help + shown, **how)


def add_table_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading tables (worked out from the file unless given)")
    add_options(group, options.LAYOUT)


def add_fit_options(parser: argparse.ArgumentParser) -> None:
    add_options(parser.add_argument_group("learning from the baseline"), options.FITTING)
    add_spec_options(parser)


def add_spec_options(parser: argparse.ArgumentParser) -> None:
    add_options(
        parser.add_argument_group("specifications (or rows LSL and USL in the file)"), options.SPECIFYING
    )


def add_heading_options(parser: argparse.ArgumentParser) -> None:
    add_options(parser.add_argument_group("the top of the report"), options.HEADING)


def add_baseline_options(parser: argparse.ArgumentParser) -> Any:
    """Adds the ways to name a baseline, and returns their group of mutually exclusive options."""
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--baseline", metavar="FILE", help="measurements taken while the process ran well")
    add_options(group, options.BASELINE)
    return group


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", metavar="DATA", help="CSV, TSV, Excel, Parquet or JSON Lines; - for standard input"
    )


def add_json_option(parser: Any) -> None:
    parser.add_argument(
        "--json", action="store_true", help="print JSON, and nothing else, on standard output"
    )
