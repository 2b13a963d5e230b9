"""Cheng et al. (2023): the processes, the patterns of Table 2, and the recipes of section 4."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from assignable.papers.base import PRODUCT
from assignable.papers.trials import Task, Trained
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset, Family, draw_dataset

ROWS = 32
TRAIN, VALIDATION, TEST = 3000, 1000, 3000
CLASSES = ("normal", "trend", "shift", "mixture", "cycle")
EARLY_ONSETS, LATE_ONSETS = range(1, 7), range(2, 11)  # The paper's T1 and T2.

SIGMA1 = Process.given([0, 0, 0], [[1, -0.4, -0.7], [-0.4, 1, 0.8], [-0.7, 0.8, 1]])
SIGMA2 = Process.given(
    [0, 0, 0, 0],
    [[1, 0.730, 0.719, 0.536], [0.730, 1, 0.788, 0.673], [0.719, 0.788, 1, 0.759], [0.536, 0.673, 0.759, 1]],
)
SIGMA3 = Process.given([67.5, 12.0, 97.0], [[1, 0.437, -0.490], [0.437, 1, -0.692], [-0.490, -0.692, 1]])

METHODS = ("RF", "TSF", "SVC", "1D CNN", "MCDCNN")
TUNED = "MCDCNN, tuned"


@dataclass(frozen=True)
class Case:
    """A process, the variables at fault, and the settings that the paper found best for them."""

    number: int
    process: Process
    source: tuple[int, ...]
    forest_trees: int
    series_trees: int
    batch_size: int

    def families(self, onsets: Sequence[int] = EARLY_ONSETS) -> list[Family]:
        where: dict[str, Any] = {"onsets": onsets, "sources": [self.source]}
        return [
            Family("normal"),
            Family("trend", (0.10, 0.125, 0.15), **where),
            Family("shift", (1.5, 2.0, 3.0), **where),
            Family("mixture", (2.0, 2.5, 3.0), **where),
            Family("cycle", (1.5, 2.0, 3.0), periods=(8, 16), **where),
        ]

    def task(self, repeat: int, windows: int | Sequence[int] = TRAIN) -> Task:
        train = draw_dataset(self.process, self.families(), windows, ROWS, (self.number, repeat, 0))
        validation = draw_dataset(self.process, self.families(), VALIDATION, ROWS, (self.number, repeat, 1))
        return Task(self.process, train, validation, repeat)

    def test(self, repeat: int, onsets: range) -> Dataset:
        seed = (self.number, repeat, 2, onsets.start)
        return draw_dataset(self.process, self.families(onsets), TEST, ROWS, seed)


SIGMA1_ONE = Case(1, SIGMA1, (1, 0, 0), forest_trees=800, series_trees=400, batch_size=128)
SIGMA2_ONE = Case(2, SIGMA2, (1, 0, 0, 0), forest_trees=400, series_trees=900, batch_size=512)
SIGMA2_TWO = Case(3, SIGMA2, (1, 0, 1, 0), forest_trees=500, series_trees=900, batch_size=256)
# The paper gives no settings for its fifth experiment, and misprints the third's time series forest.
SIGMA2_SIZES = Case(4, SIGMA2, (1, 0, 0, 0), forest_trees=600, series_trees=100, batch_size=256)
SIGMA3_ONE = Case(5, SIGMA3, (1, 0, 0), forest_trees=600, series_trees=100, batch_size=128)


def recipe(method: str, case: Case, quick: bool) -> tuple[str, dict[str, Any]]:
    """The classifier behind one of the paper's methods, and its settings."""
    epochs, cut = (4, 16) if quick else (50, 1)
    network = {
        "scaling": "none",
        "epochs": epochs,
        # A quick run takes fewer, longer steps, so that it gets about as far.
        "learning_rate": 1e-4 * 50 / epochs,
        "batch_size": min(case.batch_size, 64) if quick else case.batch_size,
        "schedule": "constant",
        "patience": 3,
        "min_batches": 1,
    }
    grid = {"c": [1.0, 4.0, 16.0], "gamma": [2.0**-7, 2.0**-6, 2.0**-5, 2.0**-4]}
    recipes: dict[str, tuple[str, dict[str, Any]]] = {
        "RF": ("random_forest", {"trees": case.forest_trees // cut}),
        "TSF": ("tsf", {"trees": case.series_trees // cut, "min_interval": 8}),
        "SVC": ("svc", {"search": {} if quick else grid}),
        "1D CNN": ("cnn1d", network),
        "MCDCNN": ("mcdcnn", network),
        TUNED: ("mcdcnn", {"epochs": 2 if quick else 6, "dropout": 0.1}),
    }
    name, settings = recipes[method]
    return name, settings | {"windows": None}


def train(method: str, case: Case, task: Task, quick: bool) -> Trained:
    if method == PRODUCT:
        return task.fit_best(["likelihood", "signed_cnn"])
    if method == TUNED:
        task = replace(task, train=delayed(task.train, max(EARLY_ONSETS), task.seed))
    name, settings = recipe(method, case, quick)
    return task.fit(name, **settings)


def delayed(data: Dataset, most: int, seed: int) -> Dataset:
    """Each window moved up to `most` rows later, behind rows of a normal one: onsets then vary more."""
    rng, rows = np.random.default_rng(seed), data.windows.shape[1]
    normal = rng.choice(data.windows[data.labels == "normal"], len(data))
    delays = rng.integers(most + 1, size=len(data))
    picks = rows - delays[:, None] + np.arange(rows)
    windows = np.concatenate([normal, data.windows], axis=1)[np.arange(len(data))[:, None], picks]
    return replace(data, windows=windows, onsets=data.onsets + delays)
