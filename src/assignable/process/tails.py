"""How heavy the tails of distributions are."""

from functools import cache

import numpy as np

from assignable.arrays import Array
from assignable.constants import MILD_SKEW, SHARED_TAILS, SKEW_ERRORS, TAIL_CAUTION, TOP_GAP

# Student's t with these degrees of freedom, and how common each is. The last stands for the normal.
_FREEDOM = np.array([2.0, 3.0, 4.0, 6.0, 10.0, 20.0, 200.0])
_PRIOR = np.array([0.02, 0.03, 0.04, 0.04, 0.03, 0.06, 0.78])
_SCALES = np.geomspace(0.3, 2.0, 41)
# Values within one standard deviation are only counted, so ties and skew near the centre do not matter.
_EDGES = np.geomspace(1.0, 100.0, 60)


def fit_tails(values: Array) -> tuple[Array, Array]:
    """Degrees of freedom and scale (2, columns) of the upper and the lower tail of columns with variance 1.

    The largest value counts as little more than the next, so that one outlier cannot blunt the watch.
    Skew is seen in far fewer rows than a tail is, and makes the tail on its side heavy.
    """
    rows, skew, size = np.isfinite(values).sum(axis=0), skewness(values), np.nan_to_num(np.abs(values))
    most = TOP_GAP * np.partition(size.ravel(), -2)[-2]
    values = np.nan_to_num(np.clip(values, -most, most))
    freedom, scale, logs = np.empty((2, values.shape[1])), np.empty((2, values.shape[1])), []
    for signed in (values, -values):
        beyond, counts = signed > _EDGES[0], np.zeros((values.shape[1], len(_EDGES) + 1))
        np.add.at(counts, (np.nonzero(beyond)[1], np.searchsorted(_EDGES, signed[beyond])), 1)
        counts[:, 0] = rows - counts.sum(axis=1)
        logs.append(np.tensordot(counts, _log_chances(), 1))
    for side in range(2):
        # Without skew, each side tells of the other.
        posterior = _posterior(logs[side] + (skew == 0)[:, None, None] * logs[1 - side])
        heavy = (posterior.sum(axis=2).cumsum(axis=1) >= TAIL_CAUTION).argmax(axis=1)
        weights = posterior[np.arange(len(heavy)), heavy]
        freedom[side], scale[side] = _FREEDOM[heavy], weights @ _SCALES / weights.sum(axis=1)
    # A fit to the bulk may miss the few values that matter. The third largest must not be many times too
    # rare.
    third = np.sort([values, -values], axis=1)[:, -min(3, len(values))]
    least = third / beyond_chance(freedom, np.minimum(0.7 / np.maximum(rows, 1), 0.02))
    scale = np.maximum(np.maximum(scale, least), _unit_scale(freedom))
    # Limits lie far beyond the baseline's values, where a heavy tail may well be heavier still.
    freedom = np.where(freedom <= 10, np.maximum(0.8 * freedom, _FREEDOM[0]), freedom)
    by_skew = np.maximum(1 / np.maximum([skew, -skew], 1e-9), _FREEDOM[0])
    return np.minimum(freedom, by_skew), np.where(
        by_skew < freedom,
        np.maximum(scale * _unit_scale(by_skew) / _unit_scale(freedom), _unit_scale(by_skew)),
        scale,
    )


def skewness(values: Array) -> Array:
    """Each column's L-skewness without its furthest value; 0 unless it, or that of most columns, is beyond
    chance.

    It is 0.17 for a mild skew such as the Gumbel's, 0.33 for the exponential and 0.46 for the lognormal.
    """
    found, rows = np.zeros(values.shape[1]), np.maximum(np.isfinite(values).sum(axis=0), 1)
    for j, column in enumerate(np.sort(values, axis=0).T):
        if rows[j] > 4:
            column = column[: rows[j]] - column[rows[j] // 2]
            column = column[:-1] if column[-1] > -column[0] else column[1:]
            rank = np.linspace(0, 1, len(column))
            below = rank * (rank * (len(column) - 1) - 1) / (len(column) - 2)
            found[j] = column @ (6 * below - 6 * rank + 1) / max(column @ (2 * rank - 1), 1e-300)
    chance, usual = np.maximum(SKEW_ERRORS * 0.44 / np.sqrt(rows), MILD_SKEW), np.median(found)
    shared = usual * (len(found) > 2) * (abs(usual) > chance) * (np.abs(found - usual) < 2 * chance)
    return np.where(np.abs(found) > np.maximum(chance, np.abs(shared)), found, shared)


def beyond_chance(freedom: Array, chance: Array) -> Array:
    """The value that Student's t exceeds with a small chance, from the form of its far tail."""
    factor = np.maximum(0.7 / np.sqrt(freedom), 0.13)
    return np.sqrt(freedom * np.expm1(2 * np.log(factor / chance) / freedom))


def _unit_scale(freedom: Array) -> Array:
    """The scale at which Student's t has variance 1, as far as it has one."""
    return np.sqrt(np.maximum(freedom - 2, 0.7) / freedom)


def _posterior(logs: Array) -> Array:
    """Over (column, freedom, scale). The variables of one process tend to have similar tails."""
    likelihood, prior = np.exp(logs - logs.max(axis=(1, 2), keepdims=True)), _PRIOR[None]
    for _ in range(8):
        posterior = likelihood * prior[:, :, None]
        posterior /= posterior.sum(axis=(1, 2), keepdims=True)
        each = posterior.sum(axis=2)
        prior = _PRIOR + SHARED_TAILS * (each.sum(axis=0) - each)
    return posterior


@cache
def _log_chances() -> Array:
    """Of each bin, for each freedom and scale. With t = sqrt(freedom) tan(a), a has the
    density cos^(freedom-1)."""
    angles = np.linspace(0, np.pi / 2, 2001)
    chances = []
    for freedom in _FREEDOM:
        beyond = np.cumsum(np.cos(angles[::-1]) ** (freedom - 1))[::-1]
        tail = np.interp(
            np.arctan(_EDGES[:, None] / _SCALES / np.sqrt(freedom)), angles, beyond / beyond[0] / 2
        )
        chances.append(-np.diff(tail, axis=0, prepend=1, append=0))
    return np.log(np.maximum(np.stack(chances, axis=1), 1e-300))
