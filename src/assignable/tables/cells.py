"""Every format becomes a Sheet: named Arrow columns of numbers, times or text.

The ways in and out of Arrow go through its buffers, since `pa.array` and `to_numpy` import pandas, which
takes as long as all the rest of a small diagnosis.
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

type Cells = pa.Array | pa.ChunkedArray

_NO_VALUE = (
    "|-|--|---|–|—|?|.|*|\\n|na|n/a|n.a.|n.a|k.a.|nan|-nan|nat|null|(null)|none|nil|missing|no data"
    "|(blank)|<na>|#n/a|#na|#nv|#div/0!|#value!|#num!|#ref!|#name?|#null!"
)
MISSING = frozenset(_NO_VALUE.split("|"))
NUMBER_TYPES = frozenset({float, int, np.float64, type(None)})


@dataclass(frozen=True, eq=False)
class Column:
    cells: Cells
    name: str = ""

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, rows: slice | Array) -> Column:
        """Row -1 is a blank."""
        cells = self.cells[rows] if isinstance(rows, slice) else self.cells.take(from_numpy(rows, rows < 0))
        return Column(cells, self.name)

    @property
    def is_text(self) -> bool:
        return bool(self.cells.type == pa.string())

    def text(self, row: int) -> str:
        return as_list(self[row : row + 1])[0]

    def values(self) -> Array:
        """Floats with NaN, or times with NaT."""
        return _to_numpy(self.cells)

    def in_one_piece(self) -> Column:
        """Arrow would join a column's chunks anew for each choice of rows."""
        return self if isinstance(self.cells, pa.Array) else replace(self, cells=self.cells.combine_chunks())

    def distinct(self) -> tuple[Column, Array]:
        """Its values in the order in which they first stand, and the place of each cell among them."""
        encoded = Column(self.cells.dictionary_encode(null_encoding="encode")).in_one_piece().cells
        return Column(encoded.dictionary), np.from_dlpack(encoded.indices).astype(np.intp)

    def matching(self, pattern: str) -> Array:
        """The cells of text that hold the pattern, in any letter case."""
        if not self.is_text:
            return np.zeros(len(self), dtype=bool)
        return _to_numpy(pc.match_substring_regex(self.cells, pattern, ignore_case=True)) == 1

    def blanks(self, extra: Collection[str] = ()) -> Array:
        if not self.is_text:
            return np.isnan(self.values())
        words = column_of(list(_missing_words(tuple(extra)))).cells
        return _to_numpy(pc.or_(pc.is_in(_folded(self.cells), words), self.cells.is_null())) == 1

    @cached_property
    def codes(self) -> Array:
        """A number for each label, in any letter case, in the order of their first rows; -1 for none."""
        labels, codes = self.distinct()
        if self.is_text:
            labels, same = Column(
                _folded(pc.utf8_normalize(pc.utf8_trim(labels.cells, "\0"), "NFKC"))
            ).distinct()
            return np.where(labels.matching(".")[same], same, -1)[codes]
        return np.where(labels.blanks()[codes], -1, codes)


class Aside(NamedTuple):
    """A row that is no observation, such as a total or a limit."""

    label: str
    cells: Sequence[str]
    aligned: bool = True  # Whether each cell belongs to its column, unlike a setting such as "USL,7.99".


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table before anything in it has a meaning, and what was noticed on the way."""

    columns: Sequence[Column]
    notes: tuple[str, ...] = ()
    decimal: str | None = None  # the mark that the file shows itself to use
    from_file: bool = False  # Only files are laid out for the eye, with totals and empty rows.
    asides: tuple[Aside, ...] = ()
    stage: str | None = None  # the column of the user's own stages, which has no other role

    @classmethod
    def of(cls, names: Sequence[Any], columns: Sequence[Column | Cells], **facts: Any) -> Sheet:
        check_shape(max(map(len, columns), default=0), len(columns))
        named = enumerate(zip(names, map(_bare, columns), strict=True))
        return cls([Column(_simple(cells), column_name(name, at)) for at, (name, cells) in named], **facts)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def __contains__(self, name: str | None) -> bool:
        return name is not None and self.index.find(name) is not None

    def __getitem__(self, name: str) -> Column:
        return self.columns[self.index.require([name])[0]]

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex([column.name for column in self.columns])

    def noting(self, *notes: str) -> Sheet:
        return replace(self, notes=self.notes + notes) if notes else self

    def take(self, rows: slice | Array) -> Sheet:
        return replace(self, columns=[column[rows] for column in self.columns])


def _bare(column: Column | Cells) -> Cells:
    return column.cells if isinstance(column, Column) else column


def _simple(column: Cells) -> Cells:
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
    return column.cast(pa.string()) if pa.types.is_large_string(kind) else column_of(column.to_pylist()).cells


def _to_numpy(column: Cells) -> Array:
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


def column_of(items: Sequence[Any] | Array) -> Column:
    """Python's values as numbers if they all are, and else as the text that a file would hold."""
    types = set(map(type, items))
    try:
        if NUMBER_TYPES.issuperset(types):
            return Column(from_numpy(np.array(items, dtype=np.int64 if types == {int} else float)))
    except OverflowError:
        pass  # As text, such a number is refused by its row.
    texts = [(item if type(item) is str else cell_text(item)).encode(errors="replace") for item in items]
    ends = np.cumsum([0, *map(len, texts)], dtype=np.int64)
    text = pa.LargeStringArray.from_buffers(len(texts), pa.py_buffer(ends), pa.py_buffer(b"".join(texts)))
    return Column(text.cast(pa.string()))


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


def as_list(column: Column | Cells) -> list[str]:
    """As text, and empty where there is no value."""
    return [cell or "" for cell in _bare(column).cast(pa.string()).to_pylist()]


def _folded(column: Cells) -> Cells:
    return pc.utf8_lower(pc.utf8_trim_whitespace(column))


def is_missing(cell: str, extra: Collection[str] = ()) -> bool:
    return cell.strip().lower() in _missing_words(tuple(extra))


@lru_cache(maxsize=16)
def _missing_words(extra: tuple[str, ...]) -> frozenset[str]:
    return MISSING | {word.strip().lower() for word in extra}


def codes_of(numbers: Array) -> Array:
    """A code for each number, in the order of their first rows."""
    return Column(from_numpy(numbers)).distinct()[1]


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
        return codes_of(pairs)
    first = first_places(pairs)[pairs]
    return (np.cumsum(first == np.arange(len(pairs))) - 1)[first]
