"""The vector autoregression that the simulator and the classifiers use, chosen on held-out blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from assignable.arrays import Array
from assignable.process.autoregression import predictors, reflections
from assignable.process.blanks import pairwise_correlation
from assignable.process.folds import blocks
from assignable.process.innovations import InnovationFilter, prediction_errors
from assignable.process.linalg import power, spectral_radius

_SHRINKAGES = (1e-9, 1e-6, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1.0)
_MOST_LAGS = 6
_ROWS_TO_CHOOSE_ON = 5000
_MOST_CROSSED_VARIABLES = 150
# A persistence of 1 has no stationary distribution, and simulated runs would start far from the baseline.
_MOST_PERSISTENT = 0.999


@dataclass(frozen=True, eq=False)
class Recipe:
    """Each variable's own number of lags; then ridge regression on `crossed` lags of all variables."""

    orders: Array
    crossed: int = 0
    ridge: float = 0.0
    shrinkage: float = 1e-9

    @property
    def order(self) -> int:
        return max(int(self.orders.max()), self.crossed)

    def __str__(self) -> str:
        if self.crossed:
            return f"ridge vector autoregression, up to {self.order} lags"
        return (
            f"each variable's own autoregression, up to {self.order} lags"
            if self.order
            else "independent rows"
        )


@dataclass(frozen=True, eq=False)
class Dynamics:
    centre: Array
    ar: Array
    innovation: Array

    def innovations(self, series: Array, rows: slice) -> Array:
        """Of some rows of a series, given those before them."""
        step, order = InnovationFilter(self.ar, self.innovation), len(self.ar)
        before = series[max(rows.start - order, 0) : rows.start] - self.centre
        lags = np.concatenate([step.start(1)[:, len(before) :], before[None]], axis=1)
        return step((series[rows] - self.centre)[None], lags)[0][0]


def fit_dynamics(series: Array, recipe: Recipe) -> Dynamics:
    """Fit standardised rows (time, p), in which NaN marks what is blank or left out."""
    centre, ar, scatter = _fit(series, recipe)
    return Dynamics(centre, ar, _shrink(scatter, recipe.shrinkage))


def choose_recipe(series: Array) -> Recipe:
    """The simplest recipe that no other clearly beats on held-out blocks."""
    series = (
        series[np.isfinite(series).any(axis=1)][-_ROWS_TO_CHOOSE_ON:]
        if len(series) > _ROWS_TO_CHOOSE_ON
        else series
    )
    rows, p = series.shape
    lags = _most_lags(series)
    own = np.count_nonzero(reflections(series - np.nanmean(series, axis=0))[:lags], axis=0)
    candidates = [Recipe(0 * own), *([Recipe(own)] if own.any() else [])]
    if 1 < p <= _MOST_CROSSED_VARIABLES and np.isfinite(series).all(axis=1).sum() > max(100, 3 * p):
        candidates += [Recipe(own, crossed, ridge) for crossed in (1, 2) for ridge in (1, 0.1, 0.01)]
    scored = [_held_out_losses(series, recipe) for recipe in candidates]
    # Cross terms pass one variable's wander on to the others, so they must earn their place.
    toll = 0.1 * p * rows / len(scored[0][1])
    scored = [
        (recipe, losses + toll * (recipe.crossed > 0) + 0.1 * np.count_nonzero(recipe.orders))
        for recipe, losses in scored
    ]
    best = min((losses for _, losses in scored), key=np.sum)
    # Windows without the real dependence would mislead training, so independence gets no benefit of the
    # doubt.
    return next(
        recipe
        for recipe, losses in scored
        if np.mean(losses - best) <= (recipe.order > 0) * np.std(losses - best) / np.sqrt(len(best))
    )


def held_out_residuals(series: Array, recipe: Recipe) -> Array:
    """Whitened innovations (time, p), each from a fit that did not see its block; NaN for a blank row."""
    residuals = np.full_like(series, np.nan)
    for block, rest in _folds(series):
        model = fit_dynamics(rest, recipe)
        residuals[block] = model.innovations(series, block) @ power(model.innovation, -0.5)
    residuals[np.isnan(series).all(axis=1)] = np.nan
    return residuals


