"""Recurrence plots (Eckmann, Kamphorst and Ruelle, 1987)."""

from dataclasses import dataclass

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.encodings.series import T2
from assignable.errors import InputError
from assignable.process.model import Process


def recurrence_plot(
    series: Array, dimension: int = 1, delay: int = 1, threshold: float | None = None
) -> Array:
    """R[i, j] = ‖xᵢ - xⱼ‖, where xᵢ = (x[i], x[i + delay], ...) has `dimension` terms.

    Series (..., N) give plots (..., M, M) with M = N - (dimension - 1) delay. With `threshold`, a share
    between 0 and 1, that share of the closest pairs is 1 and the rest 0 (the "black point percentage").

    >>> recurrence_plot(np.array([0.0, 1.0, 3.0])).tolist()
    [[0.0, 1.0, 3.0], [1.0, 0.0, 2.0], [3.0, 2.0, 0.0]]
    """
    if dimension < 1 or delay < 1 or not (threshold is None or 0 < threshold < 1):
        raise InputError(
            "A recurrence plot needs a dimension and a delay of at least 1, and a threshold between 0 and 1."
        )
    length = series.shape[-1]
    states = length - (dimension - 1) * delay
    if states < 1:
        raise InputError(
            f"A recurrence plot of dimension {dimension} and delay {delay} needs windows of at least "
            f"{length - states + 1} rows; these have {length}."
        )
    terms = (series[..., k * delay : k * delay + states] for k in range(dimension))
    distances = np.sqrt(sum((term[..., :, None] - term[..., None, :]) ** 2 for term in terms))
    if threshold is None:
        return distances
    cut = np.quantile(distances, threshold, axis=(-2, -1), keepdims=True)
    return (distances <= cut).astype(distances.dtype)


@dataclass(frozen=True)
class Recurrence:
    """The recurrence plot of the T² series. Shape (n, M, M, 1)."""

    dimension: int = 1
    delay: int = 1
    threshold: float | None = None

    def __call__(self, process: Process, windows: Array) -> Array:
        t2 = T2()(process, windows)[..., 0]
        return recurrence_plot(t2, self.dimension, self.delay, self.threshold)[..., None]
