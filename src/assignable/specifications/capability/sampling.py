"""How much a variable's values tell of its mean and its spread, in numbers of independent values."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from assignable.arrays import Array
from assignable.charts.distributions import c4, range_moments
from assignable.constants import PERSISTENCE_CAUTION
from assignable.process import subgroups
from assignable.process.autoregression import power_at, reflections

_LATEST_ROWS = 10_000
_ANGLES = (np.arange(1024) + 0.5) * np.pi / 1024
_SIGNIFICANT = 0.05
# That of two neighbouring moving ranges of independent normal values.
_RANGE_CORRELATION = (math.sqrt(3) + math.pi / 6 - 2) / (math.pi - 2)


class Worth(NamedTuple):
    """
    Attributes:
        mean: the number of independent values whose mean would be as precise.
        freedom: the degrees of freedom of the overall standard deviation.
        lag_one: the correlation of neighbouring rows; 0 unless the rows are clearly dependent.
        between: whether subgroups differ by more than their own spread explains.
    """

    mean: float
    freedom: float
    lag_one: float = 0.0
    between: bool = False


def worth(values: Array) -> Worth:
    """Of values (time, subgroup, 1) with no blank row."""
    values = values - np.nanmean(values[-_LATEST_ROWS:])
    sizes, means = subgroups.sizes(values)[:, 0], subgroups.means(values)
    count, rows = int(sizes.sum()), len(values)
    reflection = np.clip(reflections(means[-_LATEST_ROWS:]), -0.99, 0.99)
    lag_one, of_mean, of_squares = 0.0, 1.0, 1.0
    if len(reflection):
        # A short series understates its own persistence.
        lag_one, seen = float(reflection[0, 0]), min(rows, _LATEST_ROWS)
        caution = (1 + 3 * lag_one) / seen + PERSISTENCE_CAUTION * math.sqrt((1 - lag_one**2) / seen)
        reflection[0] = min(lag_one + max(caution, 0), 0.99)
        of_mean = min(float(power_at(reflection, 0.0)[0]), rows / 2)
        of_squares = min(float(np.mean(power_at(reflection, _ANGLES) ** 2)), (rows - 1) / 2)
    if count == rows or rows == 1:
        return Worth(count / of_mean, (count - 1) / of_squares, lag_one)
    among, inside = (
        float(sizes @ (means[:, 0] - sizes @ means[:, 0] / count) ** 2),
        float(np.sum(subgroups.deviations(values) ** 2)),
    )
    between = (
        not inside
        or fdtrc(rows - 1, count - rows, among / (rows - 1) / (inside / (count - rows))) < _SIGNIFICANT
    )
    if not (between or lag_one):
        return Worth(count, count - 1)
    # Satterthwaite's degrees of freedom for the sum of the two parts of the variance.
    share = among / (among + inside)
    freedom = 1 / (share**2 * of_squares / (rows - 1) + (1 - share) ** 2 / (count - rows))
    return Worth(rows / max(share, rows / count) / of_mean, freedom, lag_one, bool(between))


def freedom_within(values: Array, estimator: str) -> float:
    """The degrees of freedom of a standard deviation that is as precise as this estimator of sigma."""
    sizes = subgroups.sizes(values)[:, 0]
    if estimator in ("pooled", "overall"):
        return float(sizes.sum() - (len(sizes) if estimator == "pooled" else 1))
    if estimator == "moving_range":
        variance = _relative_variance("range", 2) * (1 + 2 * _RANGE_CORRELATION) / (len(sizes) - 1)
    else:
        counts = np.bincount(sizes[sizes > 1])
        each = (counts[size] * _relative_variance(estimator, int(size)) for size in np.flatnonzero(counts))
        variance = sum(each) / counts.sum() ** 2
    return float(0.5 / variance + 0.25)


def _relative_variance(estimator: str, size: int) -> float:
    if estimator == "sd":
        return c4(size) ** -2 - 1
    mean, deviation = range_moments(size)
    return (deviation / mean) ** 2
