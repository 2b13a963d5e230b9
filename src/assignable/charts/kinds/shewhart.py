"""Charts whose points are independent, so that limits and false alarm rates have formulas."""

from abc import abstractmethod
from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from assignable.arrays import Array, State
from assignable.charts.base import Chart, Limits, Trace
from assignable.charts.distributions import Tabulated
from assignable.process import subgroups


class Shewhart(Chart):
    """The statistic is `origin + scale * T`, where T's distribution depends on the subgroup's size alone."""

    @abstractmethod
    def measure(self, streams: Array) -> tuple[Array, Array]:
        """The statistic and the sizes behind it, both of shape (runs, time, lines)."""

    @abstractmethod
    def moments(self, size: int) -> tuple[float, float]:
        """The mean and standard deviation of T."""

    @abstractmethod
    def distribution(self, size: int) -> NormalDist | Tabulated: ...

    @property
    def smallest(self) -> int:
        """The fewest measurements that give a point."""
        return 2

    @property
    def origin(self) -> Array | float:
        return 0.0

    @property
    def scale(self) -> Array | float:
        return self.process.sigma

    def trace(self, streams: Array, state: State | None = None) -> tuple[Trace, State]:
        statistic, sizes = self.measure(streams)
        mean, spread = self._each_size(self.moments, sizes)
        return Trace(statistic, self.origin + self.scale * mean, self.scale * spread, sizes), {}

    def exact_limits(self, trace: Trace, arl0: float, in_baseline: bool) -> Limits:
        def quantiles(size: int) -> tuple[float, float]:
            distribution = self.distribution(size)
            return distribution.inv_cdf(0.5 / arl0), distribution.inv_cdf(1 - 0.5 / arl0)

        lower, upper = (self.origin + self.scale * t for t in self._each_size(quantiles, trace.sizes))
        return Limits(lower, upper, "probability limits with equal tails")

    def exact_arl0(self, limit: float) -> float | None:
        size = self._usual_size
        (mean, spread), distribution = self.moments(size), self.distribution(size)
        alpha = distribution.cdf(mean - limit * spread) + 1 - distribution.cdf(mean + limit * spread)
        # Below this the sum is rounding error.
        return 1 / alpha if alpha > 1e-10 else None

    @property
    def _usual_size(self) -> int:
        return max(self.process.subgroup, self.smallest)

    def _each_size(self, pair: Callable[[int], tuple[float, float]], sizes: Array) -> Array:
        # A row without a point keeps the usual limits, so that a blank leaves no gap in them.
        counts = np.where(sizes < self.smallest, self._usual_size, sizes)
        return np.moveaxis(subgroups.by_size(pair, counts), -1, 0)
