"""Hotelling's T² chart."""

import numpy as np

from assignable.arrays import Array, State
from assignable.charts.base import Chart, Limits, Trace
from assignable.process import subgroups
from assignable.process.linalg import power
from assignable.process.whitening import squared_lengths, whitened_means


class Hotelling(Chart):
    """T² = n (x̄ - μ)' Σ⁻¹ (x̄ - μ) (Hotelling, 1947); the χ² chart when μ and Σ are known."""

    title = "T² chart"
    label = "T²"
    multivariate = True
    floor = 0.0
    usual_limit = None

    def trace(self, streams: Array, state: State | None = None) -> tuple[Trace, State]:
        white, sizes = whitened_means(self.process, streams)
        return Trace(squared_lengths(white), 0.0, 1.0, sizes), {}

    def exact_limits(self, trace: Trace, arl0: float, in_baseline: bool) -> Limits:
        """A row in the baseline pulled the estimates towards itself; a later one meets their full error."""
        from scipy.special import betainccinv, chdtri

        p, rows, freedom = len(self.process.names), self.process.rows, self.process.freedom
        if not freedom:
            name, quantile = "χ²", chdtri(p, 1 / arl0)
        else:
            beta = betainccinv(p / 2, (freedom - p + 1) / 2, 1 / arl0)
            name, quantile = "F", freedom * beta / (1 - beta)
            # A single row is part of the covariance that it is judged by; a subgroup's mean is not.
            if in_baseline and self.process.subgroup == 1:
                name, quantile = "beta", freedom * betainccinv(p / 2, (freedom - p) / 2, 1 / arl0)

        def upper(size: int) -> float:
            share = (size or self.process.subgroup) / (rows * self.process.subgroup) if rows else 0.0
            return quantile * (1 - share if in_baseline else 1 + share)

        return Limits(0.0, subgroups.by_size(upper, trace.sizes), f"limit from the {name} distribution")

    def exact_arl0(self, limit: float) -> float | None:
        from scipy.special import chdtrc

        alpha = float(chdtrc(len(self.process.names), limit))
        return 1 / alpha if alpha > 1e-300 and not self.process.freedom else None

    def decompose(self, rows: Array) -> dict[str, Array]:
        """The terms of Mason, Tracy and Young (1995), each about χ²(1) in control.

        `given_others` is what T² loses without the variable. `alone` is its own T². `given_earlier` is what
        it adds to the columns before it; these sum to T².
        """
        correlation = self.process.correlation
        z = whitened_means(self.process, rows[None])[0][0] @ power(correlation, 0.5)
        precision = power(correlation, -1)
        return {
            "given_others": (z @ precision) ** 2 / np.diag(precision),
            "alone": np.where(subgroups.sizes(rows), z**2, np.nan),
            "given_earlier": np.linalg.solve(np.linalg.cholesky(correlation), z.T).T ** 2,
        }
