"""The tables that a command's arguments name."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from assignable.cli.output import progress
from assignable.options import BASELINE, CONTEXT, LAYOUT, READING, given

if TYPE_CHECKING:
    from assignable.tables.read import Upload
    from assignable.tables.table import Layout, Table


def source(path: str) -> str | Upload:
    """'-' is standard input."""
    from assignable.tables.read import Upload

    return Upload("standard input", sys.stdin.buffer.read()) if path == "-" else path


def read_file(path: str, args: argparse.Namespace, like: Layout | None = None) -> Table:
    """The table at `path`, read with the user's options."""
    from assignable.tables.read import read_like, read_table

    content = source(path)
    with progress(f"Reading {path}"):
        if like is None:
            return read_table(content, **given((*LAYOUT, *BASELINE, CONTEXT), vars(args)))
        return read_like(content, like, **given(READING, vars(args)))


def read_data_and_baseline(args: argparse.Namespace) -> tuple[Table, Table]:
    """DATA, and the table that holds the baseline, which may be the same."""
    from dataclasses import replace

    if args.baseline is None:
        return (data := read_file(args.data, args)), data
    baseline = read_file(args.baseline, args)
    data = read_file(args.data, args, like=baseline.layout)
    of_baseline = [f"In the baseline: {note}" for note in baseline.notes if note not in data.notes]
    return replace(data, notes=(*data.notes, *of_baseline)), baseline
