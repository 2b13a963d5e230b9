"""One classifier: trained, saved, and scored while its libraries are loaded."""

import logging
import statistics
import time
import timeit
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from assignable.classifiers.accuracy import score_predictions
from assignable.classifiers.base import Classifier
from assignable.classifiers.encoded import with_encoded
from assignable.classifiers.registry import (
    classifier_class,
    classifier_settings,
    make_classifier,
    save_classifier,
)
from assignable.errors import InputError
from assignable.pipeline.datasets import SPLITS, load_split, training_process
from assignable.pipeline.splits import folds, hold_out
from assignable.simulation.dataset import Dataset
from assignable.workspace.folder import Workspace, write_json

# Past this many held-out windows, further folds cost more time than they add certainty.
_ENOUGH_HELD_OUT = 1000
_FOR_TUNING = 0.1


def run(workspace: Workspace, name: str) -> None:
    params, folder = workspace.params, workspace.build / "classifiers" / name
    process, settings = training_process(workspace), params.classifiers[name] or {}
    train, validation, test = (load_split(workspace, split) for split in SPLITS)

    def fit(train: Dataset, validation: Dataset) -> Classifier:
        return make_classifier(name, process, params.seed, **settings).fit(train, validation)

    def stored(data: Dataset, split: str) -> Dataset:
        return with_encoded(data, (workspace.build / "encoded" / split).glob("*.npz"))

    classifier_class(name).import_libraries()
    began, started = time.time(), time.perf_counter()
    try:
        if len(validation):
            classifier = fit(stored(train, "train"), stored(validation, "validation"))
        else:
            classifier = _fit_alone(fit, train)
        seconds = time.perf_counter() - started
        trials = [(classifier, validation)] if len(validation) else _cross_validate(fit, train, workspace)
    except InputError as error:
        if (train.patterns != "").all():
            raise
        # Not every classifier can learn a user's own classes or window length; the others still compete.
        write_json(folder / "scores.json", {"left_out": str(error)})
        return
    save_classifier(classifier, folder / "model")
    scores = {"validation": _score(trials), "test": _score([(classifier, test)])}
    facts = {
        "settings": asdict(classifier_settings(name, settings)),
        "windows": getattr(classifier, "trained_on", len(train)),
        "history": getattr(classifier, "history", {}),
        "began": began,
        "train_seconds": seconds,
        "latency_ms": _latency(classifier, test),
    }
    write_json(folder / "scores.json", facts | scores)


def _fit_alone(fit: Callable[[Dataset, Dataset], Classifier], data: Dataset) -> Classifier:
    """Stopping, searching and confidence need windows of their own, or a fold's score would flatter them."""
    train, tuning = hold_out(data, _FOR_TUNING, "tuning")
    return fit(train, tuning if len(tuning) else train)


def _cross_validate(
    fit: Callable[[Dataset, Dataset], Classifier], data: Dataset, workspace: Workspace
) -> list[tuple[Classifier, Dataset]]:
    trials: list[tuple[Classifier, Dataset]] = []
    for train, held in folds(data, workspace.params.labelled.folds, workspace.params.seed):
        if sum(len(done) for _, done in trials) < _ENOUGH_HELD_OUT:
            logging.getLogger("assignable.progress").info("cross-validation, fold %d", len(trials) + 1)
            trials.append((_fit_alone(fit, train), held))
    return trials


def _score(trials: list[tuple[Classifier, Dataset]]) -> dict[str, Any]:
    """Each classifier on its own windows, pooled."""
    truth, named, squares = [], [], []
    for classifier, data in trials:
        classes, chances = np.asarray(classifier.classes), classifier.predict_proba(data.windows)
        right = data.labels[:, None] == classes
        truth.append(data.labels)
        named.append(classes[chances.argmax(axis=1)])
        squares.append(((chances - right) ** 2).sum(axis=1) + ~right.any(axis=1))
    labels, answers = np.concatenate(truth), np.concatenate(named)
    score = score_predictions(labels, answers)
    return {
        "accuracy": score.accuracy,
        "macro_f1": score.macro_f1,
        "brier": float(np.concatenate(squares).mean()),
        "hits": "".join(np.where(labels == answers, "1", "0")),
        "recall": score.recall,
        "classes": score.classes,
        "confusion": score.confusion.tolist(),
    }


def _latency(classifier: Classifier, test: Dataset) -> float:
    """The median milliseconds for one window."""
    return 1000 * statistics.median(
        timeit.repeat(lambda: classifier.predict_proba(test.windows[:1]), number=1, repeat=9)
    )
