"""Named columns of cells: what every format is turned into before anything is given a meaning."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from assignable.arrays import Array
from assignable.tables.dates import is_stamp
from assignable.tables.names import UNNAMED, NameIndex, tidy
from assignable.tables.numbers import is_missing, reading

Kind = Literal["blank", "number", "time", "text"]

_SAMPLE = 200


def kind_of(cell: Any, missing: Collection[str] = ()) -> Kind:
    if is_missing(cell, missing):
        return "blank"
    if reading(cell) is not None:
        return "number"
    if isinstance(cell, datetime.date | datetime.time | datetime.timedelta | np.datetime64 | np.timedelta64):
        return "time"
    return "time" if isinstance(cell, str) and is_stamp(cell) else "text"


def cells_of(items: Sequence[Any]) -> Array:
    """Python values as an array: of floats if all are numbers or None, else of the values themselves."""
    if set(map(type, items)) <= {float, int, np.float64, type(None)}:
        try:
            return np.array(items, dtype=float)
        except OverflowError:
            pass  # The number reader names the row.
    return np.fromiter(items, dtype=object, count=len(items))


@dataclass(frozen=True, eq=False)
class Column:
    """`data` is anything that can be sliced. It stays in its library's form until `convert` is needed, so
    a long column of text that nobody uses costs nothing."""

    name: str
    data: Any
    convert: Callable[[Any], Array] = np.asarray

    @cached_property
    def cells(self) -> Array:
        return self.convert(self.data)

    def part(self, start: int | None, stop: int | None) -> Array:
        """Unlike `cells`, this keeps no copy."""
        return self.cells[start:stop] if "cells" in vars(self) else self.convert(self.data[start:stop])

    def sample(self, missing: Collection[str] = ()) -> Array:
        """The first cells that are not blank."""
        cells = self.part(0, _SAMPLE)
        found = cells[~blanks(cells, missing)]
        if len(found) < _SAMPLE // 4 and len(self.data) > _SAMPLE:
            found = self.cells[~blanks(self.cells, missing)][:_SAMPLE]
        return found

    def kind(self, missing: Collection[str] = ()) -> Kind:
        """A column of numbers stays one despite stray words, even one word that fills most of it."""
        sample = self.sample(missing)
        if not len(sample):
            return "blank"
        if sample.dtype != object:
            return "number" if sample.dtype.kind in "fiu" else "time" if sample.dtype.kind in "Mm" else "text"
        kinds = [kind_of(cell) for cell in sample]
        distinct_words = len({str(cell) for cell, kind in zip(sample, kinds, strict=True) if kind == "text"})
        usual: Kind = "time" if kinds.count("time") > kinds.count("number") else "number"
        return usual if kinds.count(usual) >= max(distinct_words, 1) else "text"


def blanks(cells: Array, missing: Collection[str] = ()) -> Array:
    if cells.dtype == object:
        return np.array([is_missing(cell, missing) for cell in cells], dtype=bool)
    return cells != cells


def column_name(cell: Any, position: int) -> str:
    """Excel holds the heading 1 as 1.0."""
    name = "" if cell is None else tidy(f"{cell:g}" if isinstance(cell, float) else cell)
    return name or f"{UNNAMED}{position}"


@dataclass(frozen=True, eq=False)
class Sheet:
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    decimal: str | None = None  # the mark that the file as a whole uses
    from_file: bool = False  # Only files are laid out for the eye, with totals and empty rows.
    # Where the source holds its numbers in one block: those columns as (rows, columns), without a copy.
    block: Callable[[list[int]], Array | None] | None = None

    def __len__(self) -> int:
        return len(self.columns[0].data) if self.columns else 0

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex([column.name for column in self.columns])

    def noting(self, *notes: str) -> Sheet:
        return replace(self, notes=self.notes + notes)

    def with_rows(self, rows: slice | Array) -> Sheet:
        columns = (
            replace(column, data=column.data[rows])
            if isinstance(rows, slice)
            else Column(column.name, column.cells[rows])
            for column in self.columns
        )
        return replace(self, columns=tuple(columns), block=None)
