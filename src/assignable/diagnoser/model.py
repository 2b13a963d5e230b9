"""The Diagnoser: the one thing that is saved, registered and served."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from assignable.classifiers.base import Classifier
from assignable.classifiers.likelihood import LikelihoodClassifier, LikelihoodSettings
from assignable.classifiers.registry import classifier_name
from assignable.diagnoser import saved
from assignable.diagnoser.classification import classify_windows
from assignable.diagnoser.columns import Columns
from assignable.diagnoser.limit import find_limit
from assignable.diagnoser.monitors import monitor_class
from assignable.diagnoser.result import ModelFacts, Result
from assignable.diagnoser.stream import Stream
from assignable.errors import InputError
from assignable.faults.patterns import chosen_patterns
from assignable.incidents.causes import read_causes
from assignable.incidents.description import Describer
from assignable.incidents.evidence import Watch
from assignable.incidents.follower import Follower
from assignable.monitors.bank.monitor import Bank
from assignable.monitors.calibration import check_arl0
from assignable.options import USUAL_ARL0
from assignable.process.groups import Processes
from assignable.process.health import BaselineHealth
from assignable.process.model import Process
from assignable.specifications.sources import given_specs
from assignable.specifications.specs import Specs
from assignable.tables.table import Layout

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Diagnoser(saved.Parts):
    """A process, a monitor with its limit and the evidence for it, and a classifier.

    Make one with `assignable.fit`, `assignable.load` or `for_process`. It never changes, so threads can
    share it.
    """

    peers: int = 1

    @classmethod
    def for_process(
        cls,
        process: Process,
        arl0: float = USUAL_ARL0,
        patterns: Iterable[str] | None = None,
        *,
        layout: Layout | None = None,
        causes: Any = None,
        monitor: str = "bank",
        seed: int = 0,
        peers: int = 1,
    ) -> Diagnoser:
        """Build the monitor and calibrate its limit for a given or estimated process."""
        check_arl0(arl0)
        faults, table = chosen_patterns(patterns), read_causes(causes)
        watcher = monitor_class(monitor).build(process, faults, seed)
        calibration = find_limit(watcher, process, arl0, seed, peers)
        layout = layout or Layout.plain(process.columns, process.subgroup)
        return cls(process, monitor, watcher, calibration, faults, layout, table, peers=peers)

    def with_classifier(self, classifier: Classifier) -> Diagnoser:
        return replace(self, trained=classifier)

    def with_specs(self, spec: Any = None, specs: Any = None) -> Diagnoser:
        """With these specifications, as `fit` takes them, in place of its own for those variables."""
        given = given_specs(spec, specs, self.columns.as_read, self.layout.by)
        return self.specified(given.over(self.specs)) if given.lines else self

    def specified(self, specs: Specs) -> Diagnoser:
        """With these specifications and no others."""
        return replace(self, specs=specs)

    def diagnose(self, data: Any, baseline_rows: int = 0, baseline_each: int = 0) -> Result:
        """Diagnose a new stretch of the process.

        Its first `baseline_rows` rows cannot alarm; nor can the first `baseline_each` of each group.
        """
        table = self.columns.read(data)
        if baseline_each:
            raise InputError("baseline_each needs groups, and this model has none.")
        if not 0 <= baseline_rows < max(len(table), 1):
            raise InputError(
                f"{table.source} has {len(table)} rows, so none is left after {baseline_rows} of baseline."
            )
        values = table.values
        if np.isnan(values[-1:]).all() and np.isnan(values[baseline_rows:]).all():
            raise InputError(f"{table.source} has no measurements to diagnose: every value is blank.")
        return self._stream().judge(table, baseline_rows)

    def stream(self, state: Any = None) -> Stream:
        """Start a stream, or go on from the `state()` of one of this model's."""
        return self._stream() if state is None else self._stream().resume(state)

    def take_over(self, state: Any) -> Stream:
        """Go on from the state of any model, as after a promotion."""
        return self._stream().resume(state, any_model=True)

    def _stream(self) -> Stream:
        return Stream(self._facts, self.columns, self._follower, self.specs)

    def classify(self, windows: Any, group: str | None = None) -> pd.DataFrame:
        """The pattern, variable and confidence of each window of (n, time, variables), in data units."""
        import pandas as pd

        named = self.name_windows(windows, group)
        # As text, a normal window's None would become NaN.
        words = {name: pd.Series(named[name], dtype=object) for name in ("pattern", "variable")}
        return pd.DataFrame(named | words)

    def name_windows(self, windows: Any, group: str | None = None) -> dict[str, list[Any]]:
        """The columns of `classify` as plain lists."""
        if group is not None:
            raise InputError("This model has no groups.")
        return classify_windows(windows, self.columns, self.likelihood, self.classifier)

    def save(self, path: str | Path) -> None:
        saved.write(self, path)

    def describe(self) -> dict[str, Any]:
        """The model's settings and evidence, as plain JSON."""
        return {"fingerprint": self.fingerprint} | self.summary()

    def summary(self) -> dict[str, Any]:
        """The same without the fingerprint, which takes a pass over the whole model."""
        health = self.process.health
        return {
            "variables": list(self.process.names),
            "columns": list(self.layout.columns),
            "context": list(self.process.expectation.context_names),
            "counts": list(self.layout.counts or ()),
            "subgroup": self.process.subgroup,
            "baseline_rows": health.rows,
            "sigma_estimator": health.estimator,
            "dependence": health.dependence,
            "patterns": list(self.patterns),
            "specs": self.specs.to_list(),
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
    def notes(self) -> tuple[str, ...]:
        """What a user should know of the baseline."""
        return self._facts.notes

    @property
    def processes(self) -> Processes:
        return Processes(self.process)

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
        """Finds the variable in a window, whichever classifier names the pattern."""
        return LikelihoodClassifier(self.process, LikelihoodSettings(self.patterns))

    @cached_property
    def _follower(self) -> Follower:
        bank = self.monitor if isinstance(self.monitor, Bank) else Bank.build(self.process, self.patterns)
        watch = Watch(self.process, self.monitor, self.limit, bank, self.arl0, self.peers)
        return Follower(watch, Describer(self.process, self.patterns, self.causes, self.trained))

    @cached_property
    def fingerprint(self) -> str:
        """A hash of what `save` writes."""
        return saved.fingerprint(saved.contents(self))

    @cached_property
    def columns(self) -> Columns:
        return Columns(self.layout, self.process)

    @cached_property
    def _facts(self) -> ModelFacts:
        return ModelFacts(self.process, self.calibration, self.describe, lambda: self.fingerprint)
