"""What a baseline shows of its gauges: their resolution, and how long they repeat a value or give none."""

import numpy as np

from assignable.arrays import Array
from assignable.constants import FEWEST_BLANKS, FEWEST_REPEATS
from assignable.process.blanks import run_lengths, runs_of

NEVER = 2**53
# A run must be this many times the baseline's long ones, and have this log chance if runs end at random.
_LONGER, _LOG_CHANCE = 4, -20.0
# This many long runs in a history are a habit of its gauge.
_HABIT = 8


def gauge_steps(values: Array) -> Array:
    """Each column's resolution: 0 unless its usual values recur, else the gap that makes most of the spread.

    The smallest gap will not do: averaging in a historian leaves a few values between the gauge's levels.
    """
    steps = np.zeros(values.shape[1])
    for j, column in enumerate(values.T):
        column = column[np.isfinite(column)]
        levels, counts = np.unique(column, return_counts=True)
        if len(levels) < 2 or len(levels) == len(column):
            continue
        low, middle, high = np.quantile(column, [0.25, 0.5, 0.75], method="nearest")
        commonest = counts[(levels >= low) & (levels <= high)].max()
        if max(
            commonest, np.sum((column[1:] == column[:-1]) & (column[1:] >= low) & (column[1:] <= high))
        ) < max(0.15 * len(column), 3):
            continue
        gaps, below = np.diff(levels), np.cumsum(counts)[:-1] / len(column)
        # Neither a lone wild value nor an error code, such as 99999, must pass for a level.
        inner = np.minimum(below, 1 - below) * len(column) > max(0.02 * len(column), 2)
        inner &= gaps <= max(10 * abs(middle), 1000 * gaps.min())
        order = np.argsort(gaps)
        spread = np.cumsum((gaps * below * (1 - below) * inner)[order])
        steps[j] = gaps[order][np.searchsorted(spread, spread[-1] / 2)]
    return steps


def frozen_after(means: Array) -> Array:
    """For each column of (time, columns): how many values in a row must repeat before it counts as frozen."""
    found = np.full(means.shape[1], NEVER)
    for j, column in enumerate(means.T):
        column = column[np.isfinite(column)]
        if len(column) > 1 and column.min() < column.max():
            repeats = column[1:] == column[:-1]
            chance = max(repeats.mean(), np.unique(column, return_counts=True)[1].max() / (len(column) + 1))
            longest = run_lengths(repeats[:, None]).max()
            # Where nothing repeats, the share of the commonest value only tells how short the baseline is.
            by_chance = _LOG_CHANCE / np.log(chance if repeats.any() or chance > 2 / len(column) else 0.04)
            found[j] = max(FEWEST_REPEATS, _LONGER * longest, np.ceil(by_chance))
    return found


def missing_after(means: Array) -> Array:
    """For each column: how many blanks in a row make it missing. One outage in the
    baseline excuses no other."""
    found = np.full(means.shape[1], FEWEST_BLANKS)
    for j in np.flatnonzero(np.isnan(means).any(axis=0)):
        gaps = np.diff(np.flatnonzero(np.isfinite(means[:, j]))) - 1
        if len(gaps := np.sort(gaps[gaps > 0])) >= 3:
            typical = gaps[:-1].mean()
            by_chance = _LOG_CHANCE / np.log(1 - 1 / typical) if typical > 1 and np.ptp(gaps) > typical else 0
            found[j] = max(FEWEST_BLANKS, _LONGER * gaps[len(gaps) // 2], np.ceil(by_chance))
    return found


def frozen_runs(means: Array) -> list[tuple[int, int]]:
    """Where one column of a history with no baseline was frozen, judged by its ordinary repeats."""
    if np.count_nonzero(means[1:] == means[:-1]) < FEWEST_REPEATS and not np.isnan(means).any():
        return []
    rows = np.flatnonzero(np.isfinite(means))
    repeats = np.append(False, means[rows[1:]] == means[rows[:-1]])
    if not (runs := runs_of(repeats, FEWEST_REPEATS)):
        return []
    ordinary, usual = (
        np.ones(len(rows), dtype=bool),
        np.quantile(np.diff(np.flatnonzero(~repeats), append=len(rows)), 0.9),
    )
    if len(runs) >= _HABIT:
        usual = max(usual, np.median(np.diff(runs)))
    for start, stop in runs:
        ordinary[start:stop] = stop - start < _LONGER * usual
    least = frozen_after(means[rows[ordinary], None])[0]
    return [(int(rows[start]), int(rows[stop - 1]) + 1) for start, stop in runs if stop - start >= least]


def missing_runs(means: Array, recorded: Array) -> list[tuple[int, int]]:
    """Where it was missing, among the rows that were `recorded`."""
    if not np.isnan(means).any():
        return []
    rows = np.flatnonzero(recorded)
    runs = runs_of(np.isnan(means[rows]), missing_after(means[rows, None])[0])
    return [(int(rows[start]), int(rows[stop - 1]) + 1) for start, stop in runs]
