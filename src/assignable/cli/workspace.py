"""The commands that act on a workspace: from init and run to history and backup."""

import argparse
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from assignable.cli.arguments import (
    Subparsers,
    add_fit_options,
    add_heading_options,
    add_json_option,
    add_options,
    add_table_options,
    positive_int,
    whole_number,
)
from assignable.cli.output import print_json, print_next, print_paragraph
from assignable.cli.review import choose_baseline
from assignable.errors import InputError
from assignable.options import BASELINE, FILE, FITTING, HEADING, LAYOUT, SPECIFYING, given
from assignable.terminal import printable

_INIT_EXAMPLES = """\
examples:
  assignable init line4 --baseline gauge.csv --baseline-rows 100
  assignable init line5 --measurements last_year.csv
  assignable init shapes --windows labelled.csv --test-windows held_out.csv
"""
_FILES = {
    "baseline": ("data.baseline", "measurements taken while the process ran well"),
    "measurements": (
        "data.measurements",
        "another file to diagnose; by itself, a history to choose a baseline from",
    ),
    "windows": ("labelled.windows", "your own labelled windows; without a baseline, they are used alone"),
    "test_windows": ("labelled.test", "labelled windows to report accuracy on"),
}


def register(subparsers: Subparsers) -> None:
    def command(
        name: str, run: Callable[[argparse.Namespace], int | None], text: str, example: str
    ) -> argparse.ArgumentParser:
        parser = subparsers.add_parser(
            name, help=text, description=text, epilog=f"example:\n  assignable {name} {example}"
        )
        parser.add_argument(
            "folder", metavar="DIR", nargs="?", default=".", help="the workspace (default: here)"
        )
        parser.set_defaults(run=run)
        return parser

    init = subparsers.add_parser("init", help="make a workspace for the pipeline", epilog=_INIT_EXAMPLES)
    init.set_defaults(run=_init)
    init.add_argument("folder", metavar="DIR", help="the folder to make")
    for name, (_, text) in _FILES.items():
        init.add_argument(f"--{name.replace('_', '-')}", metavar="FILE", type=Path, help=text)
    add_options(init.add_mutually_exclusive_group(), BASELINE)
    add_fit_options(init)
    add_heading_options(init)
    add_table_options(init)

    pipeline = command("run", _run, "diagnose new files, train, compare and register: the pipeline", "line4")
    pipeline.add_argument(
        "--fail-on-alarm",
        action="store_true",
        help="exit with 1 if it tells of an incident or an unreadable file",
    )
    ui = command("ui", _ui, "open MLflow's page on the runs and models", "line4 --port 5001")
    ui.add_argument("--port", metavar="N", type=whole_number, default=5000, help="default 5000; 0 for any")
    schedule = command("schedule", _schedule, "retrain on new data at set times", "line4 --cron '0 2 * * *'")
    schedule.add_argument("--cron", required=True, help="minute, hour, day, month and weekday")
    schedule.add_argument(
        "--timezone", metavar="ZONE", default="UTC", help="such as Europe/Berlin (default UTC)"
    )
    schedule.add_argument("--port", metavar="N", type=whole_number, help="of Prefect's page (default: any)")
    schedule.add_argument("--pool", metavar="NAME", help="leave the runs to a Prefect work pool, and return")
    promote = command("promote", _promote, "accept a held version as the champion", "line4")
    promote.add_argument("--version", metavar="N", type=positive_int, help="default: the newest")
    command("rollback", _rollback, "restore the previous champion", "line4")
    history = command("history", _history, "list the versions and the decisions on them", "line4 --version 2")
    history.add_argument(
        "--version", metavar="N", type=positive_int, help="its data, parameters and code, as JSON"
    )
    add_json_option(history)
    command("backup", _backup, "send the data, the versions and the reports to DVC's remote", "line4")
    image = command(
        "containerize", _containerize, "build a container image of the champion", "line4 --backend podman"
    )
    image.add_argument("--backend", metavar="NAME", help="BentoML's builder (default docker)")
    image.add_argument("--image-tag", metavar="TAG", help="default: the Bento's tag")


