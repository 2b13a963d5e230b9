"""Tells classes apart by their covariance: which variables' spread changed, and how they move together."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from assignable.arrays import Array, load_arrays, save_arrays
from assignable.classifiers.learner import Examples, Learner
from assignable.classifiers.probability import merit
from assignable.classifiers.settings import Count, LearnerSettings

_BLENDS = (0.0, 0.5, 0.99)


@dataclass(frozen=True)
class WishartSettings(LearnerSettings):
    encoding: Literal["scatter"] = "scatter"
    scaling: Literal["none"] = "none"
    windows: Count | None = 6000


class Wishart(Learner):
    """A window's scatter S is Wishart, so a class with covariance C scores -(tr(C⁻¹S) + log|C|).

    C is a blend, chosen on validation data, of the class's mean scatter and of the in-control correlations
    with the class's own variances, which takes far fewer windows to estimate. Classes are equally likely.
    """

    Settings = WishartSettings

    def _fit(self, train: Examples, validation: Examples) -> None:
        scatters = train.inputs[0].astype(float)
        free = np.stack([scatters[train.targets == k].mean(axis=0) for k in range(len(self.classes))])
        spread = np.sqrt(np.maximum(np.einsum("kjj->kj", free), 1e-6))
        rescaled = self.process.correlation * spread[:, :, None] * spread[:, None, :]
        self.covariances = max(
            (blend * free + (1 - blend) * rescaled for blend in _BLENDS),
            key=lambda option: merit(wishart_scores(validation.inputs[0], option), validation.targets),
        )

    def _scores(self, inputs: list[Array]) -> Array:
        measurements = (self.window or 1) * self.process.subgroup
        return wishart_scores(inputs[0], self.covariances) * measurements / 2

    def _save(self, folder: Path) -> None:
        save_arrays(folder / "wishart.npz", {"covariances": self.covariances})

    def _load(self, folder: Path) -> None:
        self.covariances = load_arrays(folder / "wishart.npz")["covariances"]


def wishart_scores(scatters: Array, covariances: Array) -> Array:
    """Twice the log likelihood per measurement, (windows, classes), up to a constant."""
    traces = np.tensordot(scatters, np.linalg.inv(covariances), axes=([1, 2], [1, 2]))
    return -traces - np.linalg.slogdet(covariances)[1]
