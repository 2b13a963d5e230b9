"""In-control variation, drawn a chunk at a time."""

import numpy as np

from assignable.arrays import Array
from assignable.compiled import kernel
from assignable.process.linalg import power
from assignable.process.model import Process

# With this many residuals, half the variance of a draw is Gaussian: few residuals say little about the shape.
_EVEN_BLEND = 25


class Noise:
    """Independent stationary runs of a process, in units of sigma; each `draw` follows on from the last.

    With `uncertain`, every run has its own true mean and spread, as far from the estimates as
    a baseline of that length leaves likely.
    """

    def __init__(
        self, process: Process, runs: int, rng: np.random.Generator, uncertain: bool = False
    ) -> None:
        self.process, self.runs, self.rng = process, runs, rng
        p, order = len(process.names), process.order
        self.offset, self.scale = np.zeros((runs, 1, p)), np.ones((runs, 1, p))
        self.uncertain = uncertain and process.rows > 0
        if self.uncertain:
            self._draw_errors()
        self.lags = np.zeros((runs, order, p))
        if order:
            start = power(process.stationary[: order * p, : order * p], 0.5)
            self.lags = (rng.standard_normal((runs, order * p)) @ start).reshape(runs, order, p)[:, ::-1]

    def _draw_errors(self) -> None:
        process, rng, shape = self.process, self.rng, self.offset.shape
        self.scale = np.sqrt(process.freedom / rng.chisquare(process.freedom, shape))
        self.offset = self.scale * rng.standard_normal(shape) / np.sqrt(process.rows)

    def draw(self, rows: int) -> Array:
        """Shape (runs, rows, subgroup, variables)."""
        process = self.process
        white = self.rng.standard_normal((self.runs, rows, len(process.names)))
        white = resampled(white, process.residuals, process.block, self.rng)
        if self.uncertain:
            white *= self.scale
            white += self.offset
        means = (white.reshape(-1, white.shape[2]) @ process.root).reshape(white.shape)
        if process.order:
            means = self._colour(means)
        if process.subgroup == 1:
            return means[:, :, None, :]
        parts = self.rng.standard_normal((self.runs, rows, process.subgroup, len(process.names)))
        parts -= parts.mean(axis=2, keepdims=True)
        parts = resampled(parts, process.parts, 1, self.rng) * self.scale[:, :, None]
        return means[:, :, None, :] + parts @ power(process.within, 0.5)

    def _colour(self, innovations: Array) -> Array:
        ar, order = self.process.ar, self.process.order
        series = np.concatenate([self.lags, innovations], axis=1)
        if self.process.coupled:
            weights = np.vstack([lag.T for lag in ar[::-1]])
            for t in range(order, series.shape[1]):
                series[:, t] += series[:, t - order : t].reshape(self.runs, -1) @ weights
        else:
            autoregress(series, np.einsum("kjj->kj", ar).copy(), work=series.size * order)
        self.lags = series[:, -order:].copy()
        return series[:, order:]


def resampled(gaussian: Array, pool: Array, block: int, rng: np.random.Generator) -> Array:
    """Mix draws from the baseline into Gaussian ones (runs, time, ...), keeping the baseline's variance."""
    if not len(pool):
        return gaussian
    runs, rows = gaussian.shape[:2]
    starts = rng.integers(len(pool), size=(runs, -(-rows // block), 1))
    picks = (starts + np.arange(block)).reshape(runs, -1)[:, :rows] % len(pool)
    share = _EVEN_BLEND**2 / (_EVEN_BLEND**2 + len(pool) ** 2)
    gaussian *= np.sqrt(share * (np.mean(pool**2, axis=0) if pool.ndim == 2 else 1))
    gaussian += (np.sqrt(1 - share) * pool)[picks]
    return gaussian


@kernel
def autoregress(series: Array, own: Array) -> None:
    """Turn innovations (runs, lags + time, series) into values in place, by weights `own` (lags, series)."""
    for run in range(series.shape[0]):
        for t in range(own.shape[0], series.shape[1]):
            for k in range(own.shape[0]):
                for j in range(series.shape[2]):
                    series[run, t, j] += own[k, j] * series[run, t - k - 1, j]
