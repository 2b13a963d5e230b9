"""Numbers that need no reading: arrays, and rows whose every value is already a number.

A stream sends these one row at a time, so they take the shortest way to a Table.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables.assemble import assemble, checked, in_subgroups, monitored_note
from assignable.tables.limits import MAX_ROWS, check_shape, check_variables
from assignable.tables.names import NameIndex, counted, listed, numbered
from assignable.tables.numbers import read_numbers
from assignable.tables.roles import Roles
from assignable.tables.sheet import Column, Sheet, cells_of
from assignable.tables.subgroups import across_columns
from assignable.tables.table import ONE_TO_A_ROW, Layout, Table

_NUMBERS = frozenset({float, int, np.float64, type(None)})


def is_array(source: Any) -> bool:
    if isinstance(source, np.ndarray):
        return source.dtype.names is None
    if isinstance(source, list | tuple | range):
        return not (source and isinstance(source[0], Mapping))
    return isinstance(source, float | int | np.number)


def plain_table(source: Any, layout: Layout, name: str) -> Table | None:
    """Rows that hold the layout's columns as numbers, under their exact names; else None."""
    rows = [source] if type(source) is dict else source
    if (values := _plain_values(rows, layout)) is None:
        return None
    if layout.time is None or all(len(row) == len(layout.columns) for row in rows):
        return array_table(values, layout, name)
    if not all(len(row) == len(layout.columns) + 1 and layout.time in row for row in rows):
        return None
    sheet = Sheet(
        (Column(layout.time, cells_of([row[layout.time] for row in rows])),), block=lambda _: values
    )
    return assemble(sheet, Roles([], time=0), layout, name)


def _plain_values(rows: Any, layout: Layout) -> Array | None:
    if type(rows) is not list or not 0 < len(rows) <= MAX_ROWS or layout.subgroup not in (None, 1):
        return None
    width = len(layout.columns)
    try:
        cells = [row[name] for row in rows if type(row) is dict for name in layout.columns]
        if len(cells) == len(rows) * width > 0 and _NUMBERS.issuperset(map(type, cells)):
            return np.array(cells, dtype=float).reshape(-1, width)
    except (KeyError, OverflowError):
        pass  # The full reader matches names loosely, and says what is wrong.
    return None


def as_array(source: Any, layout: Layout) -> Array:
    if isinstance(source, np.ma.MaskedArray):
        source = np.ma.filled(source.astype(float), np.nan)
    try:
        values = np.atleast_1d(np.asarray(source))
    except ValueError as error:
        raise InputError("its rows differ in length. Fill the short ones with NaN.") from error
    if not values.size:
        raise InputError("it has no rows of data.")
    if values.ndim > 3:
        raise InputError(f"it has {values.ndim} dimensions, where (time, subgroup, variables) is the most.")
    width = values.shape[-1] if values.ndim > 1 else 1
    check_shape(values.size // width, width)
    if values.dtype.kind in "fiub":
        return values.astype(float, copy=False)
    columns = values.astype(object).reshape(-1, width).T
    numbers = [
        read_numbers(cells, name, layout) for cells, name in zip(columns, numbered(width), strict=True)
    ]
    return np.array(numbers).T.reshape(values.shape)


def name_array(values: Array, layout: Layout) -> tuple[Array, Layout]:
    """An array has no names: `layout.columns` gives one to each column, or picks among x1, x2, ..."""
    values = values[:, None] if values.ndim == 1 else values
    names = numbered(values.shape[-1])
    if layout.time is not None or (isinstance(layout.subgroup, str) and layout.subgroup != ONE_TO_A_ROW):
        raise InputError("an array has no time or subgroup column. Give a DataFrame, or a subgroup size.")
    if layout.subgroup != ONE_TO_A_ROW:
        check_variables(len(layout.columns or names))
    if len(layout.columns) == len(names):
        NameIndex(layout.columns).require(layout.columns)  # No name may stand twice.
    elif layout.columns:
        values = values[..., NameIndex(names).require(layout.columns)]
    subgroup = values.shape[1] if values.ndim == 3 and values.shape[1] > 1 else layout.subgroup
    return values, replace(layout, columns=layout.columns or names, subgroup=subgroup)


def shape_like(values: Array, layout: Layout) -> tuple[Array, Layout]:
    """An array's columns are the layout's, in order. One dimension is a row, or else the only variable."""
    if values.ndim == 3 and layout.subgroup == ONE_TO_A_ROW:
        layout = replace(layout, columns=across_columns(layout.columns)[0], subgroup=None)
    width = len(layout.columns)
    if values.ndim == 1:
        values = values[:, None] if width == 1 else values[None]
    if values.ndim == 2 and layout.subgroup not in (None, 1, ONE_TO_A_ROW):
        if width == 1 and values.shape[1] > 1:
            values = values[:, :, None]
        elif isinstance(layout.subgroup, str):
            raise InputError("an array cannot name its subgroups. Give it as (time, subgroup, variables).")
    if values.shape[-1] != width:
        raise InputError(
            f"it has {counted(values.shape[-1], 'value')} to a row, "
            f"but needs {width}: {listed(layout.columns)}."
        )
    return values, layout


def array_table(values: Array, layout: Layout, source: str) -> Table:
    """`values` are (rows, columns) or (time, subgroup, variables)."""
    values, notes = checked(values, layout)
    names, subgroup_notes = layout.columns, list[str]()
    if values.ndim == 2:
        values, names, _, subgroup_notes = in_subgroups(values, layout)
    return Table(values, names, layout, (monitored_note(names), *subgroup_notes, *notes), source)
