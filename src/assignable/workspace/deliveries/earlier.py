"""Rows from before a change that a person accepted. They are an earlier stage, which today's champion would
take for an incident."""

import hashlib
from collections.abc import Iterator, Sequence

import numpy as np

from assignable.tables.table import Table
from assignable.workspace.deliveries.journal import Journal
from assignable.workspace.history import History
from assignable.workspace.stored_tables import load_table


def dated_stages(
    table: Table, journal: Journal, changes: Sequence[tuple[int, int]]
) -> Iterator[tuple[int, int]]:
    """For each earlier stage that the table's dates reach: how many rows lie up to its end, and its champion.

    `changes` are the journal's first row after each accepted change, and the champion before it.
    """
    if table.stamps is None or table.stamps.dtype.kind != "M":
        return
    for row, version in changes:
        number, span = next(each for each in journal.spans.items() if each[1].stop > row)
        stamps = load_table(journal.path(number)).stamps
        if stamps is not None and stamps.dtype.kind == "M" and not np.isnat(when := stamps[row - span.start]):
            yield int(np.append(table.stamps >= when, True).argmax()), version


def mark_of(table: Table, reference: int) -> list[int | str]:
    """By which to know these rows again, when their file has grown."""
    return [reference, len(table), hashlib.sha256(np.ascontiguousarray(table.values)).hexdigest()]


def judged_earlier(table: Table, marks: list[list[int | str]], history: History) -> int:
    """How many of its first rows were diagnosed before the last change was accepted."""
    earlier = {reign.version for reign in history.reigns if reign.version < history.reference}
    return max(
        (
            int(mark[1])
            for mark in marks
            if mark[0] in earlier and mark_of(table.head(int(mark[1])), int(mark[0])) == mark
        ),
        default=0,
    )
