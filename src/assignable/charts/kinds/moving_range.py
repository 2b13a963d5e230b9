"""The moving range chart."""

import numpy as np

from assignable.arrays import Array, State
from assignable.charts.base import Chart, Trace
from assignable.charts.distributions import range_moments
from assignable.process import subgroups


class MovingRange(Chart):
    """|x[t] - x[t-1]| against (d2 ± L d3) σ. The first row, a blank and the row after it have no point."""

    title = "Moving range chart"
    label = "Moving range"
    reads = "individuals"
    floor = 0.0
    # Neighbouring ranges share a value, so runs are common in control.
    usual_rules = "none"

    def trace(self, streams: Array, state: State | None = None) -> tuple[Trace, State]:
        values = subgroups.means(streams)
        last = np.full_like(values[:, :1], np.nan) if state is None else state["last"]
        ranges = np.abs(np.diff(values, axis=1, prepend=last))
        d2, d3 = range_moments(2)
        sigma = self.process.sigma / self.process.subgroup**0.5
        return Trace(ranges, d2 * sigma, d3 * sigma, subgroups.sizes(streams)), {
            "last": values[:, -1:].copy()
        }
