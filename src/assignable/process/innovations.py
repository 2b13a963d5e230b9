"""What each row adds to what earlier rows foretold."""

from functools import cached_property

import numpy as np

from assignable.arrays import Array
from assignable.process.blanks import arrangements, filled
from assignable.process.linalg import power, stationary_covariance


def subgroup_means(values: Array) -> tuple[Array, Array]:
    """Means over axis -2 that skip blanks, and how many values each has."""
    if values.shape[-2] == 1:
        return values[..., 0, :], np.ones((1,) * (values.ndim - 1))
    counts = np.isfinite(values).sum(axis=-2)
    return np.where(counts, np.nansum(values, axis=-2) / np.maximum(counts, 1), np.nan), counts


def prediction_errors(series: Array, ar: Array) -> Array:
    """y[t] - sum_k ar[k] y[t-k-1] for series (..., order + time, p); NaN where a needed value is blank."""
    order, length = len(ar), series.shape[-2]
    if not order:
        return series
    errors = series[..., order:, :].copy()
    for k, weights in enumerate(ar):
        lagged, own = series[..., order - k - 1 : length - k - 1, :], np.diag(weights)
        if np.count_nonzero(weights) > np.count_nonzero(own):
            errors -= lagged @ weights.T
        else:
            np.subtract(errors, lagged * own, out=errors, where=True if own.all() else own != 0)
    return errors


class InnovationFilter:
    """Innovations with the same covariance on every row, whatever is blank.

    Where earlier values are blank, as at the start of a stream, a row is predicted from those that are there
    and its larger error is scaled down. A blank cell gets the innovation that the row's other cells imply,
    so it is no evidence of anything.
    """

    def __init__(self, ar: Array, covariance: Array) -> None:
        self.ar, self.covariance = ar, covariance

    def start(self, runs: int) -> Array:
        return np.full((runs, len(self.ar), len(self.covariance)), np.nan)

    def __call__(self, rows: Array, lags: Array) -> tuple[Array, Array]:
        """Innovations of standardised rows (runs, time, p) that follow `lags`, and the next lags."""
        order = len(self.ar)
        series = np.concatenate([lags, rows], axis=1) if order else rows
        errors = prediction_errors(series, self.ar)
        if np.isnan(errors.sum()):
            errors = errors if order else errors.copy()
            run, time = np.nonzero(np.isnan(errors @ np.ones(errors.shape[2])))
            recent = series[run[:, None], time[:, None] + np.arange(order, -1, -1)].reshape(len(run), -1)
            errors[run, time] = self._around_blanks(recent)
        return errors, series[:, series.shape[1] - order :].copy()

    def _around_blanks(self, recent: Array) -> Array:
        """For rows of (y[t], y[t-1], ...). The work grows with the number of blanks, not of variables."""
        p = len(self.covariance)
        now, past = recent[:, :p], recent[:, p:]
        if not past.size:
            return filled(now, self._precision)
        gaps = np.isnan(past)
        errors = now - filled(past, self._past_precision) @ self._forecast
        white = filled(errors, self._precision) @ self._whitener
        for columns, rows in arrangements(np.hstack([np.isnan(now), gaps])):
            lags = columns[columns >= p] - p
            if not len(lags):
                continue
            # What the blank lags leave unknown adds spread' spread to the white errors' covariance.
            spread = power(self._past_precision[lags[:, None], lags], -0.5) @ self._white_forecast[lags]
            unseen = np.linalg.qr(self._whitener[:, columns[columns < p]])[0]
            spread -= spread @ unseen @ unseen.T
            excess, axes = np.linalg.eigh(spread @ spread.T)
            root = np.sqrt(1 + np.maximum(excess, 0))
            white[rows] -= white[rows] @ spread.T @ (axes / (root * (1 + root))) @ axes.T @ spread
        return white @ self.covariance @ self._whitener

    @cached_property
    def _whitener(self) -> Array:
        return power(self.covariance, -0.5)

    @cached_property
    def _precision(self) -> Array:
        return self._whitener @ self._whitener

    @cached_property
    def _forecast(self) -> Array:
        return np.vstack(list(self.ar.swapaxes(1, 2)))

    @cached_property
    def _white_forecast(self) -> Array:
        return self._forecast @ self._whitener

    @cached_property
    def _past_precision(self) -> Array:
        size = len(self._forecast)
        return power(stationary_covariance(self.ar, self.covariance)[:size, :size], -1.0)
