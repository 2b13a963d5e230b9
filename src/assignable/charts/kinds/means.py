"""Shewhart charts of the level."""

from statistics import NormalDist
from typing import ClassVar

from assignable.arrays import Array
from assignable.charts.base import Reads
from assignable.charts.kinds.shewhart import Shewhart
from assignable.process import subgroups


class XBar(Shewhart):
    """Subgroup means against μ ± L σ / √n (Shewhart, 1931)."""

    title = "X-bar chart"
    label = "Subgroup mean"
    reads: ClassVar[Reads] = "subgroups"
    usual_rules = "western_electric"

    @property
    def smallest(self) -> int:
        return 1

    @property
    def origin(self) -> Array:
        return self.process.mean

    def measure(self, streams: Array) -> tuple[Array, Array]:
        return subgroups.means(streams), subgroups.sizes(streams)

    def moments(self, size: int) -> tuple[float, float]:
        return 0.0, size**-0.5

    def distribution(self, size: int) -> NormalDist:
        return NormalDist(*self.moments(size))


class Individuals(XBar):
    """Single values against μ ± L σ."""

    title = "Individuals chart"
    label = "Value"
    reads = "individuals"
