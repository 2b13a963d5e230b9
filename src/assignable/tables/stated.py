"""Specifications that a file states in rows of its own, such as LSL, USL and Nominal."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from assignable.errors import InputError
from assignable.tables.cells import Aside, Sheet, column_of, is_missing
from assignable.tables.names import listed, quoted, words
from assignable.tables.numbers import marks_of, read_numbers
from assignable.tables.table import Layout, Stated

_SPEC, _TOLERANCE = "(spec(ification)?(limit)?|tol(erance)?limit)", "(tol(erance|eranz)?)"
_GERMAN = "(gw|sg|tg|grenzwert|(spezifikations|toleranz)grenze)"
_MEANINGS = {
    "lower": f"lsl|ltl|(lower|low|min){_SPEC}|spec(min|low)|(u|unterer?){_GERMAN}",
    "upper": f"usl|utl|(upper|high|max){_SPEC}|spec(max|high)|(o|oberer?){_GERMAN}",
    "target": "target(value)?|ziel(wert)?",
    "nominal": "nominal(value|size)?|soll(wert|mass)?|nenn(wert|mass)",
    "below": f"(lower|minus|untere){_TOLERANCE}|{_TOLERANCE}minus|unteresabmass",
    "above": f"(upper|plus|obere){_TOLERANCE}|{_TOLERANCE}plus|oberesabmass",
    "around": f"plusminus{_TOLERANCE}|{_TOLERANCE}plusminus",
    # A limit may be a control limit, and a tolerance the whole width or half of it.
    "unclear": f"(upper|lower)?limit|spec(ification)?|{_TOLERANCE}",
}
_PLUS_MINUS = re.compile(r"±|\+/?-")


def meaning_of(label: str) -> str | None:
    """Which part of a specification a row with this label holds, if any."""
    signed = re.sub(r"^\s*[-−]|[-−]\s*$", " minus ", _PLUS_MINUS.sub(" plusminus ", label))
    text = "".join(words(signed.replace("+", " plus ")))
    return next((meaning for meaning, pattern in _MEANINGS.items() if re.fullmatch(pattern, text)), None)


def stated_in(
    sheet: Sheet, variables: Mapping[str, Sequence[str]], layout: Layout
) -> tuple[dict[str, Stated], list[str]]:
    """Of variables and the columns that hold each; with a note on those that the rows leave in doubt."""
    if not (rows := [row for row in sheet.asides if meaning_of(row.label)]):
        return {}, []
    stated, unclear, measured = {}, [], sheet.index.require(layout.columns)
    for name, columns in variables.items():
        cells = _cells(rows, sheet.index.require(columns), measured)
        if (found := _specification(cells, layout, sheet.decimal)) is None:
            unclear.append(name)
        elif found != (None, None, None):
            stated[name] = found
    note = (
        f"No specification is taken for {listed(unclear)}: {listed([quoted(row.label) for row in rows])} "
        "can be read in more than one way. Label the limits LSL and USL, or give --spec."
    )
    return stated, [note] if unclear else []


def _cells(rows: list[Aside], places: list[int], measured: list[int]) -> Iterable[tuple[str, str]]:
    """What the rows say of one variable, as meanings and cells."""
    for row in rows:
        meaning = str(meaning_of(row.label))
        cells = [cell for at, cell in enumerate(row.cells) if at in places and cell != row.label]
        # A label that takes a variable's place pushes the values out of theirs.
        if not row.aligned or row.cells.index(row.label) in measured:
            cells, meaning = (
                [cell for cell in row.cells if cell != row.label],
                meaning if len(places) == len(measured) else "unclear",
            )
        for cell in (cell.strip() for cell in cells if not is_missing(cell)):
            symmetric = _PLUS_MINUS.match(cell) and "tol" in row.label.lower()
            yield ("around", _PLUS_MINUS.sub("", cell)) if symmetric else (meaning, cell)


def _specification(cells: Iterable[tuple[str, str]], layout: Layout, mark: str | None) -> Stated | None:
    """None if the cells contradict each other, or can be read in two ways."""
    said: dict[str, float] = {}
    for meaning, cell in cells:
        value = _number(cell, layout, mark)
        if value is None or said.setdefault(meaning, value) != value:
            return None
    limits = said.get("lower"), said.get("upper")
    if limits == (None, None) and said.keys() & {"below", "above", "around", "unclear"}:
        if "unclear" in said or (tolerated := _from_tolerances(said)) is None:
            return None
        limits = tolerated
    lower, upper = limits
    crossed = lower is not None and upper is not None and lower >= upper
    return None if crossed else (lower, upper, said.get("target", said.get("nominal")))


def _number(cell: str, layout: Layout, mark: str | None) -> float | None:
    with suppress(InputError):
        if marks_of(cell) and abs(value := read_numbers(column_of([cell]), "", layout, mark)[0]) < 1e100:
            return float(value)
    return None


def _from_tolerances(said: dict[str, float]) -> tuple[float | None, float | None] | None:
    """Tolerances are offsets from the nominal value, or else the limits themselves."""
    if (nominal := said.get("nominal", said.get("target"))) is None:
        return None
    below, above = said.get("below", said.get("around")), said.get("above", said.get("around"))
    if below is not None and above is not None and below >= above >= 0:
        below = -below  # It is written without its sign.
    elif nominal and (below is None or below <= nominal) and (above is None or above >= nominal):
        return (below, above) if below is not None and above is not None and below * above > 0 else None
    if below is not None and below > 0:
        return None  # A fit such as +0.02 to +0.05, or -0.02 without its sign.
    # Rounded, so that 7.9 + 0.05 is the 7.95 that a gauge writes.
    lower, upper = (None if each is None else float(f"{nominal + each:.14g}") for each in (below, above))
    return lower, upper
