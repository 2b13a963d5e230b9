"""Columns and rows of a baseline that do not show the process's ordinary variation."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from assignable.arrays import Array
from assignable.process.dependence import Dynamics
from assignable.process.health import Tie
from assignable.process.tails import wild_rows

_SHORTEST_STRETCH = 5


def find_ties(values: Array, names: Sequence[str]) -> list[Tie]:
    """Columns of values (rows, p) that are constant, or a linear function of an earlier column."""
    low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
    tolerance = 1e-12 * np.maximum(np.abs(low), np.abs(high))
    constant = high - low <= tolerance
    ties = {
        j: Tie(names[j], None, float(low[j]), 0.0, float(2 * tolerance[j]))
        for j in np.flatnonzero(constant).tolist()
    }
    mean, sigma = np.nanmean(values, axis=0), np.where(constant, 1.0, np.nanstd(values, axis=0))
    z = np.nan_to_num((values - mean) / sigma)
    z /= np.maximum(np.linalg.norm(z, axis=0), 1e-300)
    correlation = z.T @ z
    for source, j in np.argwhere(np.triu(np.abs(correlation) > 1 - 1e-10, 1)).tolist():
        # Coarse gauges agree by chance on few rows; a copy must be seen at several levels.
        if j in ties or source in ties or len(np.unique(z[:1000, j])) <= 3:
            continue
        slope = float(np.sign(correlation[source, j]) * sigma[j] / sigma[source])
        intercept, allowed = (
            float(mean[j] - slope * mean[source]),
            0.01 * float(robust_scale(values[:, [j]])[0]),
        )
        # One wild row, such as a logger's -9999 in every column, makes any two columns correlate.
        if np.nanmax(np.abs(values[:, j] - intercept - slope * values[:, source])) <= allowed / 2:
            ties[j] = Tie(names[j], names[source], intercept, slope, allowed)
    return [ties[j] for j in sorted(ties)]


def robust_scale(values: Array) -> Array:
    """Each column's standard deviation from its central values, or from all if those are equal."""
    low, high = np.nanquantile(values, [0.16, 0.84], axis=0)
    return np.where(high - low > 1e-12 * np.abs(high), (high - low) / 2, np.nanstd(values, axis=0))


def robustly_standardised(values: Array) -> Array:
    """Centred, scaled and bounded so that no wild value can swamp the rest in arithmetic."""
    scale = np.maximum(robust_scale(values), 1e-300)
    return np.clip((values - np.nanmedian(values, axis=0)) / scale, -1000, 1000)


def gauge_steps(series: Array) -> Array:
    """Each column's resolution: 0 unless one value recurs often, else the gap that makes most of the spread.

    The smallest gap will not do: averaging in a historian leaves a few values between the gauge's levels.
    """
    steps = np.zeros(series.shape[1])
    for j, column in enumerate(series.T):
        levels, counts = np.unique(column[np.isfinite(column)], return_counts=True)
        if len(levels) > 1 and counts.max() >= max(0.15 * counts.sum(), 3):
            gaps, below = np.diff(levels), np.cumsum(counts)[:-1] / counts.sum()
            order = np.argsort(gaps)
            # A lone wild value must not pass for a level.
            inner = np.minimum(below, 1 - below) * counts.sum() > max(0.02 * counts.sum(), 2)
            spread = np.cumsum((gaps * below * (1 - below) * inner)[order])
            steps[j] = gaps[order][np.searchsorted(spread, spread[-1] / 2)]
    return steps


def dither(series: Array) -> Array:
    """Blur rounded values over their gauge step, so that ties do not make all else look wild."""
    return series + 0.4 * gauge_steps(series) * np.random.default_rng(0).standard_normal(series.shape).clip(
        -2.5, 2.5
    )


