"""Rows that are no observations: totals, specification limits, footers and spacers."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from assignable.tables.names import counted, listed, quoted, words
from assignable.tables.numbers import is_missing
from assignable.tables.sheet import Column, Sheet, blanks, kind_of

_DEPTH = 20
_SUMMARY = re.compile(
    r"(grand|sub)?totals?|sum(me|mary)?|gesamt|mean|mittelwert|moyenne|average|avg|median|count|range"
    r"|min(imum)?|max(imum)?|sd|std|std?dev|standarddeviation|sigma|cpk?|ppk?"
    r"|[ul][sc]l|nominal|target|(upper|lower)?(tol|tolerance|spec|limit)"
)


def is_prose(cell: Any) -> bool:
    return isinstance(cell, str) and (len(cell.split()) > 2 or bool(re.search(r"^\s*#|:(\s|$)", cell)))


def _is_summary(cell: Any) -> bool:
    return (
        isinstance(cell, str)
        and cell.lstrip()[:1].isalpha()
        and bool(_SUMMARY.fullmatch("".join(words(cell))))
    )


def trim_margins(sheet: Sheet) -> Sheet:
    """The sheet without the summaries and remarks that stand above, below or among its observations."""
    if all(column.part(0, 1).dtype != object for column in sheet.columns):
        return sheet
    return _without_subtotals(_without_ends(sheet))


def _without_subtotals(sheet: Sheet) -> Sheet:
    first = sheet.columns[0]
    if len(sheet.columns) == 1 or first.part(0, 1).dtype != object or first.kind() == "text":
        return sheet
    subtotals = np.array([_is_summary(cell) for cell in first.cells], dtype=bool)
    return _noting_left_out(sheet.with_rows(~subtotals), first.cells[subtotals]) if subtotals.any() else sheet


def _noting_left_out(sheet: Sheet, labels: Collection[str]) -> Sheet:
    shown = listed([quoted(label) for label in labels])
    return sheet.noting(f"Left out {counted(len(labels), 'row')} of summaries or remarks: {shown}.")


def _without_ends(sheet: Sheet) -> Sheet:
    top, bottom = (
        list(zip(*(column.part(*span) for column in sheet.columns), strict=True))
        for span in ((0, _DEPTH), (max(len(sheet) - _DEPTH, 0), None))
    )
    skipped, above = _asides(top, sheet.columns, remarks=False)
    dropped, below = _asides(bottom[::-1], sheet.columns, remarks=True)
    if not above + below:
        return sheet
    kept = sheet.with_rows(slice(skipped, max(len(sheet) - dropped, skipped)))
    return _noting_left_out(kept, above + below[::-1])


def _asides(rows: Sequence[Sequence[Any]], columns: Sequence[Column], remarks: bool) -> tuple[int, list[str]]:
    """How many of these rows come before the first observation, and what they say."""
    depth, labels = 0, list[str]()
    for at, row in enumerate(rows, start=1):
        filled = [(cell, column) for cell, column in zip(row, columns, strict=True) if not is_missing(cell)]
        if not filled:
            continue
        label, column = filled[0]
        if not isinstance(label, str) or kind_of(label) != "text":
            break
        summary = len(filled) > 1 and _is_summary(label)
        alone = len(filled) == 1 < len(columns) and column is columns[0] and column.kind() != "text"
        wordy = alone or (all(kind_of(cell) != "number" for cell, _ in filled) and is_prose(label))
        # A word that recurs in its column is a category, such as a setting called "max".
        if not (summary or (remarks and wordy)) or list(column.sample()).count(label) > 1:
            break
        depth, labels = at, [*labels, label]
    return depth, labels


def drop_spacers(sheet: Sheet, measurements: Sequence[int]) -> Sheet:
    """Drops rows that lack even the time or number that every observation has.

    Where a table holds nothing but measurements, an empty row is an observation that is missing, and stays.
    """
    labels = [column for at, column in enumerate(sheet.columns) if at not in measurements]
    if not (sheet.from_file and labels and measurements):
        return sheet
    rows = np.flatnonzero(blanks(sheet.columns[measurements[0]].cells))
    for column in sheet.columns:
        if not len(rows):
            return sheet
        rows = rows[blanks(column.cells[rows])]
    observed = np.ones(len(sheet), dtype=bool)
    observed[rows] = False
    if len(rows) in (0, len(sheet)) or all(blanks(column.cells[observed]).mean() > 0.5 for column in labels):
        return sheet
    return sheet.with_rows(observed).noting(f"Passed over {counted(len(rows), 'empty row')}.")
