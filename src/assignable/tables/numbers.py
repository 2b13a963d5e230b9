"""Numbers as people write them: what a cell can mean, and which of that its column and its file prove."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pyarrow.compute as pc

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables.cells import Column, as_list, column_of
from assignable.tables.names import counted, quoted
from assignable.tables.table import Layout

UNIT = (
    r"[%‰$€£¥\"]|°[cf]?|deg ?[cf]?|[nμumckh]?(?:m[23]?|g|l|s|pa|bar|v|a|w|wh|hz|n|nm|j|ohm|mol)(?:/\w+)?"
    r"|in|inch|ft|mil|lbs?|oz|psi[ag]?|rpm|ppm|ppb|sec|min|h|hr|pcs|db|hrc|units?"
)
_DIGITS = r"(?:\d+(?:P\d*)?|P\d+|[1-9]\d{0,2}(?:(?:G\d\d)*G\d{3}|(?:[G' ]\d{3})+)(?:P\d*)?)(?:e[-+]?\d+)?"
# Python's engine and Arrow's both read these patterns.
_UNDER = {
    mark: "(?i)^-?(?:inf|infinity|{})$".format(
        _DIGITS.replace("P", f"[{mark}]").replace("[G", f"[{other}").replace("G", f"[{other}]")
    )
    for mark, other in (".,", ",.")
}
_PARTS = re.compile(
    r"(?i)([-+(]?) ?[$€£¥]?([\d.,']++(?: \d[\d.,']*+)*+(?:e[-+]?\d+)?|inf(?:inity)?)"
    r"( ?(?:[%‰$€£¥\"]|[°a-zμωå][^\s()-]{0,9})|)([-)]?)"
)
_SIGNS = {("", ""): "", ("+", ""): "", ("-", ""): "-", ("", "-"): "-", ("(", ")"): "-"}
_WORD_AFTER_A_WHOLE, _KNOWN_UNIT = re.compile(r"(?i)[-+]?\d+ ?[a-z]"), re.compile(f"(?i) ?(?:{UNIT})")
_RESPELT = str.maketrans({"−": "-", "–": "-", "’": "'", "٫": ".", "∞": "inf"})
_LONGEST = 400


def _split(cell: str) -> tuple[str, str]:
    """A cell's digits with any minus before them, and its unit. Both are empty if it is no number."""
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).translate(_RESPELT)
    # Spreadsheets protect a number as text with '7.9 or ="7.9".
    text = text.strip().removeprefix("'")
    text = text[2:-1] if text.startswith('="') and text.endswith('"') else text
    if len(text) > _LONGEST or not (parts := _PARTS.fullmatch(text)):
        return "", ""
    before, digits, unit, after = parts.groups()
    # '17B' and '3 left' are codes and words, where '17 g' and '7.9 cP' are numbers.
    code = (
        digits.isdigit()
        and _WORD_AFTER_A_WHOLE.match(text)
        and (len(unit) == 1 or not _KNOWN_UNIT.fullmatch(unit))
    )
    if code or (before, after) not in _SIGNS:
        return "", ""
    return _SIGNS[before, after] + digits, unit.strip()


@lru_cache(maxsize=1 << 14)  # A file's first rows are looked at for the delimiter, the header and the roles.
def marks_of(cell: str) -> str:
    """The decimal marks under which a cell is a number: none, one, or both."""
    digits = _split(cell)[0]
    return "".join(mark for mark, pattern in _UNDER.items() if re.match(pattern, digits))


def proven_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark, if some cells prove one and none proves the other."""
    marks = set(map(marks_of, set(cells))) - {"", ".,"}
    return marks.pop() if len(marks) == 1 else None


class _Written:
    """A column's distinct cells as numbers under each decimal mark; NaN where a cell is none under it."""

    def __init__(self, column: Column) -> None:
        self.texts, self.places = column.distinct()
        self.under = {mark: _converted(self.texts, mark) for mark in ".,"}
        self.units = np.full(len(self.texts), "", dtype=object)
        # Arrow has read the bare numbers, several times as fast as the rest are cut apart.
        if len(rest := np.flatnonzero(np.isnan(self.either()))):
            parts = np.fromiter(map(_split, as_list(self.texts[rest])), [("digits", "O"), ("unit", "O")])
            bare, self.units[rest] = column_of(parts["digits"]), parts["unit"]
            for mark, values in self.under.items():
                values[rest] = _converted(bare, mark)

    def either(self, mark: str | None = None) -> Array:
        first, second = (self.under[each] for each in (",." if mark == "," else ".,"))
        return np.where(np.isnan(first), second, first)


