"""Each series' own autoregression, held as reflection coefficients (lags, series). NaN is a blank."""

import numpy as np

from assignable.arrays import Array
from assignable.constants import MOST_LAGS

_LONG = 5000


def reflections(series: Array, orders: Array | None = None) -> Array:
    """Burg's fit to centred columns. It is always stationary, and keeps each column's variance.

    Without `orders`, the Bayesian information criterion says whether a column has any lags. Further ones come
    cheaper, since leaving them out understates slow movement.
    """
    seen = np.isfinite(series)
    rows = np.maximum(seen.sum(axis=0), 2)
    most = min(MOST_LAGS, (len(series) + 12) // 20) if orders is None else int(orders.max())
    forward = backward = np.where(seen, series, 0.0)
    found, counts = np.zeros((2, most + 1, series.shape[1]))
    for lag in range(1, most + 1):
        seen = seen[1:] & seen[:-1]
        forward, backward = forward[1:] * seen, backward[:-1] * seen
        energy = np.einsum("tj,tj->j", forward, forward) + np.einsum("tj,tj->j", backward, backward)
        pairs = seen.sum(axis=0)
        k = 2 * np.einsum("tj,tj->j", forward, backward) / (energy + 1e-300) * (pairs > 0.2 * rows)
        k = np.clip(k, -1 + 1e-9, 1 - 1e-9)
        forward, backward = forward - k * backward, backward - k * forward
        found[lag], counts[lag] = k, pairs
    return _worthwhile(found, counts, rows, orders)


def reflections_of_long(values: Array) -> Array:
    """As `reflections`, of one column without blanks. Over thousands of rows the ends no longer matter, and
    the equations of Yule and Walker give the same in a tenth of the time."""
    if len(values) < _LONG:
        return reflections(values[:, None])
    products = np.array([values[lag:] @ values[: len(values) - lag] for lag in range(MOST_LAGS + 1)])
    found = np.append(0.0, reflections_of(products / (products[0] or 1.0)))[:, None]
    return _worthwhile(found, len(values), len(values))


def _worthwhile(found: Array, pairs: Array | int, rows: Array | int, orders: Array | None = None) -> Array:
    """`found` has a row for lag 0 too, and `pairs` says from how many each was found."""
    lags = np.arange(len(found))[:, None]
    if orders is None:
        # A negative first lag narrows the limits, so it needs twice the evidence.
        gains = np.cumsum(
            -pairs * np.log1p(-found * found) / np.where((found < 0) & (lags == 1), 2, 1), axis=0
        )
        dependent = (gains - lags * np.log(rows)).max(axis=0) > 0
        orders = dependent * (gains - 3 * lags).argmax(axis=0)
    return (found * (lags <= orders))[1 : orders.max(initial=0) + 1]


def reflections_of(correlations: Array) -> Array:
    """Of one series with these autocorrelations, from lag 0 (Levinson and Durbin)."""
    found, weights, left = [], np.zeros(0), 1.0
    for lag in range(1, len(correlations)):
        k = min(
            max((correlations[lag] - weights @ correlations[lag - 1 : 0 : -1]) / left, -1 + 1e-9), 1 - 1e-9
        )
        weights, left = np.append(weights - k * weights[::-1], k), left * (1 - k * k)
        found.append(k)
    return np.array(found)


def predictors(reflection: Array) -> tuple[Array, Array]:
    """With the last m values known: their weights [m, lag, series], and the error's deviation [m, series]."""
    order, count = reflection.shape
    weights = np.zeros((order + 1, order, count))
    for m, k in enumerate(reflection):
        weights[m + 1, :m], weights[m + 1, m] = weights[m, :m] - k * weights[m, :m][::-1], k
    return weights, np.sqrt(np.cumprod(np.vstack([np.ones(count), 1 - reflection**2]), axis=0))


def forecast_errors(series: Array, reflection: Array) -> Array:
    """Each value less its forecast, over that error's share of the deviation. NaN where a lag is blank."""
    weights, deviation = predictors(reflection)
    errors = series.copy()
    for lag, weight in enumerate(weights[-1], 1):
        used = weight != 0
        errors[lag:, used] -= weight[used] * series[:-lag, used]
        errors[:lag, used] = np.nan
    return errors / deviation[-1]


def autocorrelations(reflection: Array, lags: int) -> Array:
    """The model's, of shape (lags, series), from lag 0."""
    order, count = reflection.shape
    weights, found = predictors(reflection)[0], np.zeros((lags, count))
    found[0] = 1
    for lag in range(1, lags if order else 0):
        m = min(lag, order)
        found[lag] = np.einsum("kj,kj->j", weights[m, :m], found[lag - m : lag][::-1])
    return found


def sample_autocovariances(series: Array, lags: int) -> Array:
    """Of centred columns, shape (lags, series)."""
    seen, size = np.isfinite(series), 1 << (len(series) + lags).bit_length()
    spectrum = np.abs(np.fft.rfft(np.where(seen, series, 0.0).T, size)) ** 2
    return np.fft.irfft(spectrum)[:, :lags].T / np.maximum(seen.sum(axis=0), 1)


def power_at(reflection: Array, angle: float | Array) -> Array:
    """The spectrum at this many radians a row, against white noise. At 0 it is the rows in one stretch."""
    weights, deviation = predictors(reflection)
    response = 1 - np.exp(-1j * np.multiply.outer(angle, np.arange(1, len(reflection) + 1))) @ weights[-1]
    return (deviation[-1] / np.abs(response)) ** 2


def average_variance(autocovariance: Array, span: float, angle: float = 0.0) -> Array:
    """The variance of an exponentially weighted average with this memory, turning at
    `angle` radians a row."""
    lags = np.arange(len(autocovariance))
    weights = np.where(lags, 2, 1) * (1 - 1 / span) ** lags * np.cos(angle * lags)
    return np.maximum(weights @ autocovariance, 0) / (2 * span - 1)


def window_variances(autocovariance: Array, windows: tuple[int, ...]) -> Array:
    """The variances (windows, series) of plain means of this many rows."""
    lags, rows = np.arange(len(autocovariance)), np.array(windows)[:, None]
    return np.maximum(np.where(lags, 2, 1) * np.maximum(rows - lags, 0) / rows**2 @ autocovariance, 0)


def step_variances(correlations: Array, windows: tuple[int, ...]) -> Array:
    """The variances (windows, series) of the difference between the means of two stretches in a row."""
    both = tuple(2 * rows for rows in windows)
    return 4 * np.maximum(window_variances(correlations, windows) - window_variances(correlations, both), 0)
