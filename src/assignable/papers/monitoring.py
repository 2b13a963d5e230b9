"""Set a monitor's limit for a paper's task and measure its run lengths."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from assignable.arrays import Array
from assignable.evaluation.calibration import calibrate
from assignable.evaluation.run_length import RunLengths, first_alarms, run_lengths
from assignable.monitors.base import Monitor
from assignable.papers.base import Cell, Measure
from assignable.process.model import Process
from assignable.simulation.scenario import Disturbance, Scenario, simulate

# In-control rows before a shift in the steady state: more than any window here, and long for an EWMA.
WARM_UP = 50

# Limits are set on seeds (repeat, 0) and (repeat, 1); nothing else is.
VALIDATION, TEST = 2, 3


@dataclass(frozen=True, eq=False)
class Alarms:
    """Shifted runs that stayed quiet in the warm-up, with each one's shift and the index of its first alarm."""

    streams: Array
    shifts: Array
    rows: Array

    @property
    def delays(self) -> Array:
        return self.rows + 1 - WARM_UP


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
        """One run of `rows` shifted rows for each row of `shifts`. A run with no alarm counts its last row."""
        scenario = Scenario(self.process, (Disturbance("shift", shifts, WARM_UP + 1),))
        streams = simulate(scenario, len(shifts), WARM_UP + rows, (self.repeat, part))
        lengths = first_alarms(self.monitor.score(streams)[0], self.limit).lengths
        kept = lengths > WARM_UP
        return Alarms(streams[kept], shifts[kept], lengths[kept] - 1)


def arl_measure(cell: Cell, lengths: RunLengths) -> Measure:
    return Measure(cell, lengths.mean, lengths.standard_error)
