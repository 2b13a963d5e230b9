"""Serial dependence and covariance, chosen by blocked cross-validation."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from assignable.arrays import Array
from assignable.process.innovations import InnovationFilter, prediction_errors
from assignable.process.linalg import power, spectral_radius

FOLDS = 10
MOST_LAGS = 6
# A persistence of 1 has no stationary distribution; this is as near as is numerically safe.
WANDERING = 0.99999
_SHRINKAGES = (1e-9, 1e-6, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1.0)
_ROWS_TO_CHOOSE_ON = 5000
_MOST_CROSSED_VARIABLES = 150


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
    none, own = np.zeros(p, dtype=int), _own_orders(series, lags)
    centred = series - np.nanmean(series, axis=0)
    lag_one = np.nansum(centred[1:] * centred[:-1], axis=0) / np.maximum(np.nansum(centred**2, axis=0), 1e-12)
    # Only positive dependence causes false alarms, so a short baseline's hint of the other kind is let go.
    own[(rows < 50) & (lag_one > -0.6) & (lag_one < 0)] = 0
    candidates = [Recipe(none)]
    if own.any():
        candidates.append(Recipe(own))
    if lags and not own.all() and lag_one.sum() > 0:
        candidates.append(Recipe(np.maximum(own, 1)))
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
    # Ignoring real dependence floods a user with alarms, so independence gets no benefit of the doubt.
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
    return min(MOST_LAGS, (len(series) + 12) // 24, max(600 // series.shape[1], 1))


def _folds(series: Array) -> Iterator[tuple[slice, Array]]:
    # Large covariances are dear to invert, and gain little from more folds.
    folds = min(FOLDS if series.shape[1] <= 200 else 4, len(series))
    edges = np.linspace(0, len(series), folds + 1).astype(int)
    for block in map(slice, edges[:-1], edges[1:]):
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
    for j in np.flatnonzero(recipe.orders):
        ar[: recipe.orders[j], j, j] = _own_coefficients(centred[:, j], int(recipe.orders[j]))
    if recipe.orders.all() and recipe.order == 1 and p >= 4:
        ar = _borrow_persistence(ar, int(seen.sum(axis=0).min()))
    if recipe.crossed:
        ar = _with_cross_terms(centred, ar, recipe)
    errors = prediction_errors(centred, ar)
    seen = np.isfinite(errors)
    errors = np.where(seen, errors, 0.0)
    counts = np.maximum(seen.sum(axis=0) - 1 - recipe.orders, 1)
    scatter = errors.T @ errors
    # A variable may be constant outside one block; it has variance 1 over the whole baseline.
    variances = np.where(np.diag(scatter) > 1e-20, np.diag(scatter) / counts, 1e-2)
    if not (seen == seen[:, :1]).all():
        shared = (errors**2).T @ seen
        values, vectors = np.linalg.eigh(scatter / np.sqrt(shared * shared.T + 1e-300))
        scatter = (vectors * np.abs(values)) @ vectors.T
    scale = np.sqrt(variances / np.maximum(np.diag(scatter), 1e-20))
    scatter *= np.outer(scale, scale)
    np.fill_diagonal(scatter, variances)
    return centre, ar, scatter


def _shrink(scatter: Array, shrinkage: float) -> Array:
    return (1 - shrinkage) * scatter + shrinkage * np.diag(np.diag(scatter))


def _lagged(values: Array, order: int) -> Array:
    """Complete rows of (y[t], y[t-1], ..., y[t-order])."""
    rows = sliding_window_view(values, order + 1)[:, ::-1]
    return rows[np.isfinite(rows.sum(axis=1))]


def _own_orders(series: Array, most: int) -> Array:
    """Each variable's order by the Bayesian information criterion."""
    orders = np.zeros(series.shape[1], dtype=int)
    for j, values in enumerate(series.T):
        for lags in range(most, 0, -1):
            rows = _lagged(values - np.nanmean(values), lags)
            if len(rows) >= 8 * lags:
                triangle = np.asarray(np.linalg.qr(np.roll(rows, -1, axis=1), mode="r"))
                left = np.cumsum(triangle[::-1, -1] ** 2)[::-1]
                orders[j] = np.argmin(
                    len(rows) * np.log(left + 1e-20) + np.log(len(rows)) * np.arange(lags + 1)
                )
                break
    return orders


def _own_coefficients(values: Array, order: int) -> Array:
    """Least squares, with the persistence (the coefficients' sum) moved up to a cautious value.

    Its estimate is biased low, and too low a value turns ordinary wander into alarms. Where the baseline
    cannot rule out a random walk (Dickey-Fuller), the variable is taken as one.
    """
    rows = _lagged(values, order)
    if len(rows) <= max(order + 2, 0.3 * np.isfinite(values).sum()):
        return np.zeros(order)
    target, lags = rows[:, 0], rows[:, 1:]
    inverse = np.linalg.inv(lags.T @ lags + 1e-9 * np.eye(order))
    coefficients = inverse @ (lags.T @ target)
    persistence = coefficients.sum()
    error = np.sqrt(np.sum((target - lags @ coefficients) ** 2) / (len(rows) - order - 1) * inverse.sum())
    cautious = persistence + max(1 + 3 * persistence, 0) / len(rows) + 0.3 * error
    if cautious > WANDERING or (1 - persistence < 2.9 * error and persistence > 0.87):
        cautious = WANDERING
    coefficients += inverse.sum(axis=1) / inverse.sum() * (cautious - persistence)
    return _stable(coefficients[:, None, None])[:, 0, 0]


def _borrow_persistence(ar: Array, rows: int) -> Array:
    """Where the variables' persistences differ only by chance, raise the low ones to the usual."""
    persistence = np.einsum("kjj->j", ar)
    usual = np.median(persistence)
    chance = 1.5 * (1 - min(usual**2, 0.75)) / max(rows, 1)
    return ar + np.diag(
        min(chance / (persistence.var() + 1e-12), 1) * np.maximum(min(usual, 0.9) - persistence, 0)
    )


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
    if radius < 1 - 1e-7:
        return ar
    return ar * ((WANDERING / radius) ** np.arange(1, len(ar) + 1))[:, None, None]