def _converted(digits: Column, mark: str) -> Array:
    fits = np.flatnonzero(digits.matching(_UNDER[mark]))
    text, values = digits[fits].cells, np.full(len(digits), np.nan)
    for grouping in set(".,' ") - {mark}:
        text = pc.replace_substring(text, grouping, "")
    values[fits] = Column(pc.replace_substring(text, ",", ".")).values()
    return values


def rough_numbers(column: Column, mark: str | None = None) -> Array:
    """NaN for whatever is no number. A cell that either decimal mark would fit is read by `mark`."""
    return (written := _Written(column)).either(mark)[written.places] if column.is_text else column.values()


def read_numbers(column: Column, name: str, layout: Layout, usual_mark: str | None = None) -> Array:
    """A column as floats, NaN where missing. `usual_mark` is the decimal mark of the rest of its file."""
    if not column.is_text and (values := column.values()).dtype.kind == "f":
        return values
    written = _Written(Column(column.cells.cast("string")))
    texts, codes, blank = written.texts, written.places, written.texts.blanks(layout.missing)

    def row_of(chosen: Array) -> int:
        return int(chosen[codes].argmax())

    def fault(chosen: Array, words: str) -> InputError:
        cell = quoted(texts.text(int(chosen.argmax())))
        return InputError(f"row {row_of(chosen) + 1}, column {quoted(name)}: {cell} {words}")

    if (stray := np.isnan(written.either()) & ~blank).any():
        later = int(stray[codes].sum()) - 1
        more = f" (nor {'is' if later == 1 else 'are'} {counted(later, 'later cell')})" * bool(later)
        header = " If that row holds the names, give its line with --header-row." * (row_of(stray) < 10)
        advice = "Correct it, take it as a blank with --missing, or choose other --columns."
        raise fault(stray, f"is not a number{more}. {advice}{header}")
    if (other := ~blank & (written.units != written.units[first := int(blank.argmin())])).any():
        usual = f"{quoted(texts.text(first))} in row {row_of(~blank) + 1}"
        raise fault(other, f"is not written in the same unit as {usual}. Use one unit in a column.")
    values, doubtful = _settled(written, layout, usual_mark)
    if (doubtful := doubtful & ~blank).any():
        point, comma = (values[doubtful][0] for values in written.under.values())
        advice = "Give the decimal mark with --decimal . or --decimal ,"
        raise fault(doubtful, f"could be {point:g} or {comma:g}. {advice}")
    return np.where(blank, np.nan, values)[codes]


def _settled(written: _Written, layout: Layout, usual_mark: str | None) -> tuple[Array, Array]:
    """The values, and which are in doubt. 1,234 is read as its column proves, or else as its file does."""
    under, values = written.under, written.either()
    if not (unsure := (under["."] < under[","]) | (under["."] > under[","])).any():
        return values, unsure
    proofs = [mark for mark, other in (".,", ",.") if (np.isnan(under[other]) & ~np.isnan(values)).any()]
    with_comma = written.texts.matching(",")
    mark = proofs[0] if len(proofs) == 1 else usual_mark
    if stated := layout.decimal:
        # Taking the other mark for one of thousands changes a value a thousandfold: the file must allow it.
        others, contradicted = unsure & (with_comma != (stated == ",")), mark not in (None, stated)
        values = np.where(
            unsure, np.where(others & contradicted, under[mark or stated], under[stated]), values
        )
        return values, others & (mark is None and layout.one_mark)
    if mark is None and with_comma[unsure].any():
        return values, unsure
    mark = mark or "."
    sure = np.abs(values[~unsure & (np.abs(values) > 0)])
    typical, rival = np.median(sure) if len(sure) else np.inf, np.abs(under[".,".replace(mark, "")])
    # Among skewed values written with the same mark, 1.234 may stand beside 987.65.
    proven = (with_comma == (mark == ",")) & (mark in proofs)
    plausible = (typical / 3 < rival) & (rival < typical * 3)
    return np.where(unsure, under[mark], values), unsure & plausible & ~proven
