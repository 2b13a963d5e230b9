"""Support vector classification with a radial basis kernel."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.estimators import load_estimator, save_estimator
from assignable.classifiers.learner import Examples, Learner, flat
from assignable.classifiers.settings import Count, LearnerSettings, Positive


@dataclass(frozen=True)
class SvcSettings(LearnerSettings):
    """`c` is the penalty. `gamma` is the kernel's width; None gives 1 / (inputs × their variance)."""

    windows: Count | None = 6000
    c: Positive = 8.0
    gamma: Positive | None = None


def fit_machine(table: Array, targets: Array, c: float, gamma: float | None) -> Any:
    from sklearn.svm import SVC

    return SVC(C=c, gamma=gamma or "scale").fit(table, targets)


def machine_scores(machine: Any, table: Array) -> Array:
    """One column for each class, also where there are only two."""
    margins = machine.decision_function(table)
    return margins if margins.ndim == 2 else np.column_stack([-margins, margins])


class Svc(Learner):
    """One machine for each pair of classes; they vote."""

    Settings = SvcSettings
    libraries = ("sklearn.svm",)

    def _fit(self, train: Examples, validation: Examples) -> None:
        self.machine = fit_machine(flat(train.inputs), train.targets, self.settings.c, self.settings.gamma)

    def _scores(self, inputs: list[Array]) -> Array:
        return machine_scores(self.machine, flat(inputs))

    def _save(self, folder: Path) -> None:
        save_estimator(self.machine, folder)

    def _load(self, folder: Path) -> None:
        self.machine = load_estimator(folder)
