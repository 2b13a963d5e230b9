"""Watching for gauges that freeze or give no values."""

from typing import NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.compiled import kernel
from assignable.faults.patterns import FROZEN, MISSING
from assignable.process.model import Process

_CONDITIONS = ("", FROZEN, MISSING)
STATE_SIZE = 5


class Change(NamedTuple):
    """From `row` on a column is known to be in `condition`, or sound again if that is
    empty, as of `onset`."""

    row: int
    column: int
    condition: str
    onset: int


def start(columns: int) -> Array:
    return np.tile([np.nan, 0, 0, 0, 0], (columns, 1))


def watch(process: Process, means: Array, first_row: int, state: Array) -> tuple[Array, list[Change]]:
    """Which cells of the readings (time, columns) are in a gauge's fault, and the changes in row order."""
    count, before = means.shape[1], state[:, -1].astype(np.int8)
    conditions, onsets = np.zeros(means.shape, dtype=np.int8), np.empty(means.shape, dtype=np.int64)
    limits = (
        np.resize(each, count).astype(np.int64) for each in (process.frozen_after, process.missing_after)
    )
    if not _follow_gauges(
        np.ascontiguousarray(means), first_row, *limits, state, conditions, onsets, work=means.size
    ):
        return conditions, []
    changed = np.argwhere(conditions != np.vstack([before, conditions[:-1]])).tolist()
    return conditions, [
        Change(first_row + t, j, _CONDITIONS[conditions[t, j]], int(onsets[t, j])) for t, j in changed
    ]


@kernel
def _follow_gauges(
    means: Array,
    first_row: int,
    frozen_after: Array,
    missing_after: Array,
    state: Array,
    conditions: Array,
    onsets: Array,
) -> bool:
    """`state` has each column's last value, its repeats, the row of the first, its blanks
    and its condition."""
    any_change = False
    for j in range(means.shape[1]):
        last, repeats, first_repeat, blanks, condition = state[j]
        for t in range(len(means)):
            value, row = means[t, j], first_row + t
            if value != value:
                blanks += 1
            elif value == last:
                repeats, blanks, first_repeat = repeats + 1, 0, first_repeat if repeats else row
            else:
                last, repeats, blanks = value, 0, 0
            now = 2 if blanks >= missing_after[j] else 1 if repeats >= frozen_after[j] else 0
            if now != condition:
                onsets[t, j] = (
                    row - blanks + 1 if now == 2 else first_repeat if now and not condition else row
                )
                condition, any_change = now, True
            conditions[t, j] = now
        state[j, 0], state[j, 1], state[j, 2], state[j, 3], state[j, 4] = (
            last,
            repeats,
            first_repeat,
            blanks,
            condition,
        )
    return any_change
