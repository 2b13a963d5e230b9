"""The multivariate exponentially weighted moving average chart."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from assignable.arrays import Array, State
from assignable.charts.base import Limits, Trace
from assignable.charts.ewma import Ewma
from assignable.charts.radial import RadialChain, radius_for
from assignable.charts.whitening import squared_lengths, whitened_means


@dataclass(frozen=True, eq=False)
class Mewma(Ewma):
    """z[t]' cov(z[t])⁻¹ z[t] for the EWMA z of the deviations from the mean (Lowry et al., 1992).

    `steady` uses the long-run covariance λ / (2 - λ) Σ, as the published tables of limits do.
    """

    smoothing: float = 0.1
    steady: bool = True

    title = "MEWMA chart"
    label = "MEWMA T²"
    multivariate = True
    floor = 0.0
    usual_limit = None

    def trace(self, streams: Array, state: State | None = None) -> tuple[Trace, State]:
        white, sizes = whitened_means(self.process, streams)
        average, variance, state = self._smooth(white, np.where(sizes, 1.0, np.nan), 1.0, state)
        return Trace(squared_lengths(average) / np.where(sizes, variance, np.nan), 0.0, 1.0, sizes), state

    def exact_limits(self, trace: Trace, arl0: float, in_baseline: bool) -> Limits | None:
        if not self.steady:
            return None
        limit = radius_for(RadialChain(len(self.process.names), 1 - self.smoothing), arl0) ** 2
        limits = self.limits(trace, limit * self.smoothing * (2 - self.smoothing))
        return replace(limits, method=f"{limits.method}, from the run length's integral equation")
