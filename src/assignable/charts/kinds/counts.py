"""Charts of defectives and defects. Their streams hold two variables: the count, and its sample size."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from assignable.arrays import Array, State
from assignable.charts.base import Chart, Limits, Reads, Trace
from assignable.process.expectation.counts import count_tail


@dataclass(frozen=True, eq=False)
class CountChart(Chart):
    """The process is that of one unit: its mean is the rate, and its sigma includes any extra variation.

    Attributes:
        sizes: those of the rows that are charted, for the false alarm rate.
        defectives: whether counts are binomial; else they are Poisson.
        as_rate: whether a point is the count over its size.
    """

    sizes: Array = field(default_factory=lambda: np.ones(1), repr=False)

    reads: ClassVar[Reads] = "counts"
    floor = 0.0
    usual_rules = "none"  # Their zones assume a symmetric distribution.
    assumes = "counts as they are modelled"
    defectives: ClassVar[bool]
    as_rate: ClassVar[bool]

    def trace(self, streams: Array, state: State | None = None) -> tuple[Trace, State]:
        counts, sizes = streams[:, :, 0, :1], streams[:, :, 0, 1:]
        # A row without a point keeps the usual limits, so that a blank leaves no gap in them.
        counts, sizes = np.where(sizes > 0, counts, np.nan), np.where(sizes > 0, sizes, np.median(self.sizes))
        scale = self._scale(sizes)
        center, unit = self.process.mean * sizes / scale, self.process.sigma * np.sqrt(sizes) / scale
        return Trace(counts / scale, center, unit, sizes), {}

    def limits(self, trace: Trace, limit: float) -> Limits:
        found = super().limits(trace, limit)
        most = trace.sizes / self._scale(trace.sizes) if self.defectives else np.inf
        return Limits(found.lower, np.minimum(found.upper, most), found.method)

    def exact_limits(self, trace: Trace, arl0: float, in_baseline: bool) -> Limits:
        sizes, places = np.unique(trace.sizes, return_inverse=True)
        # Where no count is low enough to be rare, the lower side's share of false alarms goes to the upper.
        lower = self._first_count(sizes, lambda counts: self._chance(counts + 1, sizes, False) > 0.5 / arl0)
        left = 1 / arl0 - self._chance(lower, sizes, False)
        upper = self._first_count(sizes, lambda counts: self._chance(counts + 1, sizes, True) <= left)
        lower, upper = (
            (each / self._scale(sizes))[places].reshape(trace.sizes.shape) for each in (lower, upper)
        )
        return Limits(lower, upper, "probability limits")

    def exact_arl0(self, limit: float) -> float | None:
        sizes, rows = np.unique(self.sizes, return_counts=True)
        mean, reach = self.process.mean * sizes, limit * self.process.sigma * np.sqrt(sizes)
        beyond = self._chance(np.floor(mean + reach) + 1, sizes, True)
        alpha = (
            rows @ (beyond + self._chance(np.maximum(np.ceil(mean - reach), 0), sizes, False)) / rows.sum()
        )
        return float(1 / alpha) if alpha > 1e-10 else None

    def _scale(self, sizes: Array) -> Array | float:
        return sizes if self.as_rate else 1.0

    def _chance(self, counts: Array, sizes: Array, upper: bool) -> Array:
        ratio = self.process.sigma**2 / self.process.mean
        return count_tail(counts, self.process.mean * sizes, ratio, np.array(upper))

    def _first_count(self, sizes: Array, enough: Callable[[Array], Array]) -> Array:
        low = np.full(len(sizes), -1.0)
        high = np.ceil(
            self.process.mean * sizes
            + 100 * (self.process.sigma * np.sqrt(sizes) + self.process.sigma**2 / self.process.mean + 1)
        )
        while (high - low > 1).any():
            middle = np.ceil((low + high) / 2)
            low, high = np.where(found := enough(middle), low, middle), np.where(found, middle, high)
        return high


@dataclass(frozen=True, eq=False)
class P(CountChart):
    """The share of defectives against p ± L √(p (1 - p) / n).

    `laney` multiplies that by the sigma of the z scores, from their moving ranges (Laney, 2002).
    """

    laney: bool = False

    title = "p chart"
    label = "Share defective"
    defectives = True
    as_rate = True


class Np(CountChart):
    """The number of defectives against n p ± L √(n p (1 - p))."""

    title = "np chart"
    label = "Defectives"
    defectives = True
    as_rate = False


@dataclass(frozen=True, eq=False)
class U(CountChart):
    """Defects for each unit against u ± L √(u / n); `laney` as for the p chart."""

    laney: bool = False

    title = "u chart"
    label = "Defects a unit"
    defectives = False
    as_rate = True


class C(CountChart):
    """The number of defects against c ± L √c. Every row is one unit."""

    title = "c chart"
    label = "Defects"
    defectives = False
    as_rate = False
