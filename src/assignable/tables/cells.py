"""Every format becomes an Arrow table of numbers, times and text. These are the ways in and out of it.

They go through Arrow's buffers, since `pa.array` and `to_numpy` import pandas, which takes as long as all the
rest of a small diagnosis.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from assignable.arrays import Array
from assignable.tables.limits import check_shape
from assignable.tables.names import NameIndex, column_name

type Column = pa.Array | pa.ChunkedArray

_NO_VALUE = (
    "|-|--|---|–|—|?|.|*|\\n|na|n/a|n.a.|n.a|k.a.|nan|-nan|nat|null|(null)|none|nil|missing|no data"
    "|(blank)|<na>|#n/a|#na|#nv|#div/0!|#value!|#num!|#ref!|#name?|#null!"
)
MISSING = frozenset(_NO_VALUE.split("|"))
NUMBER_TYPES = frozenset({float, int, np.float64, type(None)})


class Aside(NamedTuple):
    """A row that is no observation, such as a total or a limit."""

    label: str
    cells: Sequence[str]
    aligned: bool = True  # Whether each cell belongs to its column, unlike a setting such as "USL,7.99".


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table before anything in it has a meaning, and what was noticed on the way."""

    cells: pa.Table
    notes: tuple[str, ...] = ()
    decimal: str | None = None  # the mark that the file shows itself to use
    from_file: bool = False  # Only files are laid out for the eye, with totals and empty rows.
    asides: tuple[Aside, ...] = ()
    stage: str | None = None  # the column of the user's own stages, which has no other role

    @classmethod
    def of(cls, names: Sequence[Any], columns: Sequence[Column], **facts: Any) -> Sheet:
        check_shape(max(map(len, columns), default=0), len(columns))
        headings = [column_name(name, position) for position, name in enumerate(names)]
        return cls(pa.Table.from_arrays(list(map(_simple, columns)), headings), **facts)

    def __len__(self) -> int:
        return self.cells.num_rows

    def __getitem__(self, name: str) -> Column:
        return self.cells.column(self.index.require([name])[0])

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(self.cells.column_names)

    def noting(self, *notes: str) -> Sheet:
        return replace(self, notes=self.notes + notes)

    def take(self, rows: Array) -> Sheet:
        return replace(self, cells=self.cells.take(from_numpy(rows)))


def _simple(column: Column) -> Column:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _simple(column.cast(kind.value_type))
    if pa.types.is_timestamp(kind):
        return column if kind.tz in (None, "UTC") else pc.local_timestamp(column)
    if pa.types.is_date(kind):
        return column.cast(pa.timestamp("s"))
    if pa.types.is_integer(kind) or kind in (pa.float64(), pa.string(), pa.bool_()):
        return column
    if pa.types.is_floating(kind) or pa.types.is_null(kind):
        return column.cast(pa.float64())
    return column.cast(pa.string()) if pa.types.is_large_string(kind) else column_of(column.to_pylist())


def is_text(column: Column) -> bool:
    return bool(column.type == pa.string())


def to_numpy(column: Column) -> Array:
    """Floats with NaN, times with NaT, or the text itself with None."""
    if is_text(column):
        return np.array(column.to_pylist(), dtype=object)
    timed = pa.types.is_timestamp(column.type)
    cells = np.empty(len(column), dtype=f"M8[{column.type.unit}]" if timed else float)
    column, start = column if timed or column.type == pa.float64() else column.cast(pa.float64(), False), 0
    for chunk in filter(len, getattr(column, "chunks", [column])):
        part, (valid, data) = cells[start : (start := start + len(chunk))], chunk.buffers()
        part[:] = np.frombuffer(data, cells.dtype, len(chunk), 8 * chunk.offset)
        if chunk.null_count:
            present = np.unpackbits(np.frombuffer(valid, np.uint8), bitorder="little")
            part[present[chunk.offset :][: len(chunk)] == 0] = None
    return cells


def from_numpy(values: Array, blank: Array | None = None) -> pa.Array:
    if values.dtype.kind == "b":
        return from_numpy(values.astype(np.int8)).cast(pa.bool_())
    if values.dtype.kind == "M":
        values, blank = values.astype("M8[us]"), np.isnat(values)
    data = pa.py_buffer(np.ascontiguousarray(values, values.dtype.newbyteorder("=")).view(np.uint8))
    valid = None if blank is None else pa.py_buffer(np.packbits(~blank, bitorder="little"))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [valid, data])


