"""What each row adds to what earlier rows foretold."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from assignable.arrays import Array
from assignable.process.linalg import power, stationary_covariance

_CACHED_VALUES = 8_000_000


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
        self._joint: Array | None = None
        self._weights = lru_cache(max(_CACHED_VALUES // (covariance.size * (len(ar) + 1)), 8))(self._solve)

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
        seen = np.isfinite(recent)
        groups: dict[bytes, list[int]] = {}
        for index, mask in enumerate(seen):
            groups.setdefault(mask.tobytes(), []).append(index)
        errors, filled = np.empty((len(recent), len(self.covariance))), np.where(seen, recent, 0.0)
        for key, members in groups.items():
            errors[members] = filled[members] @ self._weights(key)
        return errors

    def _solve(self, key: bytes) -> Array:
        if self._joint is None:
            self._joint = stationary_covariance(self.ar, self.covariance)
        joint, p = self._joint, len(self.covariance)
        seen = np.flatnonzero(np.frombuffer(key, dtype=bool))
        now, past = seen[seen < p], seen[seen >= p]
        weights = np.zeros((len(joint), p))
        if not len(now):
            return weights
        usual = self.covariance[now][:, now]
        weights[now] = np.linalg.solve(usual, self.covariance[now])
        if len(self.ar):
            across = joint[past][:, now]
            forecast = np.linalg.solve(joint[past][:, past], across)
            whiten = power(usual, -0.5)
            excess = whiten @ (joint[now][:, now] - across.T @ forecast) @ whiten
            weights[now] = whiten @ power(excess, -0.5) @ whiten @ self.covariance[now]
            weights[past] = -forecast @ weights[now]
        return weights
