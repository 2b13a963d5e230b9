"""Finds the row of names among the first rows of a text file or a worksheet."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from assignable.errors import InputError
from assignable.tables.cells import Aside, is_missing
from assignable.tables.formats.margins import is_prose
from assignable.tables.kinds import Kind, kind_of
from assignable.tables.names import counted, numbered
from assignable.tables.numbers import UNIT
from assignable.tables.table import Layout

HEAD_ROWS = 150

Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    first_data_row: int  # counted from 0 in the rows that were given
    notes: tuple[str, ...] = ()
    asides: tuple[Aside, ...] = ()


def _is_empty(cell: str) -> bool:
    return not cell.strip()


def find_header(rows: Sequence[Row], layout: Layout) -> Header:
    """`rows` are a file's first HEAD_ROWS rows, after any that `layout.header_row` passes over."""
    filled = [at for at, row in enumerate(rows) if not all(map(_is_empty, row))]
    if not filled or (layout.header_row or 0) > len(rows):
        raise InputError("it is empty." if not filled else f"it has no line {layout.header_row}.")
    if layout.header_row is not None:
        at = layout.header_row - 1 if layout.header_row else None
        first_data_row = filled[0]
        if at is not None and at not in filled:
            raise InputError(f"line {layout.header_row}, which --header-row names, is empty.")
    else:
        at, first_data_row = _Head(rows, layout).locate()
    if at is None:
        names = numbered(max(len(row) for row in rows[first_data_row:]))
        note = "No row holds names, so the columns are called x1, x2, ... If one does, give --header-row."
        return Header(names, first_data_row, (*_above(filled, first_data_row), note))
    notes, first_data_row = _above(filled, at), at + 1
    legends = 0
    while first_data_row + legends < len(rows) and _is_legend(rows[first_data_row + legends], legends > 0):
        legends += 1
    if legends:
        notes += (f"Passed over {counted(legends, 'row')} of units or descriptions under the names.",)
        first_data_row += legends
    return Header(tuple(rows[at]), first_data_row, notes, tuple(_labelled(rows[:at])))


def _labelled(rows: Sequence[Row]) -> Iterator[Aside]:
    """Above the names, one value after a label is a setting; several stand over their columns."""
    for row in rows:
        if len(cells := [cell for cell in row if not _is_empty(cell)]) > 1:
            yield Aside(cells[0], row, aligned=len(cells) > 2 or row[row.index(cells[0]) + 1] != cells[1])


def _above(filled: list[int], top: int) -> tuple[str, ...]:
    lines = sum(at < top for at in filled)
    return (f"Passed over {counted(lines, 'line')} above the table.",) if lines else ()


def _is_units(row: Row) -> bool:
    cells = [cell.strip() for cell in row if not is_missing(cell)]
    units = sum(bool(re.fullmatch(rf"(?i){UNIT}|[(\[].*[)\]]", cell)) for cell in cells)
    # Campbell Scientific's loggers give the time stamp and the record number these units.
    return (2 * units >= len(cells) > 0 or cells[:2] == ["TS", "RN"]) and set(map(kind_of, cells)) == {"text"}


def _is_legend(row: Row, under_another: bool) -> bool:
    """Units, or a description of each column but the first, which is the time or the count."""
    cells = [cell for cell in row if not _is_empty(cell)]
    distinct = (under_another or len(set(cells)) == len(cells) > 1) and set(map(kind_of, cells)) == {"text"}
    return _is_units(row) or (distinct and _is_empty(row[0]))


