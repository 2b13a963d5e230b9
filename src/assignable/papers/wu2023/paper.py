"""Wu et al. (2023): seven patterns in AR(1) noise, by CNN features and a grey-wolf-tuned SVM.

The paper's parameters were not to be had, so the sizes, the window and the data sets here are ours.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.papers.base import PRODUCT, Cell, Outcome, Paper, Unit
from assignable.papers.ceiling import bayes_accuracy, from_autoregression
from assignable.papers.results import Results
from assignable.papers.trials import Task, accuracy_measure
from assignable.process.model import Process
from assignable.report.diagrams.panels import Curves, Figure, Heatmap
from assignable.simulation.dataset import Dataset, Family, draw_dataset

ROWS = 32
TRAIN, VALIDATION, TEST = 3500, 1400, 7000
PRODUCT_WINDOWS = 140_000
PROPOSED, WHOLE_RANGE = "1DCNN-GWOSVM", "all φ"

_SIZES, _SLOPES, _POSITIONS = np.linspace(1, 3, 11), np.linspace(0.1, 0.26, 9), range(9, 25)
# Sizes are in standard deviations of the innovation e(t), which the paper takes to be 1.
FAMILIES = (
    Family("normal"),
    Family("cycle", _SIZES, periods=(8, 16)),
    Family("trend", _SLOPES, label="trend up"),
    Family("trend", _SLOPES, signs=(-1,), label="trend down"),
    Family("shift", _SIZES, _POSITIONS, label="shift up"),
    Family("shift", _SIZES, _POSITIONS, signs=(-1,), label="shift down"),
    Family("systematic", _SIZES),
)
CLASSES = tuple(family.label or family.pattern for family in FAMILIES)


def _band(low: float, high: float) -> Array:
    """Coefficients 0.05 apart, spread evenly over the band."""
    return np.arange(low + 0.025, high, 0.05)


LEVELS = {
    "φ = 0": np.zeros(1),
    **{f"φ in ({k / 10:g}, {(k + 3) / 10:g}]": _band(k / 10, (k + 3) / 10) for k in range(-9, 9, 3)},
    WHOLE_RANGE: _band(-0.9, 0.9),
}


def _process(phi: float) -> Process:
    return Process.given(0, 1 / (1 - phi**2), phi=phi)


def told_process(level: str) -> Process:
    """What the classifiers are told: the middle of the band, and not each window's own φ."""
    return _process(round(float(LEVELS[level].mean()), 3))


def draw(level: str, windows: int, part: int, repeat: int) -> Dataset:
    """Each window has one of the level's coefficients. Classes are balanced."""
    rng, phis = np.random.default_rng((list(LEVELS).index(level), part, repeat)), LEVELS[level]
    parts = []
    for k, phi in enumerate(phis):
        process = _process(phi)
        families = [replace(family, sizes=np.divide(family.sizes, process.sigma)) for family in FAMILIES]
        each = (windows // len(FAMILIES) + k) // len(phis)
        drawn = draw_dataset(process, families, [each] * len(FAMILIES), ROWS, rng)
        parts.append(replace(drawn, sizes=drawn.sizes * process.sigma / told_process(level).sigma))
    data = Dataset.join(parts)
    return data[rng.permutation(len(data))]


def _recipe(method: str, quick: bool) -> tuple[str, dict[str, Any]]:
    network = {"epochs": 10} if quick else {}
    grid = {} if quick else {"c": [1.0, 8.0], "gamma": [2.0**-6, 2.0**-4]}
    recipes: dict[str, tuple[str, dict[str, Any]]] = {
        "SVM": ("svc", {"encoding": "values", "search": grid}),
        "1DCNN": ("pooled_cnn", network),
        PROPOSED: ("cnn_gwosvm", network | ({"wolves": 3, "hunts": 3} if quick else {})),
    }
    return recipes[method]


def _method(level: str, method: str, quick: bool, repeat: int) -> Outcome:
    windows = TRAIN
    if method == PRODUCT:
        windows = PRODUCT_WINDOWS if level == WHOLE_RANGE else PRODUCT_WINDOWS // (5 if quick else 2)
    task = Task(
        told_process(level), draw(level, windows, 0, repeat), draw(level, VALIDATION, 1, repeat), repeat
    )
    if method == PRODUCT:
        trained = task.fit_best(["likelihood", "signed_cnn"])
    else:
        name, settings = _recipe(method, quick)
        trained = task.fit(name, **settings)
    accuracy = trained.score(draw(level, TEST, 2, repeat), CLASSES)
    return Outcome(
        [accuracy_measure(Cell("1", method, "accuracy", level), accuracy, trained.windows)],
        {
            f"confusion {level} {method}": accuracy.confusion.tolist(),
            f"chosen {level} {method}": trained.choice(),
        },
    )


def _ceiling(level: str, repeat: int) -> Outcome:
    test = draw(level, TEST, 2, repeat)
    accuracy = bayes_accuracy(test, FAMILIES, from_autoregression(test.windows[:, :, 0, 0], LEVELS[level]))
    return Outcome([accuracy_measure(Cell("1", "ceiling", "accuracy", level), accuracy)])


def _units(quick: bool) -> list[Unit]:
    units = []
    for number, level in enumerate(LEVELS, start=1):
        units += [
            Unit(f"data set {number}, {method}", ("1",), partial(_method, level, method, quick))
            for method in ("SVM", "1DCNN", PROPOSED, PRODUCT)
        ]
        units.append(Unit(f"data set {number}, ceiling", ("1",), partial(_ceiling, level)))
    return units


def _figures(results: Results) -> list[Figure]:
    panels: list[Curves | Heatmap] = [Curves("Accuracy", results.curves("1", "accuracy"), y_label="%")]
    panels += [
        Heatmap(
            f"{method}, {WHOLE_RANGE}",
            np.sum(results.details[f"confusion {WHOLE_RANGE} {method}"], axis=0),
            CLASSES,
        )
        for method in (PROPOSED, PRODUCT)
    ]
    return [Figure("accuracy", "Seven patterns in AR(1) noise", panels)]


PAPER = Paper(
    "wu2023",
    "Wu, Hou, Lei, Zhang and Du (2023), Mathematics 11(16):3589.",
    {"1": "Accuracy at eight levels of autocorrelation (%)"},
    {
        Cell("1", PROPOSED, "accuracy", WHOLE_RANGE): 89.02,
        Cell("1", PROPOSED, "accuracy", "φ in (-0.3, 0]"): 99.43,
    },
    _units,
    _figures,
)
