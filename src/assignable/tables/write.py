"""CSV output that is safe to open in a spreadsheet."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from assignable.arrays import Array, atomic_write

_FORMULA_STARTS = ("=", "+", "-", "@")
_ROWS_AT_ONCE = 50_000


def as_text(cell: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe stands before it."""
    risky = isinstance(cell, str) and (cell.lstrip().startswith(_FORMULA_STARTS) or cell[:1] in ("\t", "\r"))
    return f"'{cell}" if risky else cell


def write_csv(path: str | Path, columns: Mapping[str, Any]) -> None:
    """Writes equally long columns to a file, whole or not at all."""
    with atomic_write(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        write_rows(file, columns)


def write_rows(file: IO[str], columns: Mapping[str, Any]) -> None:
    """NaN is written as an empty cell, and true and false as 1 and 0."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(as_text, columns))
    arrays = [np.asarray(cells) for cells in columns.values()]
    for start in range(0, max(map(len, arrays), default=0), _ROWS_AT_ONCE):
        writer.writerows(
            zip(*(_cells(array[start : start + _ROWS_AT_ONCE]) for array in arrays), strict=True)
        )


def _cells(array: Array) -> list[Any]:
    if array.dtype.kind == "f":
        return [None if value != value else value for value in array.tolist()]
    if array.dtype.kind in "iub":
        return array.astype(int).tolist()
    return [as_text(cell) for cell in array.tolist()]
