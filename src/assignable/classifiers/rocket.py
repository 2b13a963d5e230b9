"""Random convolution kernels with a ridge head (ROCKET: Dempster, Petitjean and Webb, 2020).

Only the head is fitted, so a few hundred labelled windows are enough.
"""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from assignable.arrays import Array, load_arrays, save_arrays
from assignable.classifiers.learner import Examples, Learner
from assignable.classifiers.settings import Count, LearnerSettings

_TAPS = 11
_PENALTIES = np.logspace(-1, 5, 13)
# Responses held at a time; this many stay in the processor's cache.
_BLOCK = 500_000


@dataclass(frozen=True)
class RocketSettings(LearnerSettings):
    encoding: str = "values"
    windows: Count | None = 2000
    kernels: Count = 10000


class Rocket(Learner):
    """Each kernel gives two features: its largest response, and the share of its responses above zero."""

    Settings = RocketSettings
    libraries = ("sklearn.linear_model",)

    def _fit(self, train: Examples, validation: Examples) -> None:
        from sklearn.linear_model import RidgeCV

        series = _as_series(train.inputs)
        _, rows, channels = series.shape
        self.model = draw_kernels(self.settings.kernels, rows, channels, np.random.default_rng(self.seed))
        table = kernel_features(series, self.model).astype(float)
        centre, spread = table.mean(axis=0), table.std(axis=0)
        spread[spread < 1e-6] = np.inf
        # The penalty is chosen by leaving out one training window at a time.
        head = RidgeCV(_PENALTIES).fit((table - centre) / spread, np.eye(len(self.classes))[train.targets])
        weights = (head.coef_ / spread).T
        self.model |= {"head": weights, "intercept": head.intercept_ - centre @ weights}

    def _scores(self, inputs: list[Array]) -> Array:
        return kernel_features(_as_series(inputs), self.model) @ self.model["head"] + self.model["intercept"]

    def _save(self, folder: Path) -> None:
        save_arrays(folder / "rocket.npz", self.model)

    def _load(self, folder: Path) -> None:
        self.model = load_arrays(folder / "rocket.npz")


def _as_series(inputs: list[Array]) -> Array:
    """(n, time, channels). In encodings with one more axis, time is the last but one."""
    values = np.moveaxis(inputs[0], -2, 1)
    return values.reshape(*values.shape[:2], -1)


def draw_kernels(count: int, rows: int, channels: int, rng: np.random.Generator) -> dict[str, Array]:
    """Zero-sum Gaussian kernels of 7, 9 or 11 taps over a few channels, with log-uniform dilations."""
    lengths = rng.choice([7, 9, 11], count)
    used = np.abs(np.arange(_TAPS) - _TAPS // 2) <= lengths[:, None, None] // 2
    widths = (2 ** rng.uniform(0, np.log2(min(channels, 9) + 1), (count, 1))).astype(int)
    read = rng.random((count, channels)).argsort(axis=1) < widths
    weights = rng.standard_normal((count, channels, _TAPS)) * used
    weights = (
        (weights - weights.sum(axis=2, keepdims=True) / lengths[:, None, None]) * used * read[:, :, None]
    )
    dilations = (2 ** (rng.random(count) * np.log2(np.maximum((rows - 1) / (lengths - 1), 1)))).astype(int)
    # Half the kernels are padded. The others skip the rows at which they would hang over an end.
    margins = np.minimum(rng.integers(2, size=count) * (lengths // 2) * dilations, (rows - 1) // 2)
    order = np.lexsort((margins, dilations))
    return {
        "weights": weights.reshape(count, -1)[order].astype(np.float32),
        "biases": rng.uniform(-1, 1, count).astype(np.float32),
        "dilations": dilations[order],
        "margins": margins[order],
    }


def kernel_features(series: Array, kernels: dict[str, Array]) -> Array:
    """Shape (n, 2 × kernels). Kernels of one dilation and margin are applied as one matrix product."""
    n, rows, _ = series.shape
    dilations, margins = kernels["dilations"], kernels["margins"]
    edges = [0, *(np.flatnonzero(np.diff(dilations) | np.diff(margins)) + 1), len(margins)]
    features = np.empty((n, 2, len(margins)), dtype=np.float32)
    for first, last in pairwise(edges):
        dilation, margin = dilations[first], margins[first]
        reach = _TAPS // 2 * dilation
        padded = np.pad(series.transpose(1, 0, 2), ((reach, reach), (0, 0), (0, 0)))
        taps = sliding_window_view(padded, 2 * reach + 1, axis=0)[margin : rows - margin, ..., ::dilation]
        weights, biases = kernels["weights"][first:last].T, kernels["biases"][first:last]
        step = _BLOCK // (len(taps) * len(biases)) + 1
        for start in range(0, n, step):
            block = taps[:, start : start + step]
            responses = (block.reshape(-1, len(weights)) @ weights).reshape(*block.shape[:2], -1)
            features[start : start + step, 0, first:last] = responses.max(axis=0) + biases
            features[start : start + step, 1, first:last] = (responses > -biases).mean(
                axis=0, dtype=np.float32
            )
    return features.reshape(n, -1)
