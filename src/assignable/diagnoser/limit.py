"""The alarm limit of a monitor for a user's process."""

import numpy as np

from assignable.arrays import Array
from assignable.constants import HYSTERESIS, PATIENCE
from assignable.faults.scenario import Scenario
from assignable.monitors.bank.monitor import Bank
from assignable.monitors.base import Monitor
from assignable.monitors.calibration import Calibration, calibrate
from assignable.process.model import Process

_FEWEST_RUNS, _MOST_RUNS, _FULL_SHARES = 60, 1200, 4


def find_limit(monitor: Monitor, process: Process, arl0: float, seed: int, peers: int = 1) -> Calibration:
    """Many `peers`, the groups of one model, share the runs of a few: their errors cancel in one verdict."""
    runs = min(5000 / (len(process.names) * process.subgroup), _MOST_RUNS) * min(_FULL_SHARES / peers, 1)
    return calibrate(
        monitor,
        Scenario(process, uncertain=True),
        int(arl0) if arl0 == int(arl0) else float(arl0),
        runs=int(max(runs, _FEWEST_RUNS)),
        span=2.0,
        seed=seed,
        margin=_margin(process),
        count_incidents=lambda scores, limit: int(incidents_by_run(monitor, scores, limit).sum()),
    )


def incidents_by_run(monitor: Monitor, scores: Array, limit: float) -> Array:
    """In scores (runs, time). An alarm begins a new incident if the score has been quiet since the last."""
    gap = PATIENCE // 4
    run, row = np.nonzero(scores > (max(limit - HYSTERESIS, 0) if isinstance(monitor, Bank) else limit))
    spells = np.cumsum(np.diff(run * (scores.shape[1] + PATIENCE) + row, prepend=-np.inf) > gap)
    alarmed = scores[run, row] > limit
    return np.bincount(run[alarmed][np.unique(spells[alarmed], return_index=True)[1]], minlength=len(scores))


def _margin(process: Process) -> float:
    """Aim above the asked ARL0 by what simulation cannot know: chiefly tails beyond the baseline's own."""
    return 1.04 + (min(60 / process.rows, 0.9) if process.rows else 0)
