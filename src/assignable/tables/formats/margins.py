"""Rows that are no observations: totals, specification limits, footers and spacers."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from assignable.tables.cells import Aside, Column, Sheet, cell_text, is_missing
from assignable.tables.kinds import kind_of, sample_of
from assignable.tables.names import counted, listed, quoted, words
from assignable.tables.stated import meaning_of

_DEPTH = 20
_SUMMARY = re.compile(
    r"(grand|sub)?totals?|sum(me|mary)?|gesamt|mean|mittelwert|moyenne|average|avg|median|count|range"
    r"|min(imum)?|max(imum)?|sd|std|std?dev|standarddeviation|sigma|cpk?|ppk?|[ul]cl|[uo]eg|(upper|lower)controllimit"
)


def is_prose(cell: str) -> bool:
    return len(cell.split()) > 2 or bool(re.search(r"^\s*#|:(\s|$)", cell))


def _is_summary(cell: str) -> bool:
    total = cell.lstrip()[:1].isalpha() and _SUMMARY.fullmatch("".join(words(cell)))
    return bool(total or meaning_of(cell))


def _row(columns: Sequence[Column], row: int) -> list[str]:
    """A number that is already read keeps its value, whatever the file's decimal mark."""
    return [
        cell_text(each.cells[row].as_py()) if each.cells.type == "double" else each.text(row)
        for each in columns
    ]


def trim_margins(sheet: Sheet) -> Sheet:
    """The sheet without the summaries and remarks that stand above, below or among its observations."""
    columns = sheet.columns
    if not (len(sheet) and any(column.is_text for column in columns)):
        return sheet
    has_key = len(columns) > 1 and sample_of(columns[0]).kind != "text"
    last = len(sheet) - 1
    skipped, above = _asides(columns, range(min(_DEPTH, len(sheet))), has_key, remarks=False)
    dropped, below = _asides(columns, range(last, max(last - _DEPTH, -1), -1), has_key, remarks=True)
    sheet, among = sheet.take(slice(skipped, max(len(sheet) - dropped, skipped))), list[Aside]()
    first = sheet.columns[0]
    worded = np.flatnonzero(first.matching(r"^[\s±+/-]*\pL\D*$")).tolist() if has_key else []
    if totals := [row for row in worded if _is_summary(first.text(row))]:
        among = [Aside(first.text(row), _row(sheet.columns, row)) for row in totals]
        sheet = sheet.take(np.delete(np.arange(len(sheet)), totals))
    if not (asides := (*above, *among, *below[::-1])):
        return sheet
    left_out = [quoted(row.label) for row in asides]
    return replace(sheet, asides=sheet.asides + asides).noting(
        f"Left out {counted(len(left_out), 'row')} of summaries or remarks: {listed(left_out)}."
    )


def _asides(columns: Sequence[Column], rows: range, has_key: bool, remarks: bool) -> tuple[int, list[Aside]]:
    """How many of these rows come before the first observation, and what they say."""
    depth, labels = 0, list[Aside]()
    for count, row in enumerate(rows, start=1):
        cells = _row(columns, row)
        if not (filled := [at for at, cell in enumerate(cells) if not is_missing(cell)]):
            continue
        # A limit's label may also stand further right, in place of a number or a time.
        limits = (
            at
            for at in filled
            if columns[at].is_text and meaning_of(cells[at]) and sample_of(columns[at]).kind != "text"
        )
        place = filled[0] if kind_of(cells[filled[0]]) == "text" else next(limits, filled[0])
        if kind_of(label := cells[place]) != "text":
            break
        summary = len(filled) > 1 and _is_summary(label)
        wordy = (has_key and filled == [0]) or (is_prose(label) and "number" not in map(kind_of, cells))
        if not (summary or (remarks and wordy)):
            break
        # A word that recurs in its column is a category, such as a setting called "max".
        codes = columns[place].codes
        if np.count_nonzero(codes == codes[row]) > 1:
            break
        depth, labels = count, [*labels, Aside(label, cells)]
    return depth, labels


def drop_spacers(sheet: Sheet, measurements: Collection[str]) -> Sheet:
    """Drops rows that lack even the time or number that every observation has.

    Where a table holds nothing but measurements, an empty row is an observation that is missing, and stays.
    """
    if not sheet.from_file:
        return sheet
    places, columns = set(sheet.index.require(list(measurements))), sheet.columns
    labels = [each for at, each in enumerate(columns) if at not in places]
    empty = np.ones(len(sheet), dtype=bool)
    for column in sorted(columns, key=lambda each: each.is_text):
        if not (labels and (empty := empty & column.blanks()).any()):
            return sheet
    if empty.all() or all(column.blanks()[~empty].mean() > 0.5 for column in labels):
        return sheet
    return sheet.take(np.flatnonzero(~empty)).noting(f"Passed over {counted(int(empty.sum()), 'empty row')}.")
