"""Train a classifier on a paper's task and measure it."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.accuracy import Accuracy, score_predictions
from assignable.classifiers.base import Classifier
from assignable.classifiers.choice import clearly_better
from assignable.classifiers.registry import classifier_name, make_classifier, predict
from assignable.papers.base import Cell, Measure
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset


@dataclass(frozen=True)
class Trained:
    """`seconds` is the processor time of training, with any search and without imports."""

    classifier: Classifier
    windows: int
    seconds: float

    def score(self, test: Dataset, classes: Sequence[str] = ()) -> Accuracy:
        return score_predictions(test.labels, predict(self.classifier, test.windows), classes)

    def choice(self) -> dict[str, Any]:
        """The classifier and the settings that validation data chose."""
        return {"classifier": classifier_name(self.classifier), **asdict(self.classifier.settings)}


@dataclass(frozen=True)
class Task:
    """The data of one repeat."""

    process: Process
    train: Dataset
    validation: Dataset
    seed: int

    def fit(self, name: str, **settings: Any) -> Trained:
        classifier = make_classifier(name, self.process, self.seed, **settings)
        classifier.import_libraries()
        start = time.process_time()
        classifier.fit(self.train, self.validation)
        return Trained(
            classifier, getattr(classifier, "trained_on", len(self.train)), time.process_time() - start
        )

    def fit_best(self, names: Sequence[str]) -> Trained:
        """The first classifier, unless a later one is clearly better on the validation data.

        The winner is charged with the training of them all. A rival that could not win even without a
        mistake is not trained.
        """
        best = self.fit(names[0])
        hits, seconds = self._hits(best), best.seconds
        for name in names[1:]:
            if not clearly_better(np.ones_like(hits), hits):
                break
            rival = self.fit(name)
            seconds += rival.seconds
            if clearly_better(rival_hits := self._hits(rival), hits):
                best, hits = rival, rival_hits
        return replace(best, seconds=seconds)

    def _hits(self, trained: Trained) -> Array:
        return predict(trained.classifier, self.validation.windows) == self.validation.labels


def accuracy_measure(cell: Cell, accuracy: Accuracy, windows: int | None = None) -> Measure:
    return Measure(cell, 100 * accuracy.accuracy, 100 * accuracy.standard_error, windows)


def mean_measure(cell: Cell, values: Array, windows: int | None = None) -> Measure:
    """The mean of independent values, such as run lengths, with its standard error."""
    return Measure(
        cell, float(np.mean(values)), float(np.std(values, ddof=1) / np.sqrt(len(values))), windows
    )
