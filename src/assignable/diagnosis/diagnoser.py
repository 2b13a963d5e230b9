"""The Diagnoser: the one thing that is saved, registered and served."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from assignable.arrays import Array, State
from assignable.classifiers.base import Classifier
from assignable.classifiers.likelihood import LikelihoodClassifier, LikelihoodSettings
from assignable.classifiers.likelihood_evidence import Lens
from assignable.diagnosis.causes import Cause, read_causes
from assignable.diagnosis.classification import classify_windows
from assignable.diagnosis.episodes import count_incidents
from assignable.diagnosis.investigation import Outcome
from assignable.diagnosis.memory import Memory
from assignable.diagnosis.result import Result
from assignable.diagnosis.stream import Stream
from assignable.diagnosis.ties import tie_departures
from assignable.errors import InputError
from assignable.evaluation.calibration import Calibration, calibrate, check_arl0
from assignable.monitors.bank import Bank
from assignable.monitors.base import SelectableMonitor
from assignable.monitors.registry import monitor_class
from assignable.process.health import BaselineHealth
from assignable.process.model import Process
from assignable.process.tails import cautious_tails
from assignable.simulation.patterns import chosen_patterns
from assignable.simulation.scenario import Scenario
from assignable.tables.read import read_like
from assignable.tables.subgroups import across_columns
from assignable.tables.table import ONE_TO_A_ROW, Layout, Table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Diagnoser:
    """A process, a monitor with its limit and the evidence for it, and a classifier.

    Make one with `assignable.fit`, `assignable.load` or `for_process`. It never changes, so threads can
    share it.
    """

    process: Process
    monitor_name: str
    monitor: SelectableMonitor
    calibration: Calibration
    patterns: tuple[str, ...]
    layout: Layout
    causes: tuple[Cause, ...] = ()
    trained: Classifier | None = None

    @classmethod
    def for_process(
        cls,
        process: Process,
        arl0: float = 370,
        patterns: Iterable[str] | None = None,
        *,
        layout: Layout | None = None,
        causes: Any = None,
        monitor: str = "bank",
        seed: int = 0,
    ) -> Diagnoser:
        """Build the monitor and calibrate its limit for a given or estimated process."""
        check_arl0(arl0)
        faults, table = chosen_patterns(patterns), read_causes(causes)
        watcher = monitor_class(monitor).build(process, faults, seed)
        calibration = calibrate(
            Bank.for_calibration(process, faults) if isinstance(watcher, Bank) else watcher,
            Scenario(process, uncertain=True),
            int(arl0) if arl0 == int(arl0) else float(arl0),
            runs=int(np.clip(8000 / (len(process.names) * process.subgroup), 60, 1500)),
            span=2.0,
            seed=seed,
            margin=_margin(process),
            count_incidents=count_incidents,
        )
        columns = (*process.names, *(tie.name for tie in process.ties))
        layout = layout or Layout(columns, subgroup=process.subgroup if process.subgroup > 1 else None)
        return cls(process, monitor, watcher, calibration, faults, layout, table)

    def with_classifier(self, classifier: Classifier) -> Diagnoser:
        return replace(self, trained=classifier)

    def diagnose(self, data: Any, baseline_rows: int = 0) -> Result:
        """Diagnose a new stretch of the process. Its first `baseline_rows` rows cannot alarm."""
        table = self.read(data)
        if not 0 <= baseline_rows < max(len(table), 1):
            raise InputError(
                f"{table.source} has {len(table)} rows, so none is left after {baseline_rows} of baseline."
            )
        values = self.arrange(table.values)
        if np.isnan(values[-1:]).all() and np.isnan(values[baseline_rows:]).all():
            raise InputError(f"{table.source} has no measurements to diagnose: every value is blank.")
        stream = Stream(self, Memory.empty(self, baseline_rows))
        scores, sightings = stream.advance(values[baseline_rows:], table, baseline_rows)
        if baseline_rows:
            scores = np.concatenate([self.score(values[:baseline_rows], None)[0], scores])
        incidents = [sighting.incident for sighting in sightings]
        return Result(self, table, scores, lambda: incidents, baseline_rows=baseline_rows)

    def stream(self, state: Any = None) -> Stream:
        """Start a stream, or go on from the `state()` of one of this model's."""
        return Stream(self) if state is None else Stream.resume(self, state)

    def take_over(self, state: Any) -> Stream:
        """Go on from the state of any model, as after a promotion."""
        return Stream.resume(self, state, take_over=True)

    def classify(self, windows: Any) -> pd.DataFrame:
        """The pattern, variable and confidence of each window of (n, time, variables), in data units."""
        from assignable.diagnosis.frames import classification_frame

        return classification_frame(classify_windows(self, windows))

    def save(self, path: str | Path) -> None:
        from assignable.diagnosis.saved import save

        save(self, path)

    def describe(self) -> dict[str, Any]:
        """The model's settings and evidence, as plain JSON."""
        from assignable.classifiers.registry import classifier_name

        health = self.process.health
        return {
            "fingerprint": self.fingerprint,
            "variables": list(self.process.names),
            "columns": list(self.layout.columns),
            "subgroup": self.process.subgroup,
            "baseline_rows": health.rows,
            "sigma_estimator": health.estimator,
            "dependence": health.dependence,
            "patterns": list(self.patterns),
            "monitor": self.monitor_name,
            "classifier": classifier_name(self.classifier),
            "classes": list(self.classifier.classes),
            "window": self.classifier.window,
            "arl0": self.arl0,
            "limit": self.limit,
            "calibration": asdict(self.calibration),
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return f"Diagnoser(variables={list(self.process.names)}, arl0={self.arl0}, limit={self.limit:.3g})"

    @property
    def limit(self) -> float:
        return self.calibration.limit

    @property
    def arl0(self) -> float:
        return self.calibration.arl0

    @property
    def health(self) -> BaselineHealth | None:
        """None for a process that was given rather than estimated."""
        return self.process.health if self.process.health.rows else None

    @property
    def classifier(self) -> Classifier:
        return self.trained or self.likelihood

    @cached_property
    def likelihood(self) -> LikelihoodClassifier:
        """Finds onsets, variables and sizes, whichever classifier names the pattern."""
        return LikelihoodClassifier(self.process, LikelihoodSettings(self.patterns))

    @cached_property
    def lens(self) -> Lens:
        """The likelihood for incidents, which allows for the error in the baseline's mean."""
        # In a restless plant the level is never well known, however long the baseline was.
        rows = 8 if self.process.restlessness > 0.99 else self.process.rows
        return replace(self.likelihood.lens, baseline_rows=rows if rows < 300 else 0)

    @cached_property
    def outcomes(self) -> dict[bytes, Outcome]:
        """Recent investigations of lasting incidents, which every further row would otherwise repeat."""
        return {}

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return tuple(self.process.health.notes())

    @cached_property
    def fingerprint(self) -> str:
        """A hash of what `save` writes."""
        from assignable.diagnosis.saved import contents, fingerprint

        return fingerprint(contents(self))

    @cached_property
    def read_names(self) -> tuple[str, ...]:
        """The variables of a table that was read for this model."""
        columns = self.layout.columns
        return tuple(across_columns(columns)[0]) if self.layout.subgroup == ONE_TO_A_ROW else columns

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The variables, then the tied columns."""
        return (*self.process.names, *(tie.name for tie in self.process.ties))

    @cached_property
    def blank_state(self) -> State:
        """A state of the monitor, to check the shape of others against."""
        return self.monitor.score(np.tile(self.process.mean, (1, 1, self.process.subgroup, 1)), None)[1]

    def read(self, data: Any) -> Table:
        return read_like(data, self.layout)

    def arrange(self, values: Array) -> Array:
        """From the order of `read_names` to that of `columns`."""
        if self.read_names == self.columns:
            return values
        return values[..., [self.read_names.index(name) for name in self.columns]]

    def score(self, values: Array, state: State | None) -> tuple[Array, State]:
        """Scores of arranged rows. A tied column that moves is above the limit, whatever the monitor says."""
        scores, state = self.monitor.score(values[None, ..., : len(self.process.names)], state)
        if self.process.ties:
            moved = tie_departures(self.process, values).any(axis=1)
            return np.where(moved, np.maximum(scores[0], self.limit + abs(self.limit) + 20), scores[0]), state
        return scores[0], state


def _margin(process: Process) -> float:
    """Aim above the asked ARL0 by what simulation cannot know: chiefly tails beyond the baseline's own."""
    if not process.rows:
        return 1.04
    heavy = process.health.outlier_prone or np.median(cautious_tails(process.residuals)[0]) <= 6
    many = np.log(len(process.names))
    return (
        1.04
        + min(70 / process.rows, 0.3 + 0.2 * many)
        + heavy * min((40 + 100 * many) / process.rows, 0.2 + 0.08 * many)
    )
