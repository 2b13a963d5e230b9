"""The multivariate exponentially weighted moving average chart."""

from dataclasses import dataclass, replace

from assignable.arrays import Array, State
from assignable.charts.base import Limits, Trace
from assignable.charts.kinds.ewma import Ewma
from assignable.charts.radial import RadialChain, radius_for
from assignable.monitors.ewma import mewma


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
        statistic, sizes, state = mewma(self.process, streams, self.smoothing, self.steady, state)
        return Trace(statistic, 0.0, 1.0, sizes), state

    def exact_limits(self, trace: Trace, arl0: float, in_baseline: bool) -> Limits | None:
        if not self.steady:
            return None
        limit = radius_for(RadialChain(len(self.process.names), 1 - self.smoothing), arl0) ** 2
        limits = self.limits(trace, limit * self.smoothing * (2 - self.smoothing))
        return replace(limits, method=f"{limits.method}, from the run length's integral equation")
