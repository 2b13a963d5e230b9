"""The textbook estimators of one variable's short-term standard deviation."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from assignable.arrays import Array
from assignable.charts.distributions import c4, range_moments
from assignable.errors import InputError, one_of
from assignable.process import subgroups


@dataclass(frozen=True)
class Estimator:
    """Sigma is the mean of the `estimates` from values (time, subgroup, 1); NaN stands for none."""

    meaning: str
    needs: str
    estimates: Callable[[Array], Array]


def _unbiased(spreads: Array, values: Array, constant: Callable[[int], float]) -> Array:
    return spreads / subgroups.by_size(constant, np.maximum(subgroups.sizes(values), 2))


def _moving_range(values: Array) -> Array:
    means, variances = subgroups.means(values), 0.5 / np.maximum(subgroups.sizes(values), 1)
    return np.abs(means[1:] - means[:-1]) / np.sqrt(variances[1:] + variances[:-1]) / range_moments(2)[0]


def _pooled(values: Array) -> Array:
    freedom = int(np.maximum(subgroups.sizes(values) - 1, 0).sum())
    squares = np.sum(subgroups.deviations(values) ** 2)
    return np.array([np.sqrt(squares / freedom) / c4(freedom + 1) if freedom else np.nan])


_SUBGROUPS = "a subgroup of at least 2 values"
ESTIMATORS = {
    "moving_range": Estimator("mean moving range / d2", "2 neighbouring values", _moving_range),
    "range": Estimator(
        "mean range / d2",
        _SUBGROUPS,
        lambda values: _unbiased(subgroups.ranges(values), values, lambda size: range_moments(size)[0]),
    ),
    "sd": Estimator(
        "mean standard deviation / c4",
        _SUBGROUPS,
        lambda values: _unbiased(subgroups.standard_deviations(values), values, c4),
    ),
    "pooled": Estimator("pooled standard deviation / c4", _SUBGROUPS, _pooled),
    "overall": Estimator(
        "sample standard deviation of all values",
        "2 values",
        lambda values: subgroups.standard_deviations(values.reshape(1, -1, 1)),
    ),
}


def estimate_sigma(values: Array, estimator: str) -> float:
    one_of(ESTIMATORS, estimator, "sigma estimator")
    estimates = ESTIMATORS[estimator].estimates(values)
    if not len(estimates := estimates[estimates == estimates]):
        raise InputError(
            f"To estimate sigma by {estimator}, the baseline needs {ESTIMATORS[estimator].needs}. "
            "Give sigma, another estimator or a longer baseline."
        )
    return float(estimates.mean())
