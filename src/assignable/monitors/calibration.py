"""The limit that gives a wanted in-control average run length (ARL0)."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.faults.scenario import Scenario
from assignable.monitors.base import Monitor
from assignable.monitors.run_length import first_alarms, score_chunks

ARL0_RANGE = (10, 100_000)
_MOST_ROWS = 20_000_000
_MOST_CONFIRMATIONS = 8


@dataclass(frozen=True)
class Calibration:
    """A limit and its evidence: `measured` is the ARL0 that `runs` fresh runs gave at that limit."""

    limit: float
    arl0: float
    measured: float
    standard_error: float
    runs: int


def check_arl0(arl0: float) -> None:
    low, high = ARL0_RANGE
    if not (isinstance(arl0, Real) and low <= arl0 <= high):
        raise InputError(f"arl0 must be a number between {low} and {high:,}, not {arl0!r}.")


def calibrate(
    monitor: Monitor,
    scenario: Scenario,
    arl0: float,
    runs: int = 2000,
    span: float = 4.0,
    seed: int = 0,
    margin: float = 1.0,
    count_incidents: Callable[[Array, float], int] | None = None,
) -> Calibration:
    """Find the lowest limit whose simulated zero-state ARL0 reaches `margin * arl0`, and confirm it.

    Runs last `span * arl0` rows; the relative error is about 1 / sqrt(runs). With `count_incidents`, which
    counts the incidents in scores (runs, time) at a limit, rows per incident must reach the target too:
    a process that alarms early tends to alarm often, which first alarms alone do not show.

    If fresh runs fall short of `arl0`, the limit is raised to hold on them as well, and is confirmed again.
    """
    check_arl0(arl0)
    horizon = int(span * arl0)
    runs = max(min(runs, _MOST_ROWS // horizon), 50)

    def scores(count: int, stage: int) -> Array:
        return np.hstack(list(score_chunks(monitor, scenario, count, horizon, (seed, stage))))

    limit = _limit(scores(runs, 0), margin * arl0, count_incidents)
    for stage in range(1, _MOST_CONFIRMATIONS + 1):
        fresh = scores(runs // 2, stage)
        found = first_alarms(fresh, limit)
        if found.mean + found.standard_error >= arl0 or stage == _MOST_CONFIRMATIONS:
            break
        limit = max(limit, _limit(fresh, arl0, count_incidents))
    return Calibration(limit, arl0, found.mean, found.standard_error, runs // 2)


def _limit(scores: Array, target: float, count_incidents: Callable[[Array, float], int] | None) -> float:
    peaks = np.fmax.accumulate(scores, axis=1)
    records = np.unique(peaks[:, 1:][peaks[:, 1:] > peaks[:, :-1]])
    limits = np.union1d(records, peaks[:, 0])
    limits = limits[np.isfinite(limits)]
    index = _lowest(limits, 0, lambda limit: first_alarms(peaks, limit).mean >= target)
    if count_incidents is not None:
        index = _lowest(limits, index, lambda limit: count_incidents(scores, limit) * target <= scores.size)
    return float(limits[index])


def _lowest(limits: Array, low: int, enough: Callable[[float], bool]) -> int:
    """The index of the lowest of the sorted limits, from `low` on, that is enough."""
    if enough(limits[low]):
        return low
    high = len(limits) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(limits[middle]) else (middle, high)
    return high
