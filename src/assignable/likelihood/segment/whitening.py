"""Turning a series with gaps and serial dependence into independent values."""

from dataclasses import dataclass

import numpy as np

from assignable.arrays import Array
from assignable.likelihood.segment.series import Noise
from assignable.process.autoregression import predictors, reflections_of
from assignable.process.blanks import run_lengths


@dataclass(frozen=True, eq=False)
class Whitener:
    """Each value less its forecast by `weights` (lags, values), over that error's `deviation`."""

    weights: Array
    deviation: Array

    @classmethod
    def of(cls, rows: Array, noise: Noise, misfit: float = 0.0) -> Whitener:
        """For the noise, plus independent noise of variance `misfit`.

        A value is forecast from the rows just before it or, after a gap, from the last one.
        """
        order, scale = noise.order, np.sqrt(noise.excess + misfit)
        if not order:
            return cls(np.zeros((0, len(rows))), np.full(len(rows), scale))
        mixed = np.append(1.0, noise.correlations[1:] * noise.excess / scale**2)
        table, deviations = predictors(reflections_of(mixed[: order + 1 + 2 * (misfit > 0)])[:, None])
        gaps = np.diff(rows, prepend=rows[0] - len(mixed))
        known = np.minimum(run_lengths((gaps == 1)[:, None])[:, 0], len(table) - 1)
        weights, deviation = table[known, :, 0].T, deviations[known, 0]
        across = np.where((gaps > 1) & (gaps < len(mixed)), mixed[np.minimum(gaps, len(mixed) - 1)], 0)
        weights[0] += across
        return cls(weights, scale * deviation * np.sqrt(1 - across**2))

    def __call__(self, values: Array) -> Array:
        """Along the last axis."""
        errors = values / self.deviation
        for lag, weight in enumerate(self.weights / self.deviation, 1):
            errors[..., lag:] -= weight[lag:] * values[..., :-lag]
        return errors
