"""The one simulator: a process plus disturbances."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from assignable.arrays import Array
from assignable.faults.noise import Noise
from assignable.faults.patterns import departure, pattern_named
from assignable.process.model import Process

Seed = int | np.random.Generator | np.random.SeedSequence | tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Disturbance:
    """One fault. Each of onset, period, phase, other and end is one number, or one per run.

    Attributes:
        size: shape (variables,) or (runs, variables), signed, in standard deviations of a single measurement.
            Per row for a trend; the new standard deviation for `variance`; 0 leaves a variable alone.
        onset, end: the first and last disturbed rows, counted from 1.
        other: a mixture's second level as a multiple of its first: 0 or -1.
    """

    pattern: str
    size: ArrayLike
    onset: ArrayLike = 1
    period: ArrayLike = 8.0
    phase: ArrayLike = 0.0
    other: ArrayLike = 0.0
    end: ArrayLike = np.inf

    def apply(self, noise: Array, first_row: int, rng: np.random.Generator) -> None:
        """Disturb standardised noise (runs, time, subgroup, variables) in place."""
        runs, length, _, p = noise.shape
        onset, period, phase, other, end = (
            np.reshape(value, (-1, 1))
            for value in (self.onset, self.period, self.phase, self.other, self.end)
        )
        rows = first_row + np.arange(length)
        shape = departure(self.pattern, rows - onset + 1, period, phase) * (rows <= end)
        size = np.reshape(self.size, (-1, 1, 1, p))
        kind = pattern_named(self.pattern).kind
        if kind == "switch":
            shape = shape * np.where(rng.random((runs, length)) < 0.5, 1.0, other)
        if kind == "scale":
            noise *= 1 + shape[:, :, None, None] * np.where(size == 0, 0, np.abs(size) - 1)
        elif kind in ("stuck", "blank"):
            struck = (shape[:, :, None, None] * size) != 0
            np.copyto(noise, size if kind == "stuck" else np.nan, where=struck)
        else:
            noise += shape[:, :, None, None] * size


@dataclass(frozen=True, eq=False)
class Scenario:
    """`uncertain` gives each run its own error in the process's estimates, as calibration needs."""

    process: Process
    disturbances: tuple[Disturbance, ...] = ()
    uncertain: bool = False


class Simulation:
    """Runs of a scenario without end: each `draw` gives their next rows, in data units."""

    def __init__(self, scenario: Scenario, runs: int, seed: Seed = 0) -> None:
        self.scenario = scenario
        self.rng = np.random.default_rng(seed)
        self.noise = Noise(scenario.process, runs, self.rng, scenario.uncertain)
        self.rows = 0

    def draw(self, rows: int) -> Array:
        values = np.ascontiguousarray(self.noise.draw(rows))
        for disturbance in sorted(
            self.scenario.disturbances, key=lambda d: pattern_named(d.pattern).kind != "scale"
        ):
            disturbance.apply(values, self.rows + 1, self.rng)
        self.rows += rows
        values *= self.scenario.process.sigma
        values += self.scenario.process.mean
        return values


def simulate(scenario: Scenario, runs: int, rows: int, seed: Seed = 0) -> Array:
    """Measurements of shape (runs, rows, subgroup, variables).

    >>> shift = Disturbance("shift", size=[2, 0], onset=11)
    >>> simulate(Scenario(Process.given([0, 0], np.eye(2)), (shift,)), runs=5, rows=32).shape
    (5, 32, 1, 2)
    """
    return Simulation(scenario, runs, seed).draw(rows)
