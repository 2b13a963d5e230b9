"""Numbers as people write them: decimal commas, grouped thousands, units and words for 'no value'."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables.names import counted, quoted
from assignable.tables.table import Layout

MISSING = frozenset(
    {
        "",
        "-",
        "--",
        "---",
        "–",
        "—",
        "?",
        ".",
        "\\n",
        "na",
        "n/a",
        "n.a.",
        "n.a",
        "k.a.",
        "nan",
        "-nan",
        "nat",
    }
    | {"null", "(null)", "none", "nil", "missing", "no data", "(blank)", "<na>", "*"}
    | {"#n/a", "#na", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
)
UNIT = re.compile(
    r"[%‰$€£¥\"]|°[cf]?|deg ?[cf]?|[nμumckh]?(m[23]?|g|l|s|pa|bar|v|a|w|wh|hz|n|nm|j|ohm|mol)(/\w+)?"
    r"|in|inch|ft|mil|lbs?|oz|psi[ag]?|rpm|ppm|ppb|sec|min|h|hr|pcs|db|hrc|units?",
    re.IGNORECASE,
)

_LONGEST_NUMBER = 200
_NUMBER = re.compile(
    r"(?P<sign>[-+(]?) ?[$€£¥]?(?P<digits>[0-9](?:[0-9.,' ]{0,40}[0-9.])?|[.,][0-9]+)"
    r"(?P<power>[eE][-+]?[0-9]+)? ?(?P<unit>[%‰$€£¥\"]|(?:°|[^\W\d_])[^\s()]{0,9})?(?P<end>[-)]?)"
)
_WITH_POINT = re.compile(r"\d*\.?\d*|[1-9]\d{0,2}(?:(?:,\d\d)*,\d{3}|([,' ])\d{3}(?:\1\d{3})*)(?:\.\d*)?")
_SWAP_MARKS = str.maketrans(".,", ",.")
_DROP_GROUPING = str.maketrans("", "", ",' ")
_PLAIN_SIGNS = str.maketrans("−–’٫", "--'.")
_INFINITE = re.compile(r"[-+]?(inf|infinity|∞)", re.IGNORECASE)


class Reading(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma; None where it cannot be."""

    point: float | None
    comma: float | None
    unit: str = ""

    @property
    def ambiguous(self) -> bool:
        return self.point is not None and self.comma is not None and self.point != self.comma

    @property
    def mark(self) -> str | None:
        """The decimal mark that this cell proves."""
        return "," if self.point is None else "." if self.comma is None else None

    def value(self, mark: str) -> float:
        first, second = (self.comma, self.point) if mark == "," else (self.point, self.comma)
        return first if first is not None else second if second is not None else math.nan


def is_missing(cell: Any, extra: Collection[str] = ()) -> bool:
    if isinstance(cell, str):
        word = cell.strip().casefold()
        return word in MISSING or (bool(extra) and any(word == other.strip().casefold() for other in extra))
    if isinstance(cell, float | np.generic):
        return bool(cell != cell)
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")  # pandas's, without importing it


def reading(cell: Any) -> Reading | None:
    """None unless the cell is a number."""
    if isinstance(cell, str):
        return _read_text(cell) if len(cell) <= _LONGEST_NUMBER else None
    if isinstance(cell, bool | complex | np.complexfloating | np.timedelta64) or not isinstance(cell, Number):
        return None
    try:
        value = float(cell)  # type: ignore[arg-type]
    except OverflowError:
        value = math.inf
    return Reading(value, value)


@lru_cache(maxsize=1 << 14)  # A file's first rows are looked at for the delimiter, the header and the roles.
def _read_text(cell: str) -> Reading | None:
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(_PLAIN_SIGNS)
    # Spreadsheets protect a number as text with '7.9 or ="7.9".
    text = cell[2:-1] if cell.startswith('="') else cell.strip().removeprefix("'")
    if not (match := _NUMBER.fullmatch(text)):
        return Reading(math.inf, math.inf) if _INFINITE.fullmatch(text) else None
    sign, digits, power, unit, end = match.groups("")
    if (sign, end) not in (("", ""), ("+", ""), ("-", ""), ("", "-"), ("(", ")")):
        return None
    point, comma = (
        float(form.translate(_DROP_GROUPING) + power) * (-1 if sign == "-" or end else 1)
        if _WITH_POINT.fullmatch(form)
        else None
        for form in (digits, digits.translate(_SWAP_MARKS))
    )
    # '17B' is a code, but '17 mm' and '17.2 cP' are measurements.
    if unit and digits.isdigit() and not (UNIT.fullmatch(unit) and (len(unit) > 1 or not text.isalnum())):
        return None
    return None if point is None and comma is None else Reading(point, comma, unit)


