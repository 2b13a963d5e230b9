"""Rows that are no observations: totals, specification limits, footers and spacers."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from assignable.tables.cells import (
    Aside,
    Column,
    Sheet,
    as_list,
    blanks,
    cell_text,
    from_numpy,
    is_missing,
    is_text,
    label_codes,
    matching,
)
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
    return [
        cell_text(column[row].as_py()) if column.type == "double" else as_list(column[row : row + 1])[0]
        for column in columns
    ]


def trim_margins(sheet: Sheet) -> Sheet:
    """The sheet without the summaries and remarks that stand above, below or among its observations."""
    columns = sheet.cells.columns
    if not (len(sheet) and any(map(is_text, columns))):
        return sheet
    has_key = len(columns) > 1 and sample_of(columns[0]).kind != "text"
    last = len(sheet) - 1
    skipped, above = _asides(columns, range(min(_DEPTH, len(sheet))), has_key, remarks=False)
    dropped, below = _asides(columns, range(last, max(last - _DEPTH, -1), -1), has_key, remarks=True)
    sheet = replace(sheet, cells=sheet.cells[skipped : max(len(sheet) - dropped, skipped)])
    among: list[Aside] = []
    if has_key and is_text(first := sheet.cells.column(0)):
        rows = np.flatnonzero(matching(first, r"^[\s±+/-]*\pL\D*$"))
        labels = dict(zip(rows.tolist(), as_list(first.take(from_numpy(rows))), strict=True))
        if subtotals := [row for row in labels if _is_summary(labels[row])]:
            among = [Aside(labels[row], _row(sheet.cells.columns, row)) for row in subtotals]
            sheet = sheet.take(np.delete(np.arange(len(sheet)), subtotals))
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
        if kind_of(label := cells[filled[0]]) != "text":
            break
        summary = len(filled) > 1 and _is_summary(label)
        wordy = (has_key and filled == [0]) or (is_prose(label) and "number" not in map(kind_of, cells))
        if not (summary or (remarks and wordy)):
            break
        # A word that recurs in its column is a category, such as a setting called "max".
        codes = label_codes(columns[filled[0]])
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
    places, columns = set(sheet.index.require(list(measurements))), sheet.cells.columns
    labels = [each for at, each in enumerate(columns) if at not in places]
    empty = np.ones(len(sheet), dtype=bool)
    for column in sorted(columns, key=is_text):
        if not (labels and (empty := empty & blanks(column)).any()):
            return sheet
    if empty.all() or all(blanks(column)[~empty].mean() > 0.5 for column in labels):
        return sheet
    return sheet.take(np.flatnonzero(~empty)).noting(f"Passed over {counted(int(empty.sum()), 'empty row')}.")