def surprising_rows(series: Array, model: Dynamics) -> Array:
    """Rows that are outliers only given the rows before them or the other variables."""
    errors = model.innovations(series, slice(0, None))
    adjusted = np.where(np.isnan(series), np.nan, np.linalg.solve(model.innovation, errors.T).T)
    rows = np.flatnonzero(wild_rows(adjusted))
    found = np.zeros(len(series), dtype=bool)
    # An outlier also spoils the forecasts of the next rows, which are not at fault.
    found[rows[np.diff(rows, prepend=-np.inf) > len(model.ar)]] = True
    return found


def unstable_stretch(series: Array) -> tuple[int, int, int] | None:
    """The stretch (start, stop, variable) that most clearly sits at another level, if there is one.

    It must explain the variable clearly better than autocorrelation does, and be the smaller part.
    """
    best, found = 0.0, None
    restless = np.array([_restless(column[np.isfinite(column)]) for column in series.T])
    for j, column in enumerate(series.T):
        rows = np.flatnonzero(np.isfinite(column))
        if len(rows) < 4 * _SHORTEST_STRETCH:
            continue
        values = column[rows]
        start, stop = _most_different(np.clip(values, *np.quantile(values, [0.01, 0.99])))
        inside = np.zeros(len(values), dtype=bool)
        inside[start:stop] = True
        step = np.median(values[inside]) - np.median(values[~inside])
        gain = _surprise(values) - _surprise(values - step * inside)
        gain -= 6 + 3 * np.log(len(values)) + 2 * np.log(series.shape[1])
        # Where another variable wanders, modest changes of level are how the plant runs.
        if np.delete(restless, j).any() and abs(step) < 6 * np.std(values[~inside]):
            continue
        if gain > best and abs(step) > 7 * _wander(values - step * inside):
            best, found = gain, (int(rows[start]), int(rows[stop - 1]) + 1, j)
    return found


def _restless(values: Array) -> bool:
    return bool(np.mean(np.diff(values) ** 2) < 0.1 * values.var())


def _most_different(values: Array) -> tuple[int, int]:
    """The interval, at most half the rows, whose mean differs most significantly from the rest."""
    n = len(values)
    sums = np.concatenate([[0], np.cumsum(values - values.mean())])

    def strength(start: Array | int, stop: Array | int) -> Array:
        length = np.asarray(stop - start)
        allowed = (length >= _SHORTEST_STRETCH) & (length <= n // 2)
        return allowed * (sums[stop] - sums[start]) ** 2 / np.maximum(length * (n - length), 1)

    edges = np.arange(n + 1)
    lengths = np.unique(np.geomspace(_SHORTEST_STRETCH, n // 2, 16).astype(int))
    scans = [strength(edges[:-length], edges[length:]) for length in lengths]
    which = int(np.argmax([scan.max() for scan in scans]))
    stop = int(scans[which].argmax() + lengths[which])
    for _ in range(2):
        start = int(strength(edges, stop).argmax())
        stop = int(strength(start, edges).argmax())
    return (start, stop) if stop > start else (0, _SHORTEST_STRETCH)


def _surprise(values: Array) -> float:
    """Minus twice the log likelihood, with heavy tails, of forecasts from the means of the last rows."""
    sums, now = np.concatenate([[0], np.cumsum(values)]), np.arange(2, len(values))
    means = [(sums[now] - sums[np.maximum(now - span, 0)]) / np.minimum(now, span) for span in (1, 2, 6, 20)]
    design = np.column_stack([np.ones(len(now)), *means])
    squares = (values[2:] - design @ np.linalg.lstsq(design, values[2:])[0]) ** 2
    scale = squares.mean() + 1e-20
    for _ in range(5):
        scale = np.mean(6 * squares / (5 + squares / scale)) + 1e-20
    return float(len(squares) * np.log(scale) + 6 * np.log1p(squares / (5 * scale)).sum())


def _wander(values: Array) -> float:
    """The standard deviation of the moving mean of 25 rows."""
    return float(np.convolve(values, np.full(25, 1 / 25), "valid").std())
