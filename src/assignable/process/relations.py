"""What the other variables say that each should be, in levels."""

import numpy as np

from assignable.arrays import Array
from assignable.constants import LINK
from assignable.process.autoregression import forecast_errors, power_at, reflections
from assignable.process.blanks import filled, pairwise_correlation
from assignable.process.folds import blocks

_RIDGES = np.array([1e-8, 1e-6, 1e-5, 1e-4, 1e-3, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0])


def fit_relations(series: Array) -> tuple[Array, Array]:
    """For standardised rows (time, p): a precision matrix, and each variable's residual on the others.

    Row j of the precision, over its diagonal, is j's ridge regression. Each residual comes from a fit that
    did not see its block of rows. Unrelated variables are left out, so that one's wander cannot leak into
    another.
    """
    precision, residuals = np.eye(series.shape[1]), series.copy()
    for group in related_groups(series):
        precision[np.ix_(group, group)], residuals[:, group] = _ridge(series[:, group])
    return precision, residuals


def related_groups(series: Array, least: int = 2) -> list[Array]:
    """The sets of `least` variables or more that are linked by correlation beyond chance, in
    levels or in surprises."""
    p, reflection = series.shape[1], reflections(series)
    stretch = np.maximum(power_at(reflection, 0.0), 1)
    linked = np.eye(p, dtype=bool)
    for values, repeats in (
        (series, np.minimum.outer(stretch, stretch)),
        (forecast_errors(series, reflection), 1),
    ):
        seen = 1.0 * np.isfinite(values)
        fisher = np.arctanh(np.clip(pairwise_correlation(values), -1 + 1e-12, 1 - 1e-12))
        linked |= fisher**2 * (seen.T @ seen / repeats - 3) > LINK + 2 * np.log(max(p * (p - 1) / 2, 1))
    label = np.arange(p)
    while (label != (lowest := np.where(linked, label, p).min(axis=1))).any():
        label = lowest
    return [np.flatnonzero(label == each) for each in np.flatnonzero(np.bincount(label) >= least)]


def _ridge(series: Array) -> tuple[Array, Array]:
    seen = np.isfinite(series)
    used = seen.any(axis=1)
    values, unseen = _completed(series[used])
    scatter, total = values.T @ values, values.sum(axis=0)
    folds = []
    for block in blocks(*values.shape):
        part, rest = values[block], len(values) - len(values[block])
        centre = (total - part.sum(axis=0)) / rest
        covariance = (scatter - part.T @ part) / rest - np.outer(centre, centre) + unseen
        spread, axes = np.linalg.eigh(covariance)
        folds.append(((part - centre) @ axes, np.maximum(spread, 0), axes))

    def held_out(ridge: float) -> Array:
        parts = [
            (on / (spread + ridge)) @ axes.T / (axes**2 @ (1 / (spread + ridge)))
            for on, spread, axes in folds
        ]
        return np.where(seen[used], np.vstack(parts), np.nan)

    losses = np.array([np.log(np.nanmean(held_out(ridge) ** 2, axis=0) + 1e-300).mean() for ridge in _RIDGES])
    # Of ridges that do about as well, the largest is the least upset by a small change in the plant.
    ridge = _RIDGES[losses <= losses.min() + 0.02][-1]
    residuals = np.full_like(series, np.nan)
    residuals[used] = held_out(ridge)
    return np.linalg.inv(scatter / len(values) + unseen + ridge * np.eye(len(scatter))), residuals


def _completed(series: Array) -> tuple[Array, Array]:
    """Blanks filled by two rounds of expectation-maximisation, and the variance that filling leaves out."""
    blank, p = np.isnan(series).mean(axis=0), series.shape[1]
    values, unseen = series, np.zeros((p, p))
    if blank.any():
        covariance = pairwise_correlation(series) + max(blank.mean(), p / len(series)) * np.eye(p)
        for _ in range(2):
            precision = np.linalg.inv(covariance)
            values, unseen = filled(series, precision), np.diag(blank / precision.diagonal())
            covariance = values.T @ values / len(values) + unseen + p / len(series) / 100 * np.eye(p)
    return values, unseen
