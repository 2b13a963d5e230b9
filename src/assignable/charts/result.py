"""A classical chart of a user's table: its points, limits and signals."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from assignable.arrays import Array
from assignable.charts.base import Chart, Limits, Trace
from assignable.charts.limits import ChartDesign
from assignable.charts.rules import BEYOND_LIMITS
from assignable.charts.standards import Standards
from assignable.errors import InputError
from assignable.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

SET_ASIDE_MOVED = "set_aside_column_moved"
_MOST_DECOMPOSED = 1000


@dataclass(frozen=True, eq=False)
class Baseline:
    """Where the estimates came from.

    Attributes:
        values: (time, subgroup, variables), blank in the rows that were excluded.
        shown: how many of the chart's first rows are these rows.
        silent: how many of the chart's first rows cannot signal.
    """

    table: Table
    values: Array
    excluded: Array
    shown: int
    silent: int


@dataclass(frozen=True, eq=False)
class ChartResult:
    """Rows count from 1. Arrays have one entry a row; `statistic` is NaN where a row has no point."""

    kind: str
    design: ChartDesign
    standards: Standards
    baseline: Baseline
    table: Table
    values: Array
    trace: Trace
    limits: Limits
    _notes: Callable[[ChartResult], list[str]]

    @property
    def chart(self) -> Chart:
        """The Monitor behind the points."""
        return self.design.chart

    @property
    def title(self) -> str:
        laney = self.chart.settings.get("laney")
        return f"Laney's {self.chart.title.replace(' ', '′ ')}" if laney else self.chart.title

    @property
    def phase(self) -> int:
        """1 when the rows are judged by their own estimates, else 2."""
        return 1 if self.baseline.shown > self.baseline.silent else 2

    @property
    def arl0(self) -> float | None:
        return self.design.arl0

    @property
    def statistic(self) -> Array:
        return self.trace.statistic[0, :, 0]

    @property
    def center(self) -> Array | float:
        """One number, or one for each row where it varies. So are `lower` and `upper`."""
        return _one_or_each(self.trace.center)

    @property
    def lower(self) -> Array | float:
        return _one_or_each(self.limits.lower)

    @property
    def upper(self) -> Array | float:
        return _one_or_each(self.limits.upper)

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        """The lower and upper limit that judge each row: Phase I inside the estimates, else Phase II."""
        inside, count = np.zeros(len(self.table), dtype=bool), self.baseline.shown
        inside[:count] = ~self.baseline.excluded[:count]
        lower, upper = np.ravel(self.limits.lower), np.ravel(self.limits.upper)
        if (odd := inside != (self.phase == 1)).any():
            other = self.design.limits(self.trace, in_baseline=self.phase == 2)
            lower, upper = (
                np.where(odd, np.ravel(other.lower), lower),
                np.where(odd, np.ravel(other.upper), upper),
            )
        return np.broadcast_to(lower, odd.shape), np.broadcast_to(upper, odd.shape)

    @cached_property
    def flags(self) -> dict[str, Array]:
        """For the limits and each rule, whether each row trips it; baseline rows included."""
        (lower, upper), statistic = self.bounds, self.statistic
        flags = {BEYOND_LIMITS: (statistic < lower) | (statistic > upper)}
        if self.standards.redundant:
            moved = [column.departures(self.table.values) for column in self.standards.redundant]
            flags[SET_ASIDE_MOVED] = np.logical_or.reduce(moved)
        if self.design.rules:
            # A blank is no evidence either way, so runs carry on across it.
            points = np.flatnonzero(~np.isnan(statistic))
            deviation = self.trace.deviation[:, points, 0]
            for rule in self.design.rules:
                flags[rule.name] = np.zeros(len(statistic), dtype=bool)
                flags[rule.name][points] = rule.hits(deviation)[0]
        return flags

    @property
    def signals(self) -> list[int]:
        """Rows beyond the limits, or in which a column that was set aside moved."""
        beyond = self.flags[BEYOND_LIMITS]
        return self._rows(beyond | self.flags.get(SET_ASIDE_MOVED, beyond))

    @property
    def baseline_signals(self) -> list[int]:
        """With `baseline_rows`, those of them that lie beyond their own limits."""
        return (np.flatnonzero(self.flags[BEYOND_LIMITS][: self.baseline.silent]) + 1).tolist()

    @property
    def rules(self) -> dict[str, list[int]]:
        """The rows at which each run rule fires, for the rules that do."""
        return {rule.name: rows for rule in self.design.rules if (rows := self._rows(self.flags[rule.name]))}

    @property
    def in_control(self) -> bool:
        return not any(flags[self.baseline.silent :].any() for flags in self.flags.values())

    @property
    def events(self) -> list[dict[str, Any]]:
        """Every signal and rule hit in order: its row, time, rule and statistic."""
        found = [(row, name) for name, flags in self.flags.items() for row in self._rows(flags)]
        found.sort(key=lambda event: event[0])
        values = as_json(self.statistic[[row - 1 for row, _ in found]])
        return [
            {"row": row, "time": self.table.time_at(row - 1), "rule": name, "statistic": value}
            for (row, name), value in zip(found, values, strict=True)
        ]

    @cached_property
    def notes(self) -> list[str]:
        return self._notes(self)

    def decomposition(self, row: int) -> list[dict[str, Any]]:
        """Each variable's terms in one row's T², the most responsible first. Empty for other charts."""
        if not 1 <= row <= len(self.table):
            raise InputError(f"There is no row {row}: the chart has rows 1 to {len(self.table)}.")
        return self._decomposed([row])[0]

    @property
    def settings(self) -> dict[str, Any]:
        process, arl0 = self.chart.process, self.arl0
        return {
            "phase": self.phase,
            "baseline_rows": self.baseline.silent,
            "mean": process.mean.tolist(),
            "sigma": process.sigma.tolist(),
            "estimator": self.standards.estimator,
            "limits": self.limits.method,
            "alpha": arl0 and 1 / arl0,
            "arl0": arl0,
            "rules": {rule.name: rule.length for rule in self.design.rules},
            **self.chart.settings,
        }

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON: a row without a point is null."""
        process, explained = self.chart.process, self.signals[:_MOST_DECOMPOSED]
        terms = zip(explained, self._decomposed(explained), strict=True)
        return {
            "kind": self.kind,
            "rows": len(self.table),
            "variables": list(process.names),
            "in_control": self.in_control,
            "statistic": as_json(self.statistic),
            **{name: as_json(part[0, :, 0]) for name, part in self.trace.parts.items()},
            "center": as_json(self.center),
            "lower": as_json(self.lower),
            "upper": as_json(self.upper),
            "signals": self.signals,
            "rules": self.rules,
            "events": self.events,
            "baseline_signals": self.baseline_signals,
            "decomposition": [{"row": row, "variables": variables} for row, variables in terms if variables],
            "settings": self.settings,
            "notes": self.notes,
        }

    def to_frame(self) -> pd.DataFrame:
        """A line for each row: its time, statistic and limits, and a column for the limits and each rule."""
        import pandas as pd

        rows, (lower, upper) = np.arange(1, len(self.table) + 1), self.bounds
        columns = {"time": self.table.stamps, "statistic": self.statistic, "center": self.center}
        flags = {name: flags & (rows > self.baseline.silent) for name, flags in self.flags.items()}
        frame = pd.DataFrame(columns | {"lower": lower, "upper": upper} | flags, pd.Index(rows, name="row"))
        return frame.drop(columns="time") if self.table.stamps is None else frame

    def plot(self, path: str | Path | None = None) -> Figure:
        """The chart as a Matplotlib figure, also written to `path` if one is given."""
        from assignable.report.chart_plot import plot_chart

        return plot_chart(self, path)

    def __repr__(self) -> str:
        hits = sum(map(len, self.rules.values()))
        return f"<{self.title}: {len(self.table)} rows, {len(self.signals)} signals, {hits} run rule hits>"

    def _rows(self, flags: Array) -> list[int]:
        return (np.flatnonzero(flags[self.baseline.silent :]) + self.baseline.silent + 1).tolist()

    def _decomposed(self, rows: list[int]) -> list[list[dict[str, Any]]]:
        with np.errstate(over="ignore"):
            terms = self.chart.decompose(self.values[[row - 1 for row in rows]])
        if not terms:
            return [[] for _ in rows]
        names, plain = self.chart.process.names, {term: as_json(values) for term, values in terms.items()}
        return [
            [{"name": names[j]} | {term: values[k][j] for term, values in plain.items()} for j in order]
            for k, order in enumerate(np.argsort(-next(iter(terms.values())), axis=1).tolist())
        ]


def _one_or_each(line: Array | float) -> Array | float:
    values = np.ravel(line)
    return float(values[-1]) if np.ptp(values) <= 1e-14 * abs(values[-1]) else values


def as_json(values: Array | float) -> Any:
    plain = np.array(values, dtype=object)
    plain[~np.isfinite(values)] = None
    return plain.tolist()