class _Head:
    """Judges the top rows against the lower ones, which are surely data."""

    def __init__(self, rows: Sequence[Row], layout: Layout) -> None:
        self.rows = rows
        width = max(map(len, rows))
        self.kinds: list[list[Kind]] = [
            [kind_of(cell.removeprefix("±").removeprefix("+/-"), layout.missing) for cell in row]
            + ["blank"] * (width - len(row))
            for row in rows
        ]
        with_values = [kinds for kinds in self.kinds if "number" in kinds]
        body = list(zip(*with_values[len(with_values) // 2 :], strict=True))
        self.width = max(map(len, rows[len(rows) // 2 :]))
        self.used = sum(kinds.count("blank") < len(kinds) for kinds in body)
        self.value_columns = [
            position
            for position, kinds in enumerate(body)
            if kinds.count("number") + kinds.count("time") > kinds.count("text")
        ]

    def locate(self) -> tuple[int | None, int]:
        """The row of names, if any, and the first row that is clearly data."""
        everywhere = range(len(self.rows))
        named = [at for at in everywhere if self._could_name(at)]
        start = next((at for at in everywhere if self._is_data(at) and at not in named), None)
        if start is None:
            return max(everywhere, key=self._filled), 0
        # A block of settings above the table, such as "Nominal,7.94", can look like data.
        for at in named:
            apart = start < at < len(self.rows) / 2 and not self._filled(at - 1) and self.used > 1
            ragged = (
                start < at and 2 * sum(self._is_data(row) or not self._filled(row) for row in range(at)) < at
            )
            if (
                (apart or (ragged and all(map(self._is_data, range(at + 1, len(self.rows))[:10]))))
                and self._is_data(at + 1)
                and self.rows[at] not in self.rows[:at]
            ):
                return at, at + 1
        above = [at for at in named if at < start]
        if not above:
            # Too few names for the cells below are a fault to report, not a title to pass over.
            short = start > 0 and self._filled(start - 1) == self.kinds[start - 1].count("text") > 1
            return start - 1 if short and not is_prose(self.rows[start - 1][0]) else None, start
        block = [above.pop()]
        while above and above[-1] == block[0] - 1:
            block.insert(0, above.pop())
        return self._best_of(block), start

    def _best_of(self, block: list[int]) -> int:
        """Of adjacent rows of words, the upper ones are titles and the lower ones units or stray words."""
        block = block[:1] + list(takewhile(lambda at: not _is_units(self.rows[at]), block[1:]))
        titled = [at for at in block if is_prose(next(c for c in self.rows[at] if not _is_empty(c)))]
        first, *lower = [at for at in block if at not in titled or self.used > 2] or block[-1:]
        best = first
        for at in lower:
            cells = [cell for cell in self.rows[at] if not _is_empty(cell)]
            if len(set(cells)) < len(cells):
                break
            gain = self._filled(at) - self._filled(best) * (self._filled(best) <= self.width)
            if gain > 0 or (gain == 0 and len(self.value_columns) > 1):
                best = at
        return best

    def _filled(self, at: int) -> int:
        return sum(not _is_empty(cell) for cell in self.rows[at])

    def _values(self, at: int) -> list[Kind]:
        return [self.kinds[at][position] for position in self.value_columns]

    def _is_data(self, at: int) -> bool:
        kinds = self._values(at) if at < len(self.rows) else []
        if "number" not in kinds or self.rows[at][0].rstrip().endswith(":"):
            return False
        return "text" not in kinds and 2 * kinds.count("blank") <= len(kinds)

    def _could_name(self, at: int) -> bool:
        kinds, row = self._values(at), self.rows[at]
        # A header may lack its first name, as over an index; a title lacks all the others.
        spans = 2 * self._filled(at) > self.used or (self._filled(at) == 1 and self.kinds[at][0] == "blank")
        if not (spans and "text" in self.kinds[at]):
            return False
        numbers = [row[at] for at, kind in zip(self.value_columns, kinds, strict=True) if kind == "number"]
        if not numbers:
            return "text" in kinds and "time" not in kinds
        # Headings may be numbers that count up, as in "sample,1,2,3,4,5". Under other headings they are data.
        if len(numbers) < 2 or not re.fullmatch(r"\s*\d{1,9}\s*", numbers[0]):
            return False
        first = int(numbers[0])
        headed = at > 0 and self.kinds[at - 1].count("text") == self._filled(at)
        return [cell.strip() for cell in numbers] == [str(first + step) for step in range(len(numbers))] and (
            "text" in kinds or (first in (0, 1) and not headed and not any(map(self._is_data, range(at))))
        )
