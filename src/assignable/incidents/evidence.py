"""From the next rows of a stream to their scores, and to the evidence against each variable."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from assignable.arrays import Array, State
from assignable.constants import LEVEL_SHARE
from assignable.incidents import blame, gauges
from assignable.incidents.ties import tie_departures
from assignable.monitors.bank.kernels import CEILING
from assignable.monitors.bank.monitor import Bank
from assignable.monitors.base import Monitor
from assignable.process.expectation.model import Adjusted
from assignable.process.innovations import subgroup_means
from assignable.process.model import Process
from assignable.process.views import COMMON

# A gauge's fault, or a tied column that moves, scores this far above the limit.
_CERTAIN = 20.0
_LARGEST = 1e15


class Evidence(NamedTuple):
    """Of some rows. The columns are the process's variables and then its tied columns.

    Attributes:
        values: (time, subgroup, columns); adjusted.
        series: (kinds, columns, time); the levels; the relations, blank where another variable is to blame;
            and with subgroups, the mean squares inside them and their degrees of freedom, or with counts,
            these and their sizes.
        odds: (2, columns, time); of a fault in each level, and in each relation.
        shared: (time,); the odds of a fault in many variables together.
    """

    scores: Array
    values: Array
    series: Array
    odds: Array
    shared: Array
    changes: list[gauges.Change]


@dataclass(frozen=True, eq=False)
class Watch:
    """The monitor raises the alarms. The bank says where and how surely, whichever monitor that is.

    `peers` is the number of processes that share one verdict.
    """

    process: Process
    monitor: Monitor
    limit: float
    bank: Bank
    arl0: float
    peers: int = 1

    @property
    def kinds(self) -> int:
        """Of `Evidence.series`."""
        return 4 if self.process.subgroup > 1 or self.process.expectation.counts else 2

    @cached_property
    def limit_odds(self) -> float:
        return max(float(np.expm1(min(self.limit, CEILING))), 1.0) if self.monitor is self.bank else self.arl0

    def start(self) -> dict[str, State]:
        process = self.process
        own = {"gauges": gauges.start(len(process.columns)), "blame": blame.start(len(process.names))}
        return {
            "expectation": process.expectation.start(),
            "bank": self.bank.start(1),
            "watch": own,
            "monitor": {},
        }

    def read(
        self, readings: Array, stamps: Array | None, first_row: int, state: dict[str, State]
    ) -> Evidence:
        """For readings (time, subgroup, `process.columns`). It advances `state` in place."""
        adjusted = self.process.expectation.adjust(readings, stamps, state["expectation"])
        conditions, changes = gauges.watch(
            self.process, subgroup_means(readings)[0], first_row, state["watch"]["gauges"]
        )
        return self.judge(adjusted, state, conditions)._replace(changes=changes)

    def judge(self, adjusted: Adjusted, state: dict[str, State], conditions: Array) -> Evidence:
        """The same for adjusted values, given the gauges' conditions."""
        process, views, p = self.process, self.process.views, len(self.process.names)
        values, leverage, spread, counted = adjusted
        certain, forget, watched = np.zeros(len(values), dtype=bool), None, values
        if conditions.any():
            certain, faulty = np.asarray(conditions.any(axis=1)), conditions[:, : values.shape[2]] > 0
            watched, forget = (
                np.where(faulty[:, None], np.nan, values),
                views.spoiled(faulty[:, :p]).T[None].copy(),
            )
        even = watched[None, ..., :p]
        if spread is not None:
            even = process.mean + (even - process.mean) / spread[:, None, :p]
        reading = self.bank.read(even, state["bank"])
        found = self.bank.weigh(reading, state["bank"], None if leverage is None else leverage[None], forget)
        levels, each = reading.levels[0], found.each[0]
        series = np.full((self.kinds, values.shape[2], len(values)), np.nan, dtype=np.float32)
        odds = np.zeros((2, *series.shape[1:]))
        series[0, :p], odds[0, :p] = levels[:p] if spread is None else levels[:p] * spread.T[:p], each[:p]
        if len(related := np.flatnonzero(views.relation >= p)):
            cleared = np.zeros((p, len(values)), dtype=bool)
            blame.clear_relations(
                levels,
                each,
                views.relation,
                views.partial,
                self.limit_odds,
                state["watch"]["blame"],
                cleared,
                work=2 * cleared.size,
            )
            series[1, related], odds[1, related] = levels[p : p + len(related)], each[p : p + len(related)]
            series[1, :p][cleared], odds[1, :p][cleared] = np.nan, 0.0
            odds[0, :p][cleared] /= LEVEL_SHARE
        if reading.inside is not None:
            series[2, :p], series[3] = np.minimum(reading.inside[0][0].T, _LARGEST), reading.inside[1]
        if counted is not None:
            series[2:] = np.minimum(counted, _LARGEST).swapaxes(1, 2)
        if process.ties:
            series[0, p:] = np.clip(tie_departures(process, watched).T, -_LARGEST, _LARGEST)
            moved = np.abs(series[0, p:]) > 0
            odds[0, p:], certain = moved * np.exp(CEILING), certain | moved.any(axis=0)
        shared = np.minimum(
            found.together[0] + each[views.variable == COMMON].sum(axis=0), np.exp(CEILING / 2)
        )
        if self.monitor is self.bank:
            scores = found.score[0]
        else:
            scored, state["monitor"] = self.monitor.score(even, state["monitor"] or None)
            scores = scored[0]
            shared = np.maximum(shared, (scores > self.limit) * 2 * self.limit_odds)
        if certain.any():
            scores = np.where(certain, np.fmax(scores, self.limit + abs(self.limit) + _CERTAIN), scores)
        return Evidence(scores, values, series, odds, shared, [])
