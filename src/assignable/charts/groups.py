"""A classical chart for each group of a table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from assignable.arrays import Array
from assignable.charts.result import ChartResult, as_json
from assignable.errors import InputError
from assignable.tables.limits import MAX_GROUPS, check_limit
from assignable.tables.names import by_note, listed
from assignable.tables.read import naming
from assignable.tables.table import Table, group_key

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class GroupCharts:
    """As a ChartResult, with the rows of the whole table. In `charts`, rows count within each group."""

    kind: str
    table: Table
    charts: dict[str, ChartResult]
    not_charted: dict[str, str]

    @property
    def statistic(self) -> Array:
        return self._by_row(lambda chart: chart.statistic)

    @property
    def center(self) -> Array:
        return self._by_row(lambda chart: chart.center)

    @property
    def lower(self) -> Array:
        return self._by_row(lambda chart: chart.bounds[0])

    @property
    def upper(self) -> Array:
        return self._by_row(lambda chart: chart.bounds[1])

    @property
    def signals(self) -> list[int]:
        return self._among_all(lambda chart: chart.signals)

    @property
    def baseline_signals(self) -> list[int]:
        return self._among_all(lambda chart: chart.baseline_signals)

    @property
    def rules(self) -> dict[str, list[int]]:
        names = dict.fromkeys(name for chart in self.charts.values() for name in chart.rules)
        return {name: self._among_all(lambda chart, rule=name: chart.rules.get(rule, [])) for name in names}  # type: ignore[misc]

    @property
    def in_control(self) -> bool:
        return all(chart.in_control for chart in self.charts.values())

    @property
    def events(self) -> list[dict[str, Any]]:
        found = [
            event | {"row": int(self.table.members[name][event["row"] - 1]) + 1, "group": name}
            for name, chart in self.charts.items()
            for event in chart.events
        ]
        return sorted(found, key=lambda event: event["row"])

    @property
    def notes(self) -> list[str]:
        own = by_note({name: chart.notes for name, chart in self.charts.items()}, len(self.charts))
        counting = f"Each {listed(self.table.layout.by or ())} has a chart, whose notes count its own rows."
        left = by_note({name: [f"It has no chart. {why}"] for name, why in self.not_charted.items()}, 0)
        return [*left, *self.table.notes, counting, *own]

    def decomposition(self, row: int) -> list[dict[str, Any]]:
        for name, chart in self.charts.items():
            if len(at := np.flatnonzero(self.table.members[name] == row - 1)):
                return chart.decomposition(int(at[0]) + 1)
        raise InputError(f"Row {row} is in no chart.")

    def to_dict(self) -> dict[str, Any]:
        lines = {name: as_json(getattr(self, name)) for name in ("statistic", "center", "lower", "upper")}
        own = {
            name: getattr(self, name)
            for name in ("in_control", "signals", "rules", "events", "baseline_signals")
        }
        groups = [
            {
                "name": name,
                "rows": len(rows),
                "in_control": chart and chart.in_control,
                "settings": chart and chart.settings,
            }
            for name, rows in self.table.members.items()
            for chart in [self.charts.get(name)]
        ]
        head = {
            "kind": self.kind,
            "rows": len(self.table),
            "variables": list(next(iter(self.charts.values())).chart.process.names),
        }
        return head | own | lines | {"groups": groups, "notes": self.notes}

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        frames = (
            chart.to_frame().set_axis(pd.Index(self.table.members[name] + 1, name="row")).assign(group=name)
            for name, chart in self.charts.items()
        )
        return pd.concat(frames).sort_index()

    def plot(self, path: str | Path | None = None) -> Figure:
        """The groups' charts one above the other, those with signals first."""
        from assignable.report.chart_plot import plot_groups

        return plot_groups(self, path)

    def __repr__(self) -> str:
        return f"<{len(self.charts)} {self.kind} charts: {len(self.table)} rows, {len(self.signals)} signals>"

    def _by_row(self, line: Callable[[ChartResult], Array | float]) -> Array:
        values = np.full(len(self.table), np.nan)
        for name, chart in self.charts.items():
            values[self.table.members[name]] = line(chart)
        return values

    def _among_all(self, rows: Callable[[ChartResult], list[int]]) -> list[int]:
        return sorted(
            int(self.table.members[name][row - 1]) + 1
            for name, chart in self.charts.items()
            for row in rows(chart)
        )


def chart_groups(
    kind: str,
    table: Table,
    baseline: Table | None,
    silent: Array,
    excluded: Array,
    draw: Callable[[Table, Table, Array, int], ChartResult],
) -> GroupCharts:
    """Without a `baseline`, each group's is its rows that are `silent`, or else all."""
    with naming(table):
        check_limit(len(table.members), MAX_GROUPS, "groups", "Check --by.")
    theirs = {group_key(name): rows for name, rows in (baseline or table).members.items()}
    charts, problems = {}, {}
    for name, rows in table.members.items():
        learned = theirs.get(group_key(name), rows[:0])
        learned = learned[silent[learned]] if silent.any() else learned
        try:
            if not len(learned):
                raise InputError("It is not in the baseline.")
            own, reference = (
                replace(whole.take(part), notes=())
                for whole, part in ((table, rows), (baseline or table, learned))
            )
            charts[name] = draw(own, reference, excluded[learned], int(silent[rows].sum()))
        except InputError as error:
            problems[name] = error
    if not charts:
        raise next(iter(problems.values()))
    return GroupCharts(kind, table, charts, {name: str(error) for name, error in problems.items()})
