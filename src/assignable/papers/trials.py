"""Train a classifier on a paper's task and measure it."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.base import Classifier
from assignable.classifiers.network import Network, start_tensorflow
from assignable.classifiers.probability import merit
from assignable.classifiers.registry import classifier_name, make_classifier, predict
from assignable.evaluation.accuracy import Accuracy, score_predictions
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
        if isinstance(classifier, Network):
            start_tensorflow()
        start = time.process_time()
        classifier.fit(self.train, self.validation)
        return Trained(
            classifier, getattr(classifier, "trained_on", len(self.train)), time.process_time() - start
        )

    def fit_best(self, candidates: Mapping[str, Mapping[str, Any]]) -> Trained:
        """The best of several classifiers on the validation data, charged with the training of them all."""
        trials = [self.fit(name, **settings) for name, settings in candidates.items()]
        best = max(trials, key=lambda trial: self._merit(trial.classifier))
        return replace(best, seconds=sum(trial.seconds for trial in trials))

    def _merit(self, classifier: Classifier) -> tuple[float, float]:
        targets = np.array([classifier.classes.index(label) for label in self.validation.labels])
        return merit(np.log(classifier.predict_proba(self.validation.windows) + 1e-300), targets)


def accuracy_measure(cell: Cell, accuracy: Accuracy, windows: int | None = None) -> Measure:
    return Measure(cell, 100 * accuracy.accuracy, 100 * accuracy.standard_error, windows)


def mean_measure(cell: Cell, values: Array, windows: int | None = None) -> Measure:
    """The mean of independent values, such as run lengths, with its standard error."""
    return Measure(
        cell, float(np.mean(values)), float(np.std(values, ddof=1) / np.sqrt(len(values))), windows
    )