def _most_lags(series: Array) -> int:
    """Fewer for a short baseline, and for a wide one, where the cost grows as (lags x variables)³."""
    return min(_MOST_LAGS, (len(series) + 12) // 24, max(600 // series.shape[1], 1))


def _folds(series: Array) -> Iterator[tuple[slice, Array]]:
    for block in blocks(*series.shape):
        rest = series.copy()
        rest[block] = np.nan
        yield block, rest


def _held_out_losses(series: Array, recipe: Recipe) -> tuple[Recipe, Array]:
    """The recipe with its best shrinkage, and each fold's loss: a Gaussian one with outliers damped."""
    p, levels = series.shape[1], np.array(_SHRINKAGES)[:, None]
    losses = []
    for block, rest in _folds(series):
        centre, ar, scatter = _fit(rest, recipe)
        filled = np.nan_to_num(series[max(block.start - len(ar), 0) : block.stop] - centre)
        filled = np.pad(filled, ((max(len(ar) - block.start, 0), 0), (0, 0)))
        seen = np.isfinite(series[block])
        seen[: max(_most_lags(series) - block.start, 0)] = False
        scale = np.sqrt(np.diag(scatter))
        errors = (prediction_errors(filled, ar) * seen / scale)[seen.any(axis=1)]
        values, vectors = np.linalg.eigh(scatter / np.outer(scale, scale))
        shrunk = (1 - levels) * np.maximum(values, 0) + levels
        distances = (1 / shrunk) @ ((errors @ vectors) ** 2).T
        volume = np.log(shrunk).sum(axis=1) + 2 * np.log(scale).sum()
        losses.append((p + 20) * np.log1p(distances / 20).sum(axis=1) + len(errors) * volume)
    table = np.array(losses)
    best = int(table.sum(axis=0).argmin())
    return replace(recipe, shrinkage=_SHRINKAGES[best]), table[:, best]


def _fit(series: Array, recipe: Recipe) -> tuple[Array, Array, Array]:
    seen = np.isfinite(series)
    centre = np.nansum(series, axis=0) / np.maximum(seen.sum(axis=0), 1)
    centred, p = series - centre, series.shape[1]
    ar = np.zeros((recipe.order, p, p))
    own = predictors(reflections(centred, recipe.orders))[0][-1]
    ar[: len(own), np.arange(p), np.arange(p)] = own
    if recipe.crossed:
        ar = _with_cross_terms(centred, ar, recipe)
    errors = prediction_errors(centred, ar)
    seen = np.isfinite(errors)
    counts, squares = np.maximum(seen.sum(axis=0) - 1 - recipe.orders, 1), np.nansum(errors**2, axis=0)
    # A variable may be constant outside one block; it has variance 1 over the whole baseline.
    scale = np.sqrt(np.where(squares > 1e-20, squares / counts, 1e-2))
    return centre, ar, pairwise_correlation(errors) * np.outer(scale, scale)


def _shrink(scatter: Array, shrinkage: float) -> Array:
    return (1 - shrinkage) * scatter + shrinkage * np.diag(np.diag(scatter))


def _with_cross_terms(centred: Array, own: Array, recipe: Recipe) -> Array:
    """Add what the last rows of all variables foretell of each one's own innovations."""
    p, order = centred.shape[1], len(own)
    errors = prediction_errors(centred, own)
    lags = np.hstack([centred[order - k : len(centred) - k] for k in range(1, recipe.crossed + 1)])
    complete = np.isfinite(errors.sum(axis=1) + lags.sum(axis=1))
    errors, lags = errors[complete], lags[complete]
    # Half the penalty follows the innovations, so that relations with little variance are not drowned.
    penalty = np.kron(np.eye(recipe.crossed), errors.T @ errors + max(len(lags), 1) * np.eye(p)) / 2
    weights = np.linalg.solve(lags.T @ lags + recipe.ridge * penalty, lags.T @ errors)
    ar = own.copy()
    ar[: recipe.crossed] += weights.reshape(recipe.crossed, p, p).transpose(0, 2, 1)
    return _stable(ar)


def _stable(ar: Array) -> Array:
    radius = spectral_radius(ar)
    if radius < _MOST_PERSISTENT:
        return ar
    return ar * ((_MOST_PERSISTENT / radius) ** np.arange(1, len(ar) + 1))[:, None, None]
