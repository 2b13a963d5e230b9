"""The tables that a command's arguments name."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from assignable.cli.output import progress
from assignable.options import LAYOUT, given

if TYPE_CHECKING:
    from assignable.tables.table import Layout, Table


def read_file(path: str, args: argparse.Namespace, like: Layout | None = None) -> Table:
    """The table at `path`, or on standard input for '-', read with the user's options."""
    from assignable.tables.context import read_with_context
    from assignable.tables.read import Upload, read_like

    source = Upload("standard input", sys.stdin.buffer.read()) if path == "-" else path
    options = given(LAYOUT, vars(args))
    with progress(f"Reading {path}"):
        if like is None:
            return read_with_context(source, vars(args).get("context"), **options)[0]
        options.pop("columns", None)
        return read_like(source, like, **options)


def read_data_and_baseline(args: argparse.Namespace) -> tuple[Table, Table | None]:
    """DATA, and the baseline that --baseline or --baseline-rows names, if either does."""
    from dataclasses import replace

    from assignable.tables.table import first_rows

    if args.baseline is not None:
        baseline = read_file(args.baseline, args)
        data = read_file(args.data, args, like=baseline.layout)
        of_baseline = [f"In the baseline: {note}" for note in baseline.notes if note not in data.notes]
        return replace(data, notes=(*data.notes, *of_baseline)), baseline
    data = read_file(args.data, args)
    return data, None if args.baseline_rows is None else first_rows(data, args.baseline_rows)
