"""The bank's scores in control, on simulations that hold its doubt about the baseline.

Each view is simulated by itself. A model of the measurements that is fair to every variable's own course does
not keep the tight relations between them, and would seem to break those all the time.
"""

from collections.abc import Iterator

import numpy as np

from assignable.arrays import Array
from assignable.constants import CLIP, SPREAD_SPANS
from assignable.faults.noise import autoregress, resampled
from assignable.faults.scenario import Seed
from assignable.monitors.bank.monitor import VALUES_PER_CHUNK, Bank, Reading
from assignable.process.autoregression import predictors
from assignable.process.blanks import pairwise_correlation
from assignable.process.tails import beyond_chance
from assignable.process.views import Views


def rehearse(bank: Bank, runs: int, rows: int, seed: Seed) -> Iterator[Array]:
    """Scores (runs, some rows), in pieces. Surprises are drawn from the baseline's, whole rows at a time.

    Each run has its own error in every view's mean and spread, as large as the baseline leaves likely.
    """
    process, rng = bank.process, np.random.default_rng(seed)
    views, p, q = process.views, len(process.names), len(process.views)
    spread, axes = np.linalg.eigh(pairwise_correlation(views.surprises))
    root = (axes * np.sqrt(np.maximum(spread, 0)))[:, spread > 1e-3].T

    def gaussian(*shape: int) -> Array:
        return (rng.standard_normal((int(np.prod(shape)), len(root))) @ root).reshape(*shape, q)

    def scale_error(freedom: Array) -> Array:
        return np.sqrt(freedom / rng.chisquare(freedom, (runs, 1, q)))

    pool = np.where(np.isnan(views.surprises), gaussian(len(views.surprises)), views.surprises)
    pool -= pool.mean(axis=0)
    weights, deviation = predictors(views.reflection)
    dependent, order = views.reflection.any(axis=0), len(views.reflection)
    surprise_error = scale_error(np.where(dependent, views.spread_rows, views.freedom[0]))
    level_error = np.where(dependent, scale_error(views.freedom[3]), surprise_error)
    offset = gaussian(runs, 1) * np.sqrt(views.mean_doubt) * level_error
    lags = gaussian(runs, order)
    for m in range(1, order):
        lags[:, m] = lags[:, m] * deviation[m] + np.sum(weights[m, :m] * lags[:, m - 1 :: -1], axis=1)
    state, step = bank.start(runs), max(4 * VALUES_PER_CHUNK // (runs * q), 16)
    for start in range(0, rows, step):
        surprises = levels = resampled(gaussian(runs, min(step, rows - start)), pool, 1, rng)
        _add_tails(surprises, views, rng)
        if order:
            levels = np.concatenate([lags, surprises * deviation[-1]], axis=1)
            autoregress(levels, weights[-1], work=levels.size * order)
            lags, levels = levels[:, -order:].copy(), levels[:, order:]
        levels = _by_series(levels * level_error + offset)
        surprises = _by_series(surprises * surprise_error + offset * ~dependent) if order else levels
        inside = None
        if process.subgroup > 1:
            shape, parts = (runs, levels.shape[2]), process.subgroup - 1.0
            # The chi-square that varies as much as the baseline's squares did, less the surprise's part.
            freedom = np.clip(views.square_freedom[0, :p] / (2 * SPREAD_SPANS[0] - 1) - 1, 0.5, parts)
            inside = rng.chisquare(freedom, (*shape, p)) / freedom, np.full(shape, parts)
        yield bank.weigh(Reading(levels, surprises, inside), state).score


def _add_tails(surprises: Array, views: Views, rng: np.random.Generator) -> None:
    """Put in the values that are too rare for the baseline to hold, from each side's fitted tail."""
    cells = surprises.reshape(-1, surprises.shape[2])
    # Tails that a baseline is merely too short to rule out are left to the bank's own doubt.
    chance = (views.surprise_clip < CLIP) / (2 * np.maximum(views.rows, 50))
    for side, sign in enumerate((1, -1)):
        series = np.repeat(np.arange(len(views)), rng.binomial(len(cells), chance))
        rarer = chance[series] * np.exp(-rng.exponential(size=len(series)))
        size = views.tail_scale[side, series] * beyond_chance(views.tail[side, series], rarer)
        cells[rng.integers(len(cells), size=len(series)), series] = sign * size


def _by_series(values: Array) -> Array:
    return np.ascontiguousarray(values.swapaxes(1, 2))
