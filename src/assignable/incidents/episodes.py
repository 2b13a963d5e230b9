"""Grouping the rows above a limit into events."""

from __future__ import annotations

import numpy as np

from assignable.arrays import Array

# An alarm after at most this many quiet rows belongs to the same incident.
GAP = 20
# An incident is given an end after this many quiet rows.
QUIET = 3
ROWS_BEFORE, ROWS_AFTER = 64, 48
MOST_LATER_ROWS = 96
_ROWS_TO_FADE = 32


def alarm_runs(rows: Array) -> list[tuple[int, int]]:
    """The first and last of each group of sorted alarm rows."""
    if not len(rows):
        return []
    breaks = np.flatnonzero(rows[1:] - rows[:-1] > GAP + 1)
    return list(
        zip([int(rows[0]), *rows[breaks + 1].tolist()], [*rows[breaks].tolist(), int(rows[-1])], strict=True)
    )


def later_rows(alarm: int, last: int) -> range:
    """The rows kept from beyond the window: evenly spaced, and halved whenever there are too many."""
    start = alarm + ROWS_AFTER
    stride = 1 << max((last - start - 1) // MOST_LATER_ROWS, 0).bit_length()
    return range(start + stride, last + 1, stride)


def count_incidents(scores: Array, limit: float) -> int:
    """In scores of shape (runs, time)."""
    run, row = np.nonzero(scores > limit)
    return len(alarm_runs(run * (scores.shape[1] + GAP + 1) + row))


def rows_of_build_up(scores: Array, limit: float) -> int:
    """How far before an alarm to look first for the onset, from the scores that led up to it."""
    calm = np.flatnonzero(scores < 0.6 * limit)
    rising = len(scores) - (calm[-1] + 1 if len(calm) else 0)
    return int(min(2 * rising + 14, ROWS_BEFORE))


def rows_of_fading(scores: Array) -> int:
    """How many of an incident's last scores only show its evidence dying away, after the fault has gone."""
    recent = scores[-_ROWS_TO_FADE:]
    # The tilt prefers the end of a plateau to a chance high on it.
    tilt = (recent.max() - recent[-1] + 1e-6) / _ROWS_TO_FADE / 4
    return len(recent) - 1 - int((recent + tilt * np.arange(len(recent))).argmax())
