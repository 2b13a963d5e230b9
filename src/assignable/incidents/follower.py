"""What following faults needs of a model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assignable.arrays import Array
from assignable.constants import ROWS_AFTER
from assignable.incidents import scan
from assignable.incidents.description import Describer
from assignable.incidents.evidence import Watch
from assignable.incidents.memory import Memory
from assignable.process.autoregression import step_variances, window_variances


@dataclass(frozen=True, eq=False)
class Follower:
    watch: Watch
    describer: Describer

    def start(self, rows: int = 0) -> Memory:
        process = self.watch.process
        return Memory.empty(
            self.watch.start(), len(process.names) + len(process.ties), self.watch.kinds, rows
        )

    @cached_property
    def usual(self) -> Array:
        """(level and relation, columns); `Process.usual` in each series' unit. Any move of a tie is large."""
        process, views = self.watch.process, self.watch.process.views
        usual = (process.usual / views.scale)[[np.arange(len(process.names)), views.relation]]
        return np.hstack([usual, np.full((2, len(process.ties)), 1e-30)])

    @cached_property
    def step_variance(self) -> Array:
        process = self.watch.process
        variances = step_variances(process.views.correlations[:, : len(process.names)], tuple(scan.STEP_ROWS))
        variances *= process.views.excess[: len(process.names)]
        return np.hstack([variances, np.zeros((len(variances), len(process.ties)))])

    @cached_property
    def short_windows(self) -> Array:
        """(rows, variables); 1 over the variance of the sum of the last 1, 2, ... rows."""
        views, rows = self.watch.process.views, np.arange(1, 9)
        variances = (
            window_variances(views.correlations, tuple(rows)) * views.excess + views.mean_doubt
        ) * rows[:, None] ** 2
        return 1 / variances[:, : len(views.weights)]

    @cached_property
    def spreading_time(self) -> int:
        """The rows that a fault may take to reach another variable: as long as the process remembers."""
        views = self.watch.process.views
        stretch, wanders = views.stretch[: len(views.weights)], views.wanders[: len(views.weights)]
        stretch = stretch if wanders.all() else stretch[~wanders]
        return int(min(2 * (np.quantile(stretch, 0.9) - 1), ROWS_AFTER))
