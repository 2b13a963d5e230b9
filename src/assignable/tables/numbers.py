"""Numbers as people write them. Arrow converts them; this settles the decimal mark, and names faults."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pyarrow.compute as pc

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables.cells import Column, blanks, column_of, distinct, is_text, matching, to_numpy
from assignable.tables.names import counted, quoted
from assignable.tables.table import Layout

# Python's engine and Arrow's both read these patterns.
UNIT = (
    r"[%‰$€£¥\"]|°[cf]?|deg ?[cf]?|[nμumckh]?(?:m[23]?|g|l|s|pa|bar|v|a|w|wh|hz|n|nm|j|ohm|mol)(?:/\w+)?"
    r"|in|inch|ft|mil|lbs?|oz|psi[ag]?|rpm|ppm|ppb|sec|min|h|hr|pcs|db|hrc|units?"
)
_DIGITS = r"(?:\d+(?:P\d*)?|P\d+|[1-9]\d{0,2}(?:(?:G\d\d)*G\d{3}|(?:[G' ]\d{3})+)(?:P\d*)?)(?:e[-+]?\d+)?"
_WITH = {
    mark: _DIGITS.replace("P", f"[{mark}]").replace("[G", f"[{other}").replace("G", f"[{other}]")
    for mark, other in (".,", ",.")
}
_BARE = f"(?:{_WITH['.']}|{_WITH[',']})"
_PARTS = (
    rf"^(?P<sign>[-+(]?) ?[$€£¥]?(?P<digits>{_BARE}|inf(?:inity)?)"
    r"(?P<unit>(?: ?(?:[%‰$€£¥\"]|[°a-zμωå][^\s()-]{0,9}))?)(?P<end>[-)]?)$"
)
_ODD = r"^(?:[(].*[^)]|[^(].*[)]|[-+].*-|[-+]?\d+[a-z])$"  # '17B' is a code
_WORDS_AFTER_A_WHOLE, _KNOWN_UNIT = r"^[-+]?\d+ ?(?:[a-df-z]|e[a-z]|e$)", rf"\d ?(?:{UNIT})$"
# Spreadsheets protect a number as text with '7.9 or ="7.9".
_RESPELT = {r"^\s*'?|\s+$": "", r'^="(.*)"$': r"\1", "[−–]": "-", "’": "'", "٫": ".", "∞": "inf"}


@lru_cache(maxsize=1 << 14)  # A file's first rows are looked at for the delimiter, the header and the roles.
def marks_of(cell: str) -> str:
    """The decimal marks under which a cell is a number: none, one, or both."""
    text = unicodedata.normalize("NFKC", cell[:201])
    for written, plain in _RESPELT.items() if not text.replace(".", "").isdigit() else ():
        text = re.sub(written, plain, text)
    odd, wordy, known, parts = (
        re.search(pattern, text, re.IGNORECASE)
        for pattern in (_ODD, _WORDS_AFTER_A_WHOLE, _KNOWN_UNIT, _PARTS)
    )
    if odd or not parts or (wordy and not known):
        return ""
    return "".join(mark for mark in ".," if re.fullmatch(_WITH[mark], parts["digits"], re.IGNORECASE)) or ".,"


def proven_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark, if some cells prove one and none proves the other."""
    marks = set(map(marks_of, set(cells))) - {"", ".,"}
    return marks.pop() if len(marks) == 1 else None


class Written:
    """Distinct cells of text, as numbers under each decimal mark. NaN where a cell is none under it."""

    def __init__(self, texts: Column) -> None:
        self.texts, self.units = texts, np.zeros(len(texts), dtype=int)
        sign, digits = np.ones(len(texts)), texts
        if not (matching(texts, f"^-?{_BARE}$") | blanks(texts)).all():
            text = pc.utf8_normalize(texts, "NFKC")
            for written, plain in _RESPELT.items():
                text = pc.replace_substring_regex(text, written, plain)
            parts = pc.extract_regex(text, f"(?i){_PARTS}")
            digits, unit = (pc.struct_field(parts, name) for name in ("digits", "unit"))
            self.units = distinct(pc.utf8_trim_whitespace(unit))[1]
            odd = matching(text, _ODD) | (matching(text, _WORDS_AFTER_A_WHOLE) & ~matching(text, _KNOWN_UNIT))
            sign = np.where(odd, np.nan, 1 - 2 * matching(text, "^[-(]|-$"))
        self.point, self.comma = (sign * _converted(digits, mark) for mark in ".,")

    @property
    def either(self) -> Array:
        return np.where(np.isnan(self.point), self.comma, self.point)


def _converted(digits: Column, mark: str) -> Array:
    fits = pc.match_substring_regex(digits, f"(?i)^-?(?:{_WITH[mark]}|inf.*)$")
    text, values = digits.filter(fits), np.full(len(digits), np.nan)
    for grouping in set(".,' ") - {mark}:
        text = pc.replace_substring(text, grouping, "")
    values[to_numpy(fits) == 1] = to_numpy(pc.replace_substring(text, ",", ".").cast("float64"))
    return values


def rough_numbers(cells: list[str]) -> Array:
    """Enough to tell a column's role by."""
    values = Written(column_of(cells)).either
    return values[~np.isnan(values)]


def read_numbers(column: Column, name: str, layout: Layout, usual_mark: str | None = None) -> Array:
    """A column as floats, NaN where missing. `usual_mark` is the decimal mark of the rest of its file."""
    if not is_text(column) and (values := to_numpy(column)).dtype.kind == "f":
        return values
    texts, codes = distinct(column.cast("string"))
    written, blank = Written(texts), blanks(texts, layout.missing)

    def row_of(chosen: Array) -> int:
        return int(chosen[codes].argmax())

    def fault(chosen: Array, words: str) -> InputError:
        cell = quoted(texts[int(chosen.argmax())].as_py())
        return InputError(f"row {row_of(chosen) + 1}, column {quoted(name)}: {cell} {words}")

    if (stray := np.isnan(written.either) & ~blank).any():
        later = int(stray[codes].sum()) - 1
        more = f" (nor {'is' if later == 1 else 'are'} {counted(later, 'later cell')})" * bool(later)
        header = " If that row holds the names, give its line with --header-row." * (row_of(stray) < 10)
        advice = "Correct it, take it as a blank with --missing, or choose other --columns."
        raise fault(stray, f"is not a number{more}. {advice}{header}")
    if (other := ~blank & (written.units != written.units[first := int(blank.argmin())])).any():
        usual = f"{quoted(texts[first].as_py())} in row {row_of(~blank) + 1}"
        raise fault(other, f"is not written in the same unit as {usual}. Use one unit in a column.")
    values, doubtful = _settled(written, layout, usual_mark)
    if (doubtful := doubtful & ~blank).any():
        point, comma = written.point[doubtful][0], written.comma[doubtful][0]
        advice = "Give the decimal mark with --decimal . or --decimal ,"
        raise fault(doubtful, f"could be {point:g} or {comma:g}. {advice}")
    return np.where(blank, np.nan, values)[codes]


def _settled(written: Written, layout: Layout, usual_mark: str | None) -> tuple[Array, Array]:
    """The values, and which are in doubt. 1,234 is read as its column proves, or else as its file does."""
    under, values = {".": written.point, ",": written.comma}, written.either
    if not (unsure := (written.point < written.comma) | (written.point > written.comma)).any():
        return values, unsure
    proofs = [mark for mark, other in (".,", ",.") if (np.isnan(under[other]) & ~np.isnan(values)).any()]
    with_comma = matching(written.texts, ",")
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
