"""The exponentially weighted moving average chart."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from assignable.arrays import Array, State
from assignable.charts import subgroups
from assignable.charts.base import Chart, Trace, check_between
from assignable.charts.fading import fading_sums
from assignable.errors import InputError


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
        average, variance, state = self._smooth(deviations, variances, 1 / process.subgroup, state)
        # Blanks before the first value have no variance yet: they get the first value's limits.
        variance = np.where(variance > 0, variance, self.smoothing**2 / process.subgroup)
        statistic = np.where(sizes, average + process.mean, np.nan)
        return Trace(statistic, process.mean, process.sigma * np.sqrt(variance), sizes), state

    def _smooth(
        self, values: Array, variances: Array, usual_variance: float, state: State | None
    ) -> tuple[Array, Array, State]:
        """The moving average of values (runs, time, lines), its variance given theirs, and the next state."""
        weight = self.smoothing
        if state is None:
            start = usual_variance * weight / (2 - weight) if self.steady else 0.0
            state = {"average": np.zeros_like(values[:, 0]), "variance": np.full_like(variances[:, 0], start)}
        average = fading_sums(values, state["average"], 1 - weight, weight)
        variance = fading_sums(variances, state["variance"], (1 - weight) ** 2, weight**2)
        return average, variance, {"average": average[:, -1].copy(), "variance": variance[:, -1].copy()}
