"""What users get from a diagnoser, measured on streams that champion and challenger both see."""

from dataclasses import dataclass, replace

import numpy as np

from assignable.arrays import Array
from assignable.diagnoser.groups.model import GroupedDiagnoser
from assignable.diagnoser.limit import find_limit, incidents_by_run
from assignable.diagnoser.model import Diagnoser
from assignable.faults.patterns import PATTERNS
from assignable.faults.scenario import Disturbance, Scenario, simulate
from assignable.monitors.run_length import first_alarms
from assignable.process.expectation.model import Expectation
from assignable.process.model import Process
from assignable.tables.table import Layout, Table

LEAD, FAULT_ROWS = 32, 48
_FAULTS, _QUIET_RUNS, _QUIET_ROWS, _MOST_VALUES = 168, 200, 500, 2_000_000
# A simulation on which a model alarms this much too often has not kept the process's tight relations.
_UNFAITHFUL = 1.5


@dataclass(frozen=True, eq=False)
class Background:
    """The process in control: simulated or, where simulation is untrue to it, as in these baseline rows."""

    process: Process
    rows: Array | None = None

    @classmethod
    def of(cls, diagnoser: Diagnoser, baseline: Table, seed: int) -> Background:
        if isinstance(diagnoser, GroupedDiagnoser):
            return cls.of(diagnoser.groups[diagnoser.largest], baseline.of_group(diagnoser.largest), seed)
        simulated = cls(process := diagnoser.process)
        scores = diagnoser.monitor.score(simulated.draw(100, 100, np.random.default_rng(seed)))[0]
        found = first_alarms(scores, diagnoser.limit)
        if found.alarmed.sum() < 10 or found.mean * _UNFAITHFUL > diagnoser.arl0:
            return simulated
        if len(baseline) < LEAD + FAULT_ROWS:
            return simulated
        values = process.expectation.adjust(
            diagnoser.columns.arrange(baseline.values), baseline.stamps
        ).values
        return cls(process, values[..., : len(process.names)])

    def draw(self, runs: int, rows: int, rng: np.random.Generator) -> Array:
        if self.rows is None:
            return simulate(Scenario(self.process), runs, rows, rng)
        rows = min(rows, len(self.rows))
        blanks = np.convolve(np.isnan(self.rows).all(axis=(1, 2)), np.ones(rows), "valid")
        starts = rng.choice(np.flatnonzero(blanks <= np.median(blanks)), runs)
        return self.rows[starts[:, None] + np.arange(rows)]

    def quiet(self, rng: np.random.Generator) -> Array:
        """Streams to count false alarms in. No baseline row is in two, or one alarm would count as many."""
        values = len(self.process.names) * self.process.subgroup
        if self.rows is None:
            runs = int(np.clip(_MOST_VALUES // (_QUIET_ROWS * values), 20, _QUIET_RUNS))
            return self.draw(runs, _QUIET_ROWS, rng)
        rows = self.rows[-max(_MOST_VALUES // values, 20 * _QUIET_ROWS) :]
        length = int(np.clip(len(rows) // 20, 40, _QUIET_ROWS))
        return rows[len(rows) % length :].reshape(-1, length, *rows.shape[1:])

    def disturbed(self, disturbance: Disturbance, runs: int, rows: int, rng: np.random.Generator) -> Array:
        values = self.process.standardise(self.draw(runs, rows, rng))
        disturbance.apply(values, 1, rng)
        return values * self.process.sigma + self.process.mean


@dataclass(frozen=True, eq=False)
class Outcome:
    """One value for each stream.

    Attributes:
        false_alarms: in 1,000 rows in control.
        delay: the rows from a fault's onset to its alarm; FAULT_ROWS if there was none.
        right_variable, right_pattern: whether the gravest incident names it. A weak one counts as none.
    """

    false_alarms: Array
    delay: Array
    right_variable: Array
    right_pattern: Array


@dataclass(frozen=True, eq=False)
class Trial:
    """Streams in control, and streams with a fault of `patterns` in the variable `struck`."""

    names: tuple[str, ...]
    quiet: Array
    faulty: Array
    patterns: list[str]
    struck: Array

    @classmethod
    def draw(cls, background: Background, patterns: tuple[str, ...], seed: int) -> Trial:
        process, rng, each = background.process, np.random.default_rng(seed), _FAULTS // len(patterns)
        p = len(process.names)
        struck = rng.permutation(max(p, each * len(patterns)))[: each * len(patterns)] % p
        faulty = []
        for name, variables in zip(patterns, struck.reshape(-1, each), strict=True):
            sizes = rng.uniform(*PATTERNS[name].sizes, each) * rng.choice([-1, 1], each)
            fault = Disturbance(
                name, sizes[:, None] * np.eye(p)[variables], LEAD + 1, rng.uniform(4, 20, each)
            )
            faulty.append(background.disturbed(fault, each, LEAD + FAULT_ROWS, rng))
        quiet = background.quiet(rng)
        return cls(process.names, quiet, np.concatenate(faulty), np.repeat(patterns, each).tolist(), struck)

    def run(self, diagnoser: Diagnoser) -> Outcome:
        bare = _on_adjusted_values(diagnoser)
        results = [bare.diagnose(Table(stream, self.names, bare.layout)) for stream in self.faulty]
        gravest = [result.leading[0] if result.leading else None for result in results]
        return Outcome(
            self._false_alarms(diagnoser, diagnoser.monitor.score(self.quiet)[0], bare.limit),
            first_alarms(np.array([result.score[LEAD:] for result in results]), bare.limit).lengths,
            np.array([one and one.variables[0].name for one in gravest]) == np.array(self.names)[self.struck],
            np.array([one and one.pattern for one in gravest]) == self.patterns,
        )

    def fair_rival(self, champion: Diagnoser, arl0: float, allowed: float) -> Diagnoser:
        """The champion at this ARL0, held to `allowed` false alarms in 1,000 rows.

        Otherwise a champion would win on delay by alarming more than is now asked.
        """
        calibration = champion.calibration
        if arl0 != champion.arl0:
            calibration = find_limit(champion.monitor, champion.process, arl0, 0)
        scores, limit = champion.monitor.score(self.quiet)[0], calibration.limit
        limits = np.quantile(np.append(scores[scores > limit], limit), 1 - np.linspace(1, 0, 100) ** 3)
        # A low limit may also give few alarms, by giving long ones.
        often = [
            k for k, each in enumerate(limits) if self._false_alarms(champion, scores, each).mean() > allowed
        ]
        limit = float(limits[max(often, default=-1) + 1])
        return replace(champion, calibration=replace(calibration, limit=limit))

    @staticmethod
    def _false_alarms(diagnoser: Diagnoser, scores: Array, limit: float) -> Array:
        return 1000 * incidents_by_run(diagnoser.monitor, scores, limit) / scores.shape[1]


def _on_adjusted_values(diagnoser: Diagnoser) -> Diagnoser:
    """Streams hold the variables alone, with cycles and context already taken out."""
    process, p = diagnoser.process, len(diagnoser.process.names)
    gauges = {name: getattr(process, name)[:p] for name in ("frozen_after", "missing_after")}
    return replace(
        diagnoser,
        process=replace(process, ties=(), expectation=Expectation(), **gauges),
        layout=Layout.plain(process.names, process.subgroup),
    )
