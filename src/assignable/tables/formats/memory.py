"""Tables that are already in memory: DataFrames, lists of rows and dictionaries of columns."""

import sys
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables.cells import NUMBER_TYPES, Cells, Column, Sheet, column_of, from_numpy
from assignable.tables.limits import MAX_ROWS, check_shape


def _is_pandas(source: Any, kind: str) -> bool:
    """If pandas is not loaded, this is nothing of its."""
    return isinstance(source, getattr(sys.modules.get("pandas"), kind, ()))


def memory_sheet(source: Any, without: Collection[str] = ()) -> Sheet:
    """`without` are columns whose numbers `ready_numbers` has given."""
    if _is_pandas(source, "Series"):
        # A row taken from a DataFrame is a Series too, with the names as its index.
        is_row = source.index.inferred_type == "string" and not isinstance(source.name, str)
        source = source.to_dict() if is_row else source.to_frame(source.name or "x1")
    if _is_pandas(source, "DataFrame"):
        return _frame_sheet(source, without)
    if isinstance(source, np.ndarray) and source.dtype.names:
        source = {name: np.atleast_1d(source[name]) for name in source.dtype.names}
    if isinstance(source, Mapping):
        if all(isinstance(value, list | tuple) or np.ndim(value) for value in source.values()):
            return _columns_sheet(list(source.items()))
        source = [source]
    if isinstance(source, list | tuple):
        return records_sheet(source, without)
    if hasattr(source, "__arrow_c_stream__"):
        return arrow_sheet(pa.table(source))
    raise InputError(f"a {type(source).__name__} is no table. Give a path, a DataFrame, an array or rows.")


def ready_numbers(source: Any, names: tuple[str, ...]) -> Array | None:
    """(rows, names), if a DataFrame or rows hold numbers under exactly these names.

    A stream's rows take this shortest way, and a DataFrame's one block of floats is not copied.
    """
    if _is_pandas(source, "DataFrame") and source.columns.is_unique and set(names) <= set(source.columns):
        check_shape(*source.shape)
        places = source.columns.get_indexer(names)
        chosen = source.iloc[:, slice(places[0], places[-1] + 1) if (np.diff(places) == 1).all() else places]
        numeric = len(chosen) and all(dtype.kind in "fiu" for dtype in chosen.dtypes)
        return chosen.to_numpy(dtype=float) if numeric else None
    rows = [source] if type(source) is dict else source
    if type(rows) is not list or not 0 < len(rows) <= MAX_ROWS:
        return None
    try:
        cells = [row[name] for row in rows if type(row) is dict for name in names]
        if len(cells) == len(rows) * len(names) and NUMBER_TYPES.issuperset(map(type, cells)):
            return np.array(cells, dtype=float).reshape(-1, len(names))
    except KeyError, OverflowError:
        pass  # The full reader matches names loosely, and says what is wrong.
    return None


def arrow_sheet(table: pa.Table) -> Sheet:
    return Sheet.of(table.column_names, table.columns)


def records_sheet(records: Sequence[Any], without: Collection[str] = ()) -> Sheet:
    check_shape(len(records), 1)
    for at, record in enumerate(records):
        if type(record) is not dict and not isinstance(record, Mapping):
            raise InputError(f'row {at + 1} does not pair names with values, as {{"width": 7.94}} does.')
    keys = [key for key in dict.fromkeys(chain.from_iterable(records)) if key not in without]
    check_shape(len(records), len(keys))
    return _columns_sheet([(key, [record.get(key) for record in records]) for key in keys])


def _frame_sheet(frame: Any, without: Collection[str]) -> Sheet:
    check_shape(*frame.shape)
    columns = [
        (" ".join(map(str, key)) if isinstance(key, tuple) else key, frame.iloc[:, at].array)
        for at, key in enumerate(frame.columns)
        if key not in without
    ]
    for level, name in enumerate(frame.index.names):
        labels = frame.index.get_level_values(level)
        if name not in frame.columns and (name is not None or labels.dtype.kind in "Mm"):
            columns.append((name or "index", labels.array))
    return _columns_sheet(columns)


def _columns_sheet(columns: Sequence[tuple[Any, Any]]) -> Sheet:
    if len(lengths := {len(cells) for _, cells in columns}) > 1:
        raise InputError(f"its columns differ in length, from {min(lengths):,} to {max(lengths):,}.")
    check_shape(max(lengths, default=0), len(columns))
    return Sheet.of([name for name, _ in columns], [_column(cells) for _, cells in columns])


def _column(cells: Any) -> Column | Cells:
    if isinstance(cells, list | tuple):
        return column_of(cells)
    if hasattr(cells, "__arrow_array__") or getattr(cells, "tz", None):
        return pa.array(cells)
    array = np.asarray(cells)
    return from_numpy(array) if array.ndim == 1 and array.dtype.kind in "fiubM" else column_of(array.tolist())