def column_of(items: Sequence[Any] | Array) -> pa.Array:
    """Python's values as numbers if they all are, and else as the text that a file would hold."""
    types = set(map(type, items))
    try:
        if NUMBER_TYPES.issuperset(types):
            return from_numpy(np.array(items, dtype=np.int64 if types == {int} else float))
    except OverflowError:
        pass  # As text, such a number is refused by its row.
    texts = [(item if type(item) is str else cell_text(item)).encode(errors="replace") for item in items]
    ends = np.cumsum([0, *map(len, texts)], dtype=np.int64)
    text = pa.LargeStringArray.from_buffers(len(texts), pa.py_buffer(ends), pa.py_buffer(b"".join(texts)))
    return text.cast(pa.string())


def cell_text(item: Any) -> str:
    if isinstance(item, bytes):
        return item.decode(errors="replace")
    if item is None or type(item).__name__ in ("NAType", "NaTType"):  # pandas's, without importing it
        return ""
    text = str(item)
    if isinstance(item, float):
        # Beside text with decimal commas, 1.234 would be in doubt.
        return text.removesuffix(".0") + "0" * (text[-4:-3] == ".")
    return "inf" if type(item) is int and len(text) > 100 else text


def as_list(column: Column) -> list[str]:
    """As text, and empty where there is no value."""
    return [cell or "" for cell in column.cast(pa.string()).to_pylist()]


def distinct(column: Column) -> tuple[pa.Array, Array]:
    """Its values in the order in which they first stand, and the place of each cell among them."""
    encoded = column.dictionary_encode(null_encoding="encode")
    encoded = encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded
    return encoded.dictionary, np.from_dlpack(encoded.indices).astype(np.intp)


def matching(column: Column, pattern: str) -> Array:
    """The cells that hold the pattern, in any letter case."""
    return to_numpy(pc.match_substring_regex(column, pattern, ignore_case=True)) == 1


def folded(column: Column) -> Column:
    return pc.utf8_lower(pc.utf8_trim_whitespace(column))


def joined(one: Column, other: Column, between: str = "") -> Column:
    return pc.binary_join_element_wise(one, other, column_of([between])[0], null_handling="replace")


def is_missing(cell: str, extra: Collection[str] = ()) -> bool:
    return cell.strip().lower() in _missing_words(tuple(extra))


@lru_cache(maxsize=16)
def _missing_words(extra: tuple[str, ...]) -> frozenset[str]:
    return MISSING | {word.strip().lower() for word in extra}


def blanks(column: Column, extra: Collection[str] = ()) -> Array:
    if not is_text(column):
        return np.isnan(to_numpy(column))
    words = column_of(list(_missing_words(tuple(extra))))
    return to_numpy(pc.or_(pc.is_in(folded(column), words), column.is_null())) == 1


def label_codes(column: Column) -> Array:
    """A number for each label, whatever its letter case, in the order of their first rows; -1 for none."""
    labels, codes = distinct(column)
    if is_text(labels):
        labels, same = distinct(folded(pc.utf8_normalize(pc.utf8_trim(labels, "\0"), "NFKC")))
        return np.where(matching(labels, ".")[same], same, -1)[codes]
    return np.where(blanks(labels)[codes], -1, codes)


def filled_down(codes: Array) -> Array:
    """A blank goes on with the label above it, as under a merged cell."""
    return codes[np.maximum.accumulate(np.where(codes >= 0, np.arange(len(codes)), 0))]


def first_places(codes: Array) -> Array:
    """The first row of each code from 0 up; the number of rows for one that is absent."""
    first = np.full(codes.max(initial=-1) + 2, len(codes))  # The last is that of -1.
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    return first[:-1]


def occurrences(codes: Array) -> Array:
    """For each row, how many before it have its code."""
    order, found = np.argsort(codes, kind="stable"), np.empty(len(codes), dtype=np.intp)
    starts = np.diff(codes[order], prepend=-np.inf) != 0
    found[order] = np.arange(len(codes)) - np.flatnonzero(starts)[starts.cumsum() - 1]
    return found


def paired(one: Array, other: Array) -> Array:
    """A code for each pair of codes, in the order of their first rows."""
    pairs = (one + 1) * (other.max(initial=0) + 2) + other + 1
    if pairs.max(initial=0) > 4 * len(pairs):
        return distinct(from_numpy(pairs))[1]
    first = first_places(pairs)[pairs]
    return (np.cumsum(first == np.arange(len(pairs))) - 1)[first]
