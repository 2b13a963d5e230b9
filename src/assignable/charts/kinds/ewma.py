"""The exponentially weighted moving average chart."""

from dataclasses import dataclass

import numpy as np

from assignable.arrays import Array, State
from assignable.charts.base import Chart, Trace, check_between
from assignable.errors import InputError
from assignable.monitors.ewma import ewma
from assignable.process import subgroups


@dataclass(frozen=True, eq=False)
class Ewma(Chart):
    """z[t] = λ x[t] + (1 - λ) z[t-1] from z[0] = μ, against μ ± L sd(z[t]) (Roberts, 1959).

    Attributes:
        smoothing: λ.
        steady: draw the limits at their long-run width from the first row on.
    """

    smoothing: float = 0.2
    steady: bool = False

    title = "EWMA chart"
    label = "EWMA"

    def __post_init__(self) -> None:
        check_between("smoothing", self.smoothing, 0.001, 1)
        if self.steady not in (True, False):
            raise InputError(f"steady must be True or False, not {self.steady!r}.")

    def trace(self, streams: Array, state: State | None = None) -> tuple[Trace, State]:
        process, sizes = self.process, subgroups.sizes(streams)
        deviations, variances = subgroups.means(streams) - process.mean, 1 / np.where(sizes, sizes, np.nan)
        average, variance, state = ewma(
            deviations, variances, self.smoothing, 1 / process.subgroup if self.steady else 0.0, state
        )
        # Blanks before the first value have no variance yet: they get the first value's limits.
        variance = np.where(variance > 0, variance, self.smoothing**2 / process.subgroup)
        statistic = np.where(sizes, average + process.mean, np.nan)
        return Trace(statistic, process.mean, process.sigma * np.sqrt(variance), sizes), state
