"""Set a monitor's limit for a paper's task and measure its run lengths."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from assignable.arrays import Array
from assignable.faults.scenario import Disturbance, Scenario, simulate
from assignable.monitors.base import Monitor
from assignable.monitors.calibration import calibrate
from assignable.monitors.run_length import RunLengths, first_alarms, run_lengths
from assignable.monitors.schemes.sources import source_label
from assignable.papers.base import Cell, Measure
from assignable.process.model import Process

# In-control rows before a shift in the steady state: more than any window here, and long for an EWMA.
WARM_UP = 50

# Limits are set on seeds (repeat, 0) and (repeat, 1); nothing else is.
VALIDATION, TEST = 2, 3
_LONGEST_WAIT = 30
_SURENESSES = np.arange(500, 971) / 1000


@dataclass(frozen=True, eq=False)
class Alarms:
    """Shifted runs that stayed quiet in the warm-up, with their shifts and the index of each first alarm."""

    streams: Array
    shifts: Array
    rows: Array

    @property
    def delays(self) -> Array:
        return self.rows + 1.0 - WARM_UP

    @cached_property
    def sources(self) -> Array:
        return np.array([source_label(shift) for shift in self.shifts])

    def windows(self, rows: int, later: int = 0, runs: Array | None = None) -> Array:
        """The `rows` rows that end `later` rows after the alarm, or with the stream if that is sooner."""
        runs = np.arange(len(self.rows)) if runs is None else runs
        ends = np.minimum(self.rows[runs] + later, self.streams.shape[1] - 1)
        return self.streams[runs[:, None], ends[:, None] + np.arange(1 - rows, 1)]


@dataclass(frozen=True, eq=False)
class Verdicts:
    """For each run and each row from its alarm on: whether the right source was named, and how surely."""

    right: Array
    sure: Array

    @classmethod
    def after(
        cls,
        alarms: Alarms,
        name: Callable[[Array], tuple[Array, Array]],
        rows: int,
        until: float = _SURENESSES[-1],
    ) -> Verdicts:
        """`name` gives the sources of windows of `rows` rows, and their probabilities.

        A run is followed until its verdict is as sure as `until`.
        """
        shape = (len(alarms.rows), _LONGEST_WAIT + 1)
        right, sure, runs = np.zeros(shape, dtype=bool), np.ones(shape), np.arange(shape[0])
        for later in range(shape[1]):
            sources, sure[runs, later] = name(alarms.windows(rows, later, runs))
            right[runs, later] = sources == alarms.sources[runs]
            if not len(runs := runs[sure[runs, later] < until]):
                break
        sure[:, -1] = 1
        return cls(right, sure)

    def when(self, sureness: float) -> tuple[Array, Array]:
        """Whether each run's first verdict that is this sure was right, and the rows waited for it."""
        waits = (self.sure >= sureness).argmax(axis=1)
        return self.right[np.arange(len(waits)), waits], waits

    def sureness_for(self, accuracy: float) -> float:
        """The lowest sureness that beats `accuracy` by two standard errors; failing that, the highest."""
        wanted = accuracy + 2 * np.sqrt(accuracy * (1 - accuracy) / len(self.right))
        lowest = bisect_left(
            _SURENESSES, wanted, hi=len(_SURENESSES) - 1, key=lambda level: self.when(level)[0].mean()
        )
        return float(_SURENESSES[lowest])


@dataclass(frozen=True, eq=False)
class Scheme:
    """A monitor with its limit. Schemes of one process and repeat are measured on the same runs."""

    monitor: Monitor
    limit: float
    process: Process
    repeat: int

    @classmethod
    def calibrated(cls, monitor: Monitor, process: Process, arl0: float, runs: int, repeat: int) -> Scheme:
        """A limit that aims three standard errors above `arl0`, so that the scheme has at least that."""
        found = calibrate(monitor, Scenario(process), arl0, runs, 3.0, repeat, margin=1 + 3 / runs**0.5)
        return cls(monitor, found.limit, process, repeat)

    def run_lengths(self, shift: ArrayLike, runs: int, horizon: int = 1500, warm_up: int = 0) -> RunLengths:
        scenario = Scenario(
            self.process,
            (Disturbance("shift", np.broadcast_to(shift, len(self.process.names)), warm_up + 1),),
        )
        return run_lengths(self.monitor, self.limit, scenario, runs, horizon, (self.repeat, TEST), warm_up)

    def alarms(self, shifts: Array, rows: int, part: int = TEST) -> Alarms:
        """One run of `rows` shifted rows for each row of `shifts`. Without an alarm, the last row counts."""
        scenario = Scenario(self.process, (Disturbance("shift", shifts, WARM_UP + 1),))
        streams = simulate(scenario, len(shifts), WARM_UP + rows, (self.repeat, part))
        lengths = first_alarms(self.monitor.score(streams)[0], self.limit).lengths
        kept = lengths > WARM_UP
        return Alarms(streams[kept], shifts[kept], lengths[kept] - 1)


def arl_measure(cell: Cell, lengths: RunLengths) -> Measure:
    return Measure(cell, lengths.mean, lengths.standard_error)
