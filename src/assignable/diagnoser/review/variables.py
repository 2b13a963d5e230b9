"""Each variable of one process, less what is foreseeable, and its course."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.faults.patterns import FROZEN, MISSING
from assignable.likelihood.history.course import Course, find_course
from assignable.likelihood.segment.series import Series
from assignable.process import subgroups
from assignable.process.estimation import FEWEST_ROWS
from assignable.process.expectation.counts import Counts
from assignable.process.gauges import frozen_runs, missing_runs
from assignable.process.innovations import subgroup_means

_LEVELS_LOOKED_AT = 100


class Counted(NamedTuple):
    """A count and its sample size in each row. `place` is the variable's among the `counts`."""

    found: Array
    sizes: Array
    counts: Counts
    place: int


class Outage(NamedTuple):
    """Rows in which a gauge was frozen or missing."""

    pattern: str
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class Variable:
    """Rows count from 0 in its own process.

    Attributes:
        values: (time, subgroup), less what is foreseeable; a count's are its normal scores.
        taken_out: what that is, in words.
        total: it is a running total, and `values` are its increases.
        course: None if it has too few values, or they are all the same.
    """

    name: str
    values: Array
    taken_out: str = ""
    counted: Counted | None = None
    total: bool = False
    outages: tuple[Outage, ...] = ()
    course: Course | None = None

    @cached_property
    def means(self) -> Array:
        return subgroup_means(self.values[..., None])[0][:, 0]

    @property
    def defectives(self) -> bool:
        return bool(self.counted and self.counted.counts.defectives[self.counted.place])

    @property
    def blank(self) -> bool:
        """Whether it has too few values to be judged at all."""
        return self.course is None and int(np.isfinite(self.means).sum()) < FEWEST_ROWS

    @property
    def wanders(self) -> bool:
        return bool(self.course and self.course.wanders)

    @property
    def restless(self) -> bool:
        """Whether it wanders, or trends in most rows."""
        level = self.course and self.course.level
        return self.wanders or bool(level and 2 * np.diff(level.edges) @ level.sloped > level.edges[-1])

    @cached_property
    def odd(self) -> Array:
        """Whether each row is in an outage, or in an upset that is more than chance."""
        odd = np.zeros(len(self.values), dtype=bool)
        for outage in self.outages:
            odd[outage.start : outage.stop] = True
        if self.course and self.course.upsets:
            odd[self.course.series.rows[~self.course.usual]] = True
        return odd

    def traced(self, readings: Array, recorded: Array, peers: int) -> Variable:
        """With its outages and its course.

        Args:
            readings: its means as they were measured.
            recorded: the rows in which it ought to have a value.
        """
        runs = {
            MISSING: missing_runs(readings, recorded),
            FROZEN: [] if self.counted else frozen_runs(readings),
        }
        own = replace(self, outages=tuple(Outage(name, *run) for name in runs for run in runs[name]))
        sound = np.isfinite(self.means) & ~own.odd
        # The value that a frozen gauge repeats may be its first false one.
        sound[[start - 1 for start, _ in runs[FROZEN]]] = False
        rows = _without_held_values(np.flatnonzero(sound), readings)
        means = self.means if len(rows) == len(self.means) else self.means[rows]
        if len(rows) < FEWEST_ROWS or means.min() == means.max():
            return own
        weights, inside = np.ones(len(rows)), None
        if self.values.shape[1] > 1:
            parts = self.values[rows, :, None]
            sizes, squares = (
                subgroups.sizes(parts)[:, 0],
                np.nan_to_num(subgroups.standard_deviations(parts) ** 2),
            )
            weights, inside = sizes / np.median(sizes), np.column_stack([squares, sizes - 1])
        return replace(own, course=find_course(Series(rows, means, inside), weights, peers))


def _without_held_values(rows: Array, readings: Array) -> Array:
    """A logger repeats an analyser's value until the next. Unlike a coarse gauge's, those seldom recur."""
    new = np.append(True, np.diff(readings[rows]) != 0)[: len(rows)]
    if not FEWEST_ROWS * 2 <= np.count_nonzero(new) < 0.7 * len(rows):
        return rows
    first = readings[rows[new][:_LEVELS_LOOKED_AT]]
    return rows[new] if 2 * len(np.unique(first)) > len(first) else rows
