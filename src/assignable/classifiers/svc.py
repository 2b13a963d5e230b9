"""Support vector classification with a radial basis kernel."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, Self

import numpy as np

from assignable.arrays import Array, load_arrays, save_arrays
from assignable.classifiers.learner import Examples, Learner, flat
from assignable.classifiers.migration import stored_estimator
from assignable.classifiers.settings import Count, LearnerSettings, Positive

_FILE = "machine.npz"


@dataclass(frozen=True)
class SvcSettings(LearnerSettings):
    """`c` is the penalty. `gamma` is the kernel's width; None gives 1 / (inputs × their variance)."""

    windows: Count | None = 6000
    c: Positive = 8.0
    gamma: Positive | None = None


@dataclass(frozen=True, eq=False)
class Machine:
    """A fitted machine as plain arrays, which outlast the library that fitted it.

    Attributes:
        weights: shape (vectors, pairs of classes). A positive margin votes for the pair's first class.
    """

    vectors: Array
    weights: Array
    intercepts: Array
    gamma: Array

    @classmethod
    def fit(cls, table: Array, targets: Array, c: float, gamma: float | None) -> Self:
        from sklearn.svm import SVC

        gamma = gamma or 1 / (table.shape[1] * float(table.var(dtype=float)) or 1)
        fitted = SVC(C=c, gamma=gamma).fit(table, targets)
        return cls._of(fitted, fitted.n_support_, gamma)

    @classmethod
    def _of(cls, fitted: Any, counts: Array, gamma: float) -> Self:
        """libsvm keeps, for each vector, one coefficient for each class but its own."""
        owner, dual = np.repeat(np.arange(len(counts)), counts), fitted.dual_coef_
        weights = np.column_stack(
            [
                dual[j - 1] * (owner == i) + dual[i] * (owner == j)
                for i, j in combinations(range(len(counts)), 2)
            ]
        )
        sign = -1 if len(counts) == 2 else 1  # scikit-learn turns the margin of two classes round.
        return cls(fitted.support_vectors_, sign * weights, sign * fitted.intercept_, np.asarray(gamma))

    def scores(self, table: Array) -> Array:
        """One column for each class: its votes, with ties broken by the margins. With two, the margin."""
        table = table.astype(float)
        squares = (table**2).sum(axis=1)[:, None] + (self.vectors**2).sum(axis=1) - 2 * table @ self.vectors.T
        margins = np.exp(-self.gamma * np.maximum(squares, 0)) @ self.weights + self.intercepts
        classes = int(np.sqrt(2 * margins.shape[1])) + 1
        first, second = np.eye(classes)[np.array(np.triu_indices(classes, 1))]
        sums = margins @ (first - second)
        if classes == 2:
            return sums
        return (margins >= 0) @ first + (margins < 0) @ second + sums / (3 * (np.abs(sums) + 1))

    def save(self, folder: Path) -> None:
        save_arrays(folder / _FILE, vars(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        if (folder / _FILE).exists():
            return cls(**load_arrays(folder / _FILE))
        fitted = stored_estimator(folder)
        return cls._of(fitted, fitted._n_support, fitted._gamma)


class Svc(Learner):
    """One machine for each pair of classes; they vote."""

    Settings = SvcSettings
    libraries = ("sklearn.svm",)

    def _fit(self, train: Examples, validation: Examples) -> None:
        self.machine = Machine.fit(flat(train.inputs), train.targets, self.settings.c, self.settings.gamma)

    def _scores(self, inputs: list[Array]) -> Array:
        return self.machine.scores(flat(inputs))

    def _save(self, folder: Path) -> None:
        self.machine.save(folder)

    def _load(self, folder: Path) -> None:
        self.machine = Machine.load(folder)
