"""Columns and rows of a baseline that do not show the process's ordinary variation."""

from collections.abc import Sequence

import numpy as np

from assignable.arrays import Array
from assignable.constants import WILD, WILD_GAP
from assignable.process.autoregression import forecast_errors, reflections
from assignable.process.blanks import filled, pairwise_correlation
from assignable.process.gauges import gauge_steps
from assignable.process.health import Tie
from assignable.process.tails import skewness

FARTHEST = 1000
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
    """Each column's standard deviation from its central half, or from all values if those are equal."""
    centre = np.nanmedian(values, axis=0)
    scale = 1.4826 * np.nanmedian(np.abs(values - centre), axis=0)
    return np.where(scale > 1e-12 * np.abs(centre), scale, np.nanstd(values, axis=0))


def robustly_standardised(values: Array) -> Array:
    """Centred, scaled and bounded so that no wild value can swamp the rest in arithmetic.

    Rounded values are blurred over their gauge's step, so that ties do not make all else look wild.
    """
    blur = np.random.default_rng(0).standard_normal(values.shape).clip(-2.5, 2.5)
    values = values + 0.4 * gauge_steps(values) * blur
    scale = np.maximum(robust_scale(values), 1e-300)
    return np.clip((values - np.nanmedian(values, axis=0)) / scale, -FARTHEST, FARTHEST)


def wild_cells(series: Array) -> Array:
    """The values of (time, columns) that stand far out, and clear of all others.

    The more there are, the wider that gap must be: a few may be a logger's error code, but many are a level.
    """
    signed = (series - np.nanmedian(series, axis=0)) / np.maximum(robust_scale(series), 1e-300)
    # The long side of a skewed column is judged on a logarithmic scale, up to where error codes lie.
    bend = np.maximum(2 * skewness(np.clip(signed, -WILD, WILD)) * np.sign(signed), 1e-9)
    size = np.maximum(np.log1p(bend * np.abs(signed)) / bend, np.abs(signed) / 20)
    rows, ranked = np.maximum(np.isfinite(series).sum(axis=0), 1), -np.sort(-np.nan_to_num(size), axis=0)
    share = np.arange(len(series) - 1)[:, None] / rows
    apart = (ranked[:-1] > WILD * (1 + 10 / rows)) & (ranked[:-1] > WILD_GAP * (1 + 20 * share) * ranked[1:])
    return size >= np.where(apart & (share < 1 / 3), ranked[:-1], np.inf).min(axis=0, initial=np.inf)


def surprising_rows(series: Array) -> Array:
    """Rows that are outliers only given the rows before them or the other variables."""
    series = series - np.nanmean(series, axis=0)
    reflection = reflections(series)
    errors = forecast_errors(series, reflection)
    errors = errors[:, np.isfinite(errors).sum(axis=0) > 2]
    errors /= np.maximum(np.nanstd(errors, axis=0), 1e-12)
    p = errors.shape[1]
    precision = np.linalg.inv(pairwise_correlation(errors) + (p / len(errors)) ** 2 * np.eye(p))
    adjusted = np.where(np.isnan(errors), np.nan, filled(errors, precision) @ precision)
    rows = np.flatnonzero(wild_cells(adjusted).any(axis=1))
    found = np.zeros(len(series), dtype=bool)
    # An outlier also spoils the forecasts of the next rows, which are not at fault.
    found[rows[np.diff(rows, prepend=-np.inf) > len(reflection)]] = True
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
