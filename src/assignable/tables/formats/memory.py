"""Tables that are already in memory: DataFrames, lists of rows and dictionaries of columns."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables.limits import check_shape
from assignable.tables.sheet import Column, Sheet, cells_of, column_name


def memory_sheet(source: Any) -> Sheet:
    pandas = sys.modules.get("pandas")  # If it is not loaded, this is no DataFrame.
    if pandas is not None and isinstance(source, pandas.DataFrame):
        return _frame_sheet(source)
    if pandas is not None and isinstance(source, pandas.Series):
        # A row taken from a DataFrame is a Series too, with the names as its index.
        is_row = source.index.inferred_type == "string" and not isinstance(source.name, str)
        return (
            records_sheet([source.to_dict()])
            if is_row
            else _frame_sheet(source.to_frame(source.name or "x1"))
        )
    if isinstance(source, np.ndarray) and source.dtype.names:
        return _columns_sheet({name: np.atleast_1d(source[name]) for name in source.dtype.names})
    if isinstance(source, Mapping):
        is_row = not all(isinstance(value, list | tuple) or np.ndim(value) for value in source.values())
        return records_sheet([source]) if is_row else _columns_sheet(source)
    if isinstance(source, list | tuple):
        return records_sheet(source)
    if hasattr(source, "__arrow_c_stream__"):
        import pyarrow as pa

        from assignable.tables.formats.arrow import arrow_sheet

        return arrow_sheet(pa.table(source))
    raise InputError(f"a {type(source).__name__} is no table. Give a path, a DataFrame, an array or rows.")


def records_sheet(records: Sequence[Any]) -> Sheet:
    check_shape(len(records), 1)
    for at, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise InputError(f'row {at + 1} does not pair names with values, as {{"width": 7.94}} does.')
    keys = dict.fromkeys(chain.from_iterable(records))
    check_shape(len(records), len(keys))
    return _columns_sheet({key: [record.get(key) for record in records] for key in keys})


def _columns_sheet(columns: Mapping[Any, Any]) -> Sheet:
    lengths = {len(cells) for cells in columns.values()}
    if len(lengths) > 1:
        raise InputError(f"its columns differ in length, from {min(lengths):,} to {max(lengths):,}.")
    check_shape(max(lengths, default=0), len(columns))
    return Sheet(
        tuple(Column(column_name(key, at), _plain(cells)) for at, (key, cells) in enumerate(columns.items()))
    )


def _plain(cells: Any) -> Array:
    if isinstance(cells, list | tuple):
        return cells_of(cells)
    array = np.asarray(cells)
    return array if array.ndim == 1 and array.dtype.kind in "fiubM" else cells_of(array.tolist())


def _frame_sheet(frame: Any) -> Sheet:
    check_shape(*frame.shape)
    names = (" ".join(map(str, key)) if isinstance(key, tuple) else key for key in frame.columns)
    arrays = (series.array for _, series in frame.items())
    columns = [
        Column(column_name(name, at), array, _from_pandas)
        for at, (name, array) in enumerate(zip(names, arrays, strict=True))
    ]
    for level, name in enumerate(frame.index.names):
        labels = frame.index.get_level_values(level)
        if name not in frame.columns and (name is not None or labels.dtype.kind in "Mm"):
            columns.append(Column(column_name(name or "index", len(columns)), labels.array, _from_pandas))
    numeric = {at for at, dtype in enumerate(frame.dtypes) if dtype.kind in "fiu"}

    def block(positions: list[int]) -> Array | None:
        if not numeric.issuperset(positions):
            return None
        in_a_row = positions == list(range(positions[0], positions[-1] + 1))
        chosen = slice(positions[0], positions[-1] + 1) if in_a_row else positions
        return frame.iloc[:, chosen].to_numpy(dtype=float)

    return Sheet(tuple(columns), block=block)


def _from_pandas(array: Any) -> Array:
    if array.dtype.kind == "M":
        return np.asarray(array.tz_localize(None) if getattr(array, "tz", None) else array)
    if array.dtype.kind in "fiu":
        return np.asarray(array, dtype=float)
    return cells_of(array.to_numpy(dtype=object, na_value=None))
