"""The tabular cumulative sum chart."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from assignable.arrays import Array, State
from assignable.charts.base import Chart, Trace, check_between
from assignable.compiled import kernel
from assignable.process import subgroups


@dataclass(frozen=True, eq=False)
class Cusum(Chart):
    """C±[t] = max(0, C±[t-1] ± z[t] - k) against h, in standard deviations of the plotted mean (Page, 1954).

    The statistic is the larger sum, negative when that is the lower one. A signal resets nothing.

    Attributes:
        allowance: k, half the shift that is to be found soonest.
    """

    allowance: float = 0.5

    title = "CUSUM chart"
    label = "Cumulative sum (standard deviations)"
    usual_limit: ClassVar[float | None] = 5.0

    def __post_init__(self) -> None:
        check_between("allowance", self.allowance, 0.01, 5)

    def trace(self, streams: Array, state: State | None = None) -> tuple[Trace, State]:
        sizes = subgroups.sizes(streams)
        z = self.process.standardise(subgroups.means(streams)) * np.sqrt(sizes)
        upper, lower = z, -z
        last = np.zeros((len(z), 2, z.shape[2])) if state is None else state["sums"].copy()
        _cumulative_sums(upper, lower, last, float(self.allowance), work=2 * z.size)
        statistic = np.where(upper >= lower, upper, -lower)
        return Trace(statistic, 0.0, 1.0, sizes, {"upper_sum": upper, "lower_sum": lower}), {"sums": last}


@kernel
def _cumulative_sums(upper: Array, lower: Array, last: Array, allowance: float) -> None:
    for run in range(upper.shape[0]):
        for t in range(upper.shape[1]):
            for j in range(upper.shape[2]):
                z = upper[run, t, j]
                if z == z:
                    upper[run, t, j] = last[run, 0, j] = max(0.0, last[run, 0, j] + z - allowance)
                    lower[run, t, j] = last[run, 1, j] = max(0.0, last[run, 1, j] - z - allowance)
