"""The tables that a command's arguments name."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from assignable.cli.output import progress
from assignable.errors import InputError
from assignable.options import BASELINE, CONTEXT, FITTING, LAYOUT, MEANINGS, READING, SPECIFYING, given

if TYPE_CHECKING:
    from assignable.diagnoser.model import Diagnoser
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


def model_files(args: argparse.Namespace) -> list[Path]:
    """What --model may stand for: a file, or a workspace's champion."""
    from assignable.diagnoser.saved import CHAMPION

    return [] if args.model is None else [Path(args.model), Path(args.model) / CHAMPION]


def read_model_and_data(args: argparse.Namespace, free: Collection[str] = ()) -> tuple[Diagnoser, Table]:
    """--model with any specifications given beside it, and DATA. `free` options are the command's own."""
    from assignable.diagnoser.loading import load

    if fixed := [name for name in given((*FITTING, *MEANINGS), vars(args)) if name not in free]:
        raise InputError(f"--{fixed[0]} is fixed in a saved model. Give it to `assignable fit` instead.")
    diagnoser = load(args.model).with_specs(**given(SPECIFYING, vars(args)))
    return diagnoser, read_file(args.data, args, like=diagnoser.layout)


def read_data_and_baseline(args: argparse.Namespace) -> tuple[Table, Table]:
    """DATA, and the table that holds the baseline, which may be the same."""
    from dataclasses import replace

    if args.baseline is None:
        return (data := read_file(args.data, args)), data
    baseline = read_file(args.baseline, args)
    data = read_file(args.data, args, like=baseline.layout)
    of_baseline = [f"In the baseline: {note}" for note in baseline.notes if note not in data.notes]
    return replace(data, notes=(*data.notes, *of_baseline)), baseline