def proven_mark(readings: Iterable[Reading]) -> str | None:
    """The decimal mark, if some cells prove one and none proves the other."""
    marks = {each.mark for each in readings} - {None}
    return marks.pop() if len(marks) == 1 else None


def read_numbers(cells: Array, name: str, layout: Layout, usual_mark: str | None = None) -> Array:
    """A column as floats, NaN where missing. `usual_mark` is the decimal mark of the rest of its file."""
    if cells.dtype.kind in "fiub":
        return cells.astype(float, copy=False)
    items = cells.tolist() if cells.dtype.kind != "M" else [str(cell) for cell in cells]
    # Measurements are rounded, so a long column has few distinct cells: each is read at its first row only.
    first_rows: dict[object, int] = {}
    keys = (cell if type(cell) in (str, float) else (repr(cell),) for cell in items)
    same_as = [first_rows.setdefault(key, row) for row, key in enumerate(keys)]
    readings = {
        row: reading(items[row]) for row in first_rows.values() if not is_missing(items[row], layout.missing)
    }
    numbers = {row: each for row, each in readings.items() if each is not None}
    if len(numbers) < len(readings):
        strays = np.isin(same_as, [row for row in readings if row not in numbers])
        raise _stray_word(np.flatnonzero(strays).tolist(), items, name)
    _check_one_unit(numbers, items, name)
    mark = layout.decimal or _settle_mark(numbers, items, name, usual_mark)
    values = np.full(len(items), np.nan)
    values[list(numbers)] = [each.value(mark) for each in numbers.values()]
    return values[same_as]


def _stray_word(rows: list[int], items: list[Any], name: str) -> InputError:
    more = f" (nor {'is' if len(rows) == 2 else 'are'} {counted(len(rows) - 1, 'later cell')})"
    header = " If that row holds the names, give its line with --header-row." if rows[0] < 10 else ""
    return InputError(
        f"row {rows[0] + 1}, column {quoted(name)}: {quoted(items[rows[0]])} is not a number"
        f"{more if len(rows) > 1 else ''}. Correct it, take it as a blank with --missing, "
        f"or choose other --columns.{header}"
    )


def _check_one_unit(numbers: dict[int, Reading], items: list[Any], name: str) -> None:
    first_with: dict[str, int] = {}
    for row, each in numbers.items():
        first_with.setdefault(each.unit, row)
    if len(first_with) > 1:
        first, other = list(first_with.values())[:2]
        raise InputError(
            f"row {other + 1}, column {quoted(name)}: {quoted(items[other])} is not written in the same unit "
            f"as {quoted(items[first])} in row {first + 1}. Use one unit in a column."
        )


def _settle_mark(numbers: dict[int, Reading], items: list[Any], name: str, usual_mark: str | None) -> str:
    """1,234 is read as the column's other cells prove, or else as the file's do, if that fits the column."""
    unsure = [row for row, each in numbers.items() if each.ambiguous]
    if not unsure:
        return "."
    mark = proven_mark(numbers.values()) or usual_mark
    if mark is None and not any("," in items[row] for row in unsure):
        mark = "."
    sure = [abs(each.value(".")) for each in numbers.values() if not each.ambiguous and each.value(".")]
    if mark is not None:
        typical, other = float(np.median(sure)) if sure else math.inf, "," if mark == "." else "."
        unsure = [row for row in unsure if typical / 3 < abs(numbers[row].value(other)) < typical * 3]
        # Among skewed values written with the same mark, 1.234 may stand beside 987.65.
        proven = any(each.mark == mark for each in numbers.values())
        if not (unsure := [row for row in unsure if not (proven and mark in items[row])]):
            return mark
    each = numbers[unsure[0]]
    raise InputError(
        f"row {unsure[0] + 1}, column {quoted(name)}: {quoted(items[unsure[0]])} could be {each.point:g} "
        f"or {each.comma:g}. Give the decimal mark with --decimal . or --decimal ,"
    )
