"""Options that several commands share, and the tables that they name."""

from __future__ import annotations

import argparse
import csv
import math
import re
import sys
from typing import TYPE_CHECKING, Any, TypeAlias

from assignable.cli.output import progress
from assignable.errors import InputError

if TYPE_CHECKING:
    from assignable.tables.table import Layout, Table

Subparsers: TypeAlias = "argparse._SubParsersAction[Any]"

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def name_list(text: str) -> list[str]:
    """'a,b' as a list. A name that holds a comma goes in double quotes, as in a CSV file."""
    row = next(csv.reader([text.replace("\n", " ")], skipinitialspace=True), [])
    if names := [name.strip() for name in row if name.strip()]:
        return names
    raise argparse.ArgumentTypeError("needs at least one name")


def positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"needs a whole number of at least 1, not {text!r}")
    return int(text)


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"needs a whole number of at least 0, not {text!r}")
    return int(text)


def row_list(text: str) -> list[int]:
    """'4,9-11' as [4, 9, 10, 11]."""
    from assignable.tables.limits import MAX_ROWS

    spans = [re.fullmatch(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?", part) for part in text.split(",")]
    rows = [range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0) for span in spans]
    if not all(span and span[0] >= 1 for span in rows) or sum(map(len, rows)) > MAX_ROWS:
        raise argparse.ArgumentTypeError(f"needs rows counted from 1, such as 4,9-11, not {text!r}")
    return sorted(set().union(*rows))


def number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise argparse.ArgumentTypeError(f"needs a finite number, not {text!r}")
    return value


_TABLE_OPTIONS: dict[str, dict[str, Any]] = {
    "columns": {"metavar": "A,B", "type": name_list, "help": "the columns to monitor"},
    "time": {"metavar": "COL", "help": "the column that says when"},
    "subgroup": {
        "metavar": "COL|N|rows",
        "type": lambda text: int(text) if text.isdecimal() else text,
        "help": "a column that names the subgroup, a fixed size (1 for none), or 'rows' for one to a row",
    },
    "sheet": {"metavar": "NAME", "help": "the sheet of a workbook"},
    "header_row": {"metavar": "N", "type": whole_number, "help": "the line with the names; 0 if none has"},
    "delimiter": {
        "metavar": "CHAR",
        "type": lambda text: _DELIMITER_NAMES.get(text, text),
        "help": "what separates cells: a character, 'tab' or 'space'",
    },
    "decimal": {"metavar": "MARK", "choices": (".", ","), "help": "the decimal mark, '.' or ','"},
    "encoding": {"metavar": "NAME", "help": "for text that is not Unicode, such as cp1252"},
    "dates": {"choices": ("dmy", "mdy", "ymd"), "help": "the order of day, month and year"},
    "order": {"choices": ("file", "time"), "help": "take rows as they stand, or sort them by time"},
    "missing": {"metavar": "A,B", "type": name_list, "help": "more words or numbers that mean 'no value'"},
}


def add_table_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading tables (worked out from the file unless given)")
    for name, settings in _TABLE_OPTIONS.items():
        group.add_argument(f"--{name.replace('_', '-')}", **settings)


def table_options(args: argparse.Namespace) -> dict[str, Any]:
    """The reader's options that the user gave, as keywords for `read_table`."""
    return {name: getattr(args, name) for name in _TABLE_OPTIONS if getattr(args, name) is not None}


def add_baseline_options(parser: argparse.ArgumentParser, required: bool = False) -> Any:
    """Adds --baseline and --baseline-rows, and returns their group of mutually exclusive options."""
    group = parser.add_mutually_exclusive_group(required=required)
    group.add_argument("--baseline", metavar="FILE", help="measurements taken while the process ran well")
    group.add_argument(
        "--baseline-rows",
        metavar="N",
        type=positive_int,
        help="take the first N rows (subgroups, if there are any) of DATA as the baseline",
    )
    return group


def add_arl0_option(parser: Any, default: float | None = 370, usual: float | None = None) -> None:
    """`usual` is the default to show in the help, where a command has to know whether one was given."""
    shown = f" (default {default or usual:g})" if default or usual else ""
    parser.add_argument(
        "--arl0", metavar="N", type=number, default=default, help=f"mean rows between false alarms{shown}"
    )


def add_json_option(parser: Any) -> None:
    parser.add_argument(
        "--json", action="store_true", help="print JSON, and nothing else, on standard output"
    )


def read_file(path: str, args: argparse.Namespace, like: Layout | None = None) -> Table:
    """The table at `path`, or on standard input for '-', read with the user's options."""
    from assignable.tables.read import Upload, read_like, read_table

    source = Upload("standard input", sys.stdin.buffer.read()) if path == "-" else path
    options = table_options(args)
    with progress(f"Reading {path}"):
        if like is None:
            return read_table(source, **options)
        options.pop("columns", None)
        return read_like(source, like, **options)


def read_data_and_baseline(args: argparse.Namespace) -> tuple[Table, Table | None]:
    """DATA, and the baseline that --baseline or --baseline-rows names, if either does."""
    from dataclasses import replace

    if args.baseline is not None:
        baseline = read_file(args.baseline, args)
        data = read_file(args.data, args, like=baseline.layout)
        of_baseline = [f"In the baseline: {note}" for note in baseline.notes if note not in data.notes]
        return replace(data, notes=(*data.notes, *of_baseline)), baseline
    data = read_file(args.data, args)
    return data, None if args.baseline_rows is None else first_rows(data, args.baseline_rows)


def first_rows(table: Table, rows: int) -> Table:
    """The baseline that --baseline-rows names."""
    if rows > len(table):
        unit = "subgroups, and --baseline-rows counts subgroups" if table.values.shape[1] > 1 else "rows"
        raise InputError(f"--baseline-rows is {rows:,}, but {table.source} has only {len(table):,} {unit}.")
    return table.head(rows)
