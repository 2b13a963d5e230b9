"""Shewhart charts of the spread inside subgroups."""

import math

import numpy as np

from assignable.arrays import Array
from assignable.charts.distributions import (
    Tabulated,
    c4,
    determinant_distribution,
    range_distribution,
    range_moments,
)
from assignable.charts.kinds.shewhart import Shewhart
from assignable.process import subgroups


class Range(Shewhart):
    """Subgroup ranges against (d2 ± L d3) σ."""

    title = "R chart"
    label = "Subgroup range"
    reads = "subgroups"
    floor = 0.0
    usual_rules = "none"

    def measure(self, streams: Array) -> tuple[Array, Array]:
        return subgroups.ranges(streams), subgroups.sizes(streams)

    def moments(self, size: int) -> tuple[float, float]:
        return range_moments(size)

    def distribution(self, size: int) -> Tabulated:
        return range_distribution(size)


class StandardDeviation(Range):
    """Subgroup standard deviations against (c4 ± L √(1 - c4²)) σ."""

    title = "S chart"
    label = "Subgroup standard deviation"
    usual_estimator = "sd"

    def measure(self, streams: Array) -> tuple[Array, Array]:
        return subgroups.standard_deviations(streams), subgroups.sizes(streams)

    def moments(self, size: int) -> tuple[float, float]:
        return c4(size), math.sqrt(1 - c4(size) ** 2)

    def distribution(self, size: int) -> Tabulated:
        variance = determinant_distribution(size, 1)
        return Tabulated(np.sqrt(variance.values), variance.probabilities)
