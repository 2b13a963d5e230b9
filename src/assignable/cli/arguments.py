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


def add_options(parser: Any, declared: Iterable[options.Option]) -> None:
    """One that is not given stays None, so that a command can tell, and the library's default applies."""
    for option in declared:
        shown = "" if option.default in (None, []) else f" (default {option.default})"
        parser.add_argument(
            option.flag, metavar=option.kind.metavar, type=_typed(option.parse), help=option.help + shown
        )


def add_table_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading tables (worked out from the file unless given)")
    add_options(group, options.LAYOUT)


def add_fit_options(parser: argparse.ArgumentParser) -> None:
    add_options(parser.add_argument_group("learning from the baseline"), options.FITTING)


def add_baseline_options(parser: argparse.ArgumentParser, required: bool = False) -> Any:
    """Adds the ways to name a baseline, and returns their group of mutually exclusive options."""
    group = parser.add_mutually_exclusive_group(required=required)
    group.add_argument("--baseline", metavar="FILE", help="measurements taken while the process ran well")
    add_options(group, options.BASELINE)
    return group


def add_json_option(parser: Any) -> None:
    parser.add_argument(
        "--json", action="store_true", help="print JSON, and nothing else, on standard output"
    )