def _init(args: argparse.Namespace) -> None:
    from assignable.workspace.create import create_workspace

    if not (args.baseline or args.measurements or args.windows):
        raise InputError(
            "Give --baseline FILE; or --measurements FILE, to have a baseline chosen from it; "
            "or --windows FILE, to train on labelled windows alone."
        )
    if (args.baseline_rows or args.baseline_each) and not args.baseline:
        which = "rows" if args.baseline_rows else "each"
        raise InputError(f"--baseline-{which} counts rows of --baseline FILE, which is missing.")
    if not (args.baseline or args.windows):
        choose_baseline(args)
    files = {key: getattr(args, name) for name, (key, _) in _FILES.items() if getattr(args, name)}
    settings = {"data.layout" if args.baseline else "labelled.layout": given(LAYOUT, vars(args))}
    for option in (*BASELINE, *FITTING, *SPECIFYING, *HEADING):
        if (value := getattr(args, option.name)) is not None:
            if option.kind is FILE:
                files[option.setting] = Path(value)
            else:
                settings[option.setting] = value
    create_workspace(Path(args.folder), files, settings)
    print_next(f"Made the workspace {args.folder}, with its settings in params.yaml.", "run", args.folder)


def _run(args: argparse.Namespace) -> int:
    started = time.time()
    from assignable_flows.run import run_workspace

    from assignable.cli.summary import print_summary
    from assignable.workspace.folder import Workspace
    from assignable.workspace.news import INCIDENT, UNCHECKED, News

    heard: list[News] = []

    def say(news: News) -> None:
        heard.append(news)
        print(printable(f"{time.time() - started:4.0f} s  {news}"), file=sys.stderr, flush=True)

    workspace = Workspace.open(args.folder)
    with _terminate_as_interrupt():
        stages = run_workspace(workspace, say, started)
    say(News("finished", f"{len(stages)} stages ran" if stages else "nothing was trained"))
    print_summary(workspace, args.folder, heard)
    return int(args.fail_on_alarm and any(news.subject in (INCIDENT, UNCHECKED) for news in heard))


def _ui(args: argparse.Namespace) -> None:
    from assignable_flows.ui import serve_ui

    with _terminate_as_interrupt(), suppress(KeyboardInterrupt):
        serve_ui(Path(args.folder), args.port, lambda url: print(f"MLflow is at {url}", flush=True))


def _schedule(args: argparse.Namespace) -> None:
    from assignable.workspace.choices import check_choices
    from assignable.workspace.folder import Workspace

    workspace = Workspace.open(args.folder)
    check_choices(workspace.params)
    if args.pool and not os.environ.get("PREFECT_API_URL"):
        raise InputError("--pool needs a shared Prefect server. Name it in PREFECT_API_URL.")
    from assignable_flows.retraining import deploy, next_time, schedule

    when = f"Retraining {workspace.params.name} at '{args.cron}' ({args.timezone})"
    when += f", next at {next_time(args.cron, args.timezone):%Y-%m-%d %H:%M}"
    if args.pool:
        deploy(workspace, args.cron, args.timezone, args.pool)
        print_paragraph(f"{when}, on the work pool {args.pool}.")
        return

    def announce(url: str) -> None:
        print(f"{when}. Prefect is at {url.removesuffix('/api')}. Stop with Ctrl+C.", flush=True)

    with _terminate_as_interrupt(), suppress(KeyboardInterrupt):
        schedule(workspace, args.cron, args.timezone, args.port, announce)


def _promote(args: argparse.Namespace) -> None:
    from assignable_flows.commands import change_champion

    from assignable.workspace.folder import Workspace

    event = change_champion(Workspace.open(args.folder), lambda history: history.accept(args.version))
    print_paragraph(f"Version {event.version} is the champion, and drift is now measured from its baseline.")


def _rollback(args: argparse.Namespace) -> None:
    from assignable_flows.commands import change_champion

    from assignable.workspace.folder import Workspace

    event = change_champion(Workspace.open(args.folder), lambda history: history.roll_back())
    print_paragraph(f"Version {event.version} is the champion again.")


def _history(args: argparse.Namespace) -> None:
    from assignable.workspace.folder import Workspace
    from assignable.workspace.history import History

    history = History.load(Workspace.open(args.folder).models)
    if args.version:
        print_json(history.facts(history.existing(args.version)))
    elif args.json:
        print_json({"champion": history.champion, "events": history.events})
    else:
        for event in history.events:
            print_paragraph(f"version {event.version} {event.action}. {event.reason}", f"{event.time}  ")
        print(
            f"The champion is version {history.champion}." if history.events else "There are no versions yet."
        )


def _backup(args: argparse.Namespace) -> None:
    from assignable_flows.commands import back_up

    from assignable.workspace.folder import Workspace

    back_up(Workspace.open(args.folder))


def _containerize(args: argparse.Namespace) -> None:
    from assignable_flows.commands import containerize

    from assignable.workspace.folder import Workspace

    options = {"--backend": args.backend, "--image-tag": args.image_tag}
    containerize(Workspace.open(args.folder), [f"{name}={value}" for name, value in options.items() if value])


@contextmanager
def _terminate_as_interrupt() -> Iterator[None]:
    """A service manager stops a command with SIGTERM; its servers should get to shut down in order."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
