"""Cheng et al. (2023): one repeat of each experiment, for one method."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from assignable.classifiers.registry import predict
from assignable.papers.base import PRODUCT, Cell, Measure, Outcome
from assignable.papers.ceiling import bayes_accuracy, from_signed, from_t2
from assignable.papers.cheng2023.tasks import (
    CLASSES,
    EARLY_ONSETS,
    LATE_ONSETS,
    ROWS,
    SIGMA1_ONE,
    SIGMA2_SIZES,
    SIGMA3_ONE,
    TRAIN,
    TUNED,
    Case,
    recipe,
    train,
)
from assignable.papers.trials import accuracy_measure, mean_measure

# Simulated windows are free, so the methods that are not bound to the paper's recipe take more.
MORE_WINDOWS = {PRODUCT: 48000, TUNED: 20000}
# Each stream has one window of normal rows; the last window starts this many rows in.
LAST_WINDOW = 48


def compare(case: Case, tables: tuple[str, str], method: str, quick: bool, repeat: int) -> Outcome:
    """Experiments 1 and 2: train on early onsets; test on early ones, then on later ones."""
    windows = MORE_WINDOWS.get(method, TRAIN) // (4 if quick and method == TUNED else 1)
    trained = train(method, case, case.task(repeat, windows), quick)
    measures = [Measure(Cell(tables[0], method, "training seconds"), trained.seconds, None, trained.windows)]
    details: dict[str, Any] = {f"chosen {tables[0]} {method}": trained.choice()}
    for table, onsets in zip(tables, (EARLY_ONSETS, LATE_ONSETS), strict=True):
        accuracy = trained.score(case.test(repeat, onsets), CLASSES)
        measures += [
            accuracy_measure(Cell(table, method, "accuracy"), accuracy, trained.windows),
            Measure(Cell(table, method, "macro F1"), 100 * accuracy.macro_f1, None, trained.windows),
        ]
        details[f"confusion {table} {method}"] = accuracy.confusion.tolist()
    return Outcome(measures, details)


def ceilings(case: Case, tables: tuple[str, str], repeat: int) -> Outcome:
    """Both observers are told the source, and the distribution of the test windows."""
    precision, source = np.linalg.inv(case.process.correlation), np.array(case.source)
    measures = []
    for table, onsets in zip(tables, (EARLY_ONSETS, LATE_ONSETS), strict=True):
        test = case.test(repeat, onsets)
        values = case.process.standardise(test.windows)[:, :, 0]
        for method, observer in (("ceiling from T²", from_t2), ("ceiling", from_signed)):
            accuracy = bayes_accuracy(test, case.families(onsets), observer(values, precision, source))
            measures.append(accuracy_measure(Cell(table, method, "accuracy"), accuracy))
    return Outcome(measures)


def data_size(windows: int, method: str, quick: bool, repeat: int) -> Outcome:
    """Experiment 3. Every method sees the same windows."""
    case = SIGMA2_SIZES
    trained = train(method, case, case.task(repeat, windows), quick)
    return Outcome(
        [
            accuracy_measure(
                Cell(table, method, "accuracy", str(windows)), trained.score(case.test(repeat, onsets))
            )
            for table, onsets in (("10a", EARLY_ONSETS), ("10b", LATE_ONSETS))
        ]
    )


def imbalance(scarce: str, method: str, quick: bool, repeat: int) -> Outcome:
    """Experiment 4: one pattern keeps 20% of its windows; the others 40, 60 and 80%, in a random order."""
    case, full = SIGMA2_SIZES, TRAIN // len(CLASSES)
    shares = iter(np.random.default_rng((CLASSES.index(scarce), repeat)).permutation([40, 60, 80]).tolist())
    counts = [full] + [full * (20 if name == scarce else next(shares)) // 100 for name in CLASSES[1:]]
    trained = train(method, case, case.task(repeat, counts), quick)
    accuracy = trained.score(case.test(repeat, LATE_ONSETS))
    return Outcome(
        [
            accuracy_measure(Cell("11", method, "micro F1", scarce), accuracy, trained.windows),
            Measure(Cell("11", method, "macro F1", scarce), 100 * accuracy.macro_f1, None, trained.windows),
        ]
    )


def moving_window(method: str, quick: bool, repeat: int) -> Outcome:
    """Experiment 5: the first window that names a fault which starts at row 33.

    A stream that no window names counts as one past the last window.
    """
    case, runs = SIGMA3_ONE, 50 if quick else 200
    trained = train(method, case, case.task(repeat), quick)
    rng, measures, details = np.random.default_rng((case.number, repeat, 3)), [], {}
    for family in case.families()[1:3]:
        streams = replace(family, onsets=(ROWS + 1,)).draw(case.process, runs, ROWS + LAST_WINDOW - 1, rng)
        windows = np.moveaxis(sliding_window_view(streams.windows, ROWS, axis=1), -1, 2)
        named = predict(trained.classifier, windows.reshape(-1, *windows.shape[2:])).reshape(
            runs, LAST_WINDOW
        )
        right = named == family.pattern
        first = np.where(right.any(axis=1), right.argmax(axis=1), LAST_WINDOW) + 1
        measures.append(
            mean_measure(Cell("12", method, "first window", family.pattern), first, trained.windows)
        )
        details[f"named {family.pattern} {method}"] = (100 * right.mean(axis=0)).tolist()
    return Outcome(measures, details)


def search(method: str, quick: bool, repeat: int) -> Outcome:
    """The searches of section 4.1, on Σ1. Each stage keeps what the one before it chose."""
    case, task = SIGMA1_ONE, SIGMA1_ONE.task(repeat)
    name, settings = recipe(method, case, quick)
    for grid in _search_stages(name):
        tried = {key: values[:1] if quick and key != "c" else values for key, values in grid.items()}
        trained = task.fit(name, **settings | {"search": tried})
        settings |= {key: trained.choice()[key] for key in grid}
    accuracy = trained.score(case.test(repeat, EARLY_ONSETS))
    return Outcome(
        [accuracy_measure(Cell("search", method, "accuracy"), accuracy, trained.windows)],
        {f"chosen search {method}": trained.choice()},
    )


def _search_stages(classifier: str) -> list[dict[str, list[Any]]]:
    network: list[dict[str, list[Any]]] = [
        {
            "kernels": [(size, 3, 3) for size in (3, 5, 7, 9)],
            "filters": [(16, 32, 64), (32, 64, 128), (64, 128, 128), (128, 128, 128)],
        },
        {"batch_size": [256, 128, 64, 32, 16]},
    ]
    stages: dict[str, list[dict[str, list[Any]]]] = {
        "random_forest": [{"trees": [100, 200, 400, 800]}],
        "tsf": [{"trees": [50], "min_interval": [4, 8, 16]}, {"trees": [50, 200, 400]}],
        "svc": [{"c": [2.0**k for k in range(-1, 6)], "gamma": [2.0**k for k in range(-8, -2)]}],
    }
    return stages.get(classifier, network)
