"""How well windows were classified."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from assignable.arrays import Array


@dataclass(frozen=True, eq=False)
class Accuracy:
    """`confusion[i, j]` counts windows of class i that were named j. Shares lie between 0 and 1."""

    classes: tuple[str, ...]
    confusion: Array

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.confusion) / self.confusion.sum())

    @property
    def standard_error(self) -> float:
        return float(np.sqrt(self.accuracy * (1 - self.accuracy) / self.confusion.sum()))

    @property
    def recall(self) -> dict[str, float]:
        """For each class that occurs in the truth."""
        totals = self.confusion.sum(axis=1)
        return {
            name: float(self.confusion[i, i] / totals[i]) for i, name in enumerate(self.classes) if totals[i]
        }

    @property
    def macro_f1(self) -> float:
        seen = self.confusion.sum(axis=0) + self.confusion.sum(axis=1)
        return float(np.mean(2 * np.diag(self.confusion)[seen > 0] / seen[seen > 0]))


def score_predictions(truth: ArrayLike, predicted: ArrayLike, classes: Sequence[str] = ()) -> Accuracy:
    """Compare two sequences of labels. `classes` sets the order; labels not in it follow."""
    true, named = np.asarray(truth, dtype=str).tolist(), np.asarray(predicted, dtype=str).tolist()
    index = {name: i for i, name in enumerate(dict.fromkeys([*classes, *sorted({*true, *named})]))}
    confusion = np.zeros((len(index), len(index)), dtype=int)
    np.add.at(confusion, ([index[name] for name in true], [index[name] for name in named]), 1)
    return Accuracy(tuple(index), confusion)
