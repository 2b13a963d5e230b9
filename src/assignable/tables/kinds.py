"""What kind of thing a cell or a column holds, judged from its first rows."""

from collections.abc import Collection
from typing import Literal, NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.tables.cells import Column, as_list, is_missing
from assignable.tables.dates import is_stamp
from assignable.tables.numbers import marks_of, rough_numbers

Kind = Literal["blank", "number", "time", "text"]

_SAMPLE = 200


def kind_of(cell: str, missing: Collection[str] = ()) -> Kind:
    if is_missing(cell, missing):
        return "blank"
    return "number" if marks_of(cell) else "time" if is_stamp(cell) else "text"


class Sample(NamedTuple):
    """A column's kind and, if that is a number, its first values that are not blank."""

    kind: Kind
    values: Array = np.zeros(0)


def sample_of(column: Column, missing: Collection[str] = ()) -> Sample:
    """A column of numbers stays one despite stray words, even one word that fills most of it."""
    rows = np.flatnonzero(~column[:_SAMPLE].blanks(missing))
    if len(rows) < _SAMPLE // 4 and len(column) > _SAMPLE:
        rows = np.flatnonzero(~column.blanks(missing))[:_SAMPLE]
    if not len(rows):
        return Sample("blank")
    column = column[: rows[-1] + 1][rows]
    if column.cells.type == "bool":
        return Sample("text")
    if not column.is_text:
        return Sample("time") if (values := column.values()).dtype.kind == "M" else _numbers(values)
    cells = as_list(column)
    kinds = {cell: kind_of(cell) for cell in set(cells)}
    counts = {kind: sum(kinds[cell] == kind for cell in cells) for kind in ("number", "time")}
    if max(counts.values()) < max(list(kinds.values()).count("text"), 1):
        return Sample("text")
    return Sample("time") if counts["time"] > counts["number"] else _numbers(rough_numbers(column))


def _numbers(values: Array) -> Sample:
    return Sample("number", values[~np.isnan(values)].clip(-1e300, 1e300))  # So that no step overflows.
