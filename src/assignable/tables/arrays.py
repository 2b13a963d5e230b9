"""Arrays, which have no names and nothing to work out."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables.cells import column_of
from assignable.tables.limits import check_shape
from assignable.tables.measurements import arranged, checked
from assignable.tables.names import NameIndex, counted, listed, numbered
from assignable.tables.numbers import read_numbers
from assignable.tables.subgroups import across_columns
from assignable.tables.table import NONE, ONE_TO_A_ROW, Layout, Table


def is_array(source: Any) -> bool:
    if isinstance(source, np.ndarray):
        return source.dtype.names is None
    if isinstance(source, list | tuple | range):
        return not (source and isinstance(source[0], Mapping))
    return isinstance(source, float | int | np.number)


def _numbers(source: Any, layout: Layout) -> Array:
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
        read_numbers(column_of(cells), name, layout)
        for cells, name in zip(columns, numbered(width), strict=True)
    ]
    return np.array(numbers).T.reshape(values.shape)


def first_array(source: Any, layout: Layout, name: str) -> Table:
    """An array has no names: `layout.columns` gives one to each column, or picks among x1, x2, ..."""
    values = _numbers(source, layout)
    values = values[:, None] if values.ndim == 1 else values
    names = numbered(values.shape[-1])
    if layout.time is not None or (isinstance(layout.subgroup, str) and layout.subgroup != ONE_TO_A_ROW):
        raise InputError("an array has no time or subgroup column. Give a DataFrame, or a subgroup size.")
    if len(layout.columns) == len(names):
        NameIndex(layout.columns).require(layout.columns)  # No name may stand twice.
    elif layout.columns:
        values = values[..., NameIndex(names).require(layout.columns)]
    subgroup = values.shape[1] if values.ndim == 3 and values.shape[1] > 1 else layout.subgroup
    index, size = NameIndex(names := layout.columns or names), None if layout.size == NONE else layout.size
    if isinstance(size, str) and index.require([size]) != [len(names) - 1]:
        raise InputError("in an array, the sample size must be the last column.")
    size, counts = names[-1] if isinstance(size, str) else size, index.spelt(layout.counts or ())
    if size and not counts and len(names) == 1 + isinstance(size, str):
        counts = names[:1]
    if size and not counts:
        raise InputError("size says what counts are out of. Name those with counts.")
    return _table(values, replace(layout, columns=names, subgroup=subgroup, counts=counts, size=size), name)


def later_array(source: Any, layout: Layout, name: str) -> Table:
    """An array's columns are the layout's, in order. One dimension is a row, or else the only variable."""
    values = _numbers(source, layout)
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
    return _table(values, layout, name)


def _table(values: Array, layout: Layout, source: str) -> Table:
    if layout.by:
        raise InputError("an array has no column of groups. Give a DataFrame.")
    values, notes = checked(values, layout)
    return arranged(values, layout, source, notes)
