"""Run lengths of any monitor, by simulation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from assignable.arrays import Array
from assignable.faults.scenario import Scenario, Seed, Simulation
from assignable.monitors.bank.monitor import Bank
from assignable.monitors.bank.rehearsal import rehearse
from assignable.monitors.base import Monitor

_VALUES_PER_CHUNK = 400_000


@dataclass(frozen=True, eq=False)
class RunLengths:
    """Rows from the onset up to and including the first alarm; the horizon for runs that never alarmed."""

    lengths: Array
    alarmed: Array

    @property
    def mean(self) -> float:
        """Rows per alarm: the plain mean if every run alarmed, else with a geometric tail for the rest."""
        return float(self.lengths.sum() / max(self.alarmed.sum(), 1))

    @property
    def standard_error(self) -> float:
        spread = np.sqrt(np.sum((self.lengths - self.mean * self.alarmed) ** 2))
        return float(spread / max(self.alarmed.sum(), 1))


def first_alarms(scores: Array, limit: float) -> RunLengths:
    """Run lengths in scores of shape (runs, time)."""
    above = scores > limit
    alarmed: Array = np.asarray(above.any(axis=1))
    return RunLengths(np.where(alarmed, above.argmax(axis=1) + 1, scores.shape[1]), alarmed)


def score_chunks(
    monitor: Monitor, scenario: Scenario, runs: int, rows: int, seed: Seed = 0
) -> Iterator[Array]:
    """Scores (runs, some rows) of simulated streams, in pieces that keep memory small."""
    if (
        scenario.uncertain
        and not scenario.disturbances
        and isinstance(monitor, Bank)
        and monitor.process.rows
    ):
        yield from rehearse(monitor, runs, rows, seed)
        return
    simulation, state = Simulation(scenario, runs, seed), None
    step = max(_VALUES_PER_CHUNK // (runs * scenario.process.subgroup * len(scenario.process.names)), 16)
    for start in range(0, rows, step):
        scores, state = monitor.score(simulation.draw(min(step, rows - start)), state)
        yield scores


def run_lengths(
    monitor: Monitor,
    limit: float,
    scenario: Scenario,
    runs: int = 2000,
    horizon: int = 2000,
    seed: Seed = 0,
    warm_up: int = 0,
) -> RunLengths:
    """Simulate until every run has had a score above `limit`, or for `horizon` rows.

    Zero state by default. For the steady state give `warm_up` in-control rows and disturbances with onset
    `warm_up + 1`: runs that alarm during the warm-up are dropped.
    """
    lengths, alarmed, done = np.zeros(runs, dtype=int), np.zeros(runs, dtype=bool), 0
    for scores in score_chunks(monitor, scenario, runs, warm_up + horizon, seed):
        chunk = first_alarms(scores, limit)
        lengths = np.where(alarmed, lengths, done + chunk.lengths)
        alarmed |= chunk.alarmed
        done += scores.shape[1]
        if alarmed.all():
            break
    counted = lengths > warm_up
    return RunLengths(lengths[counted] - warm_up, alarmed[counted])
