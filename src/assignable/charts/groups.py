"""A classical chart for each group of a table, and for each of the user's stages."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from assignable.arrays import Array
from assignable.charts.result import ChartResult, as_json
from assignable.errors import InputError
from assignable.tables.names import by_note, listed
from assignable.tables.read import naming
from assignable.tables.stages import Rows, parts_of
from assignable.tables.table import Table, group_key

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class GroupCharts:
    """As a ChartResult, with the rows of the whole table. In `charts`, rows count within each part."""

    kind: str
    table: Table
    parts: dict[str, Rows]
    charts: dict[str, ChartResult]
    not_charted: dict[str, str]

    @cached_property
    def rows(self) -> dict[str, Array]:
        return {name: part.rows for name, part in self.parts.items()}

    def labels(self, name: str) -> dict[str, str]:
        """A part's group and stage, where it has them."""
        group, stage, _ = self.parts[name]
        return {key: label for key, label in (("group", group), ("stage", stage)) if label is not None}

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
            event | {"row": int(self.rows[name][event["row"] - 1]) + 1} | self.labels(name)
            for name, chart in self.charts.items()
            for event in chart.events
        ]
        return sorted(found, key=lambda event: event["row"])

    @property
    def notes(self) -> list[str]:
        staged, by = self.table.stages is not None, self.table.layout.by or ()
        own, left = (
            by_note(notes, count, noun="stage" if staged else "group")
            for notes, count in (
                ({name: chart.notes for name, chart in self.charts.items()}, len(self.charts)),
                ({name: [f"It has no chart. {why}"] for name, why in self.not_charted.items()}, 0),
            )
        )
        counting = f"Each {listed([*by, *['stage'] * staged])} has a chart, whose notes count its own rows."
        return [*left, *self.table.notes, counting, *own]

    def decomposition(self, row: int) -> list[dict[str, Any]]:
        for name, chart in self.charts.items():
            if len(at := np.flatnonzero(self.rows[name] == row - 1)):
                return chart.decomposition(int(at[0]) + 1)
        raise InputError(f"Row {row} is in no chart.")

    def to_dict(self) -> dict[str, Any]:
        lines = {name: as_json(getattr(self, name)) for name in ("statistic", "center", "lower", "upper")}
        own = {
            name: getattr(self, name)
            for name in ("in_control", "signals", "rules", "events", "baseline_signals")
        }
        staged = self.table.stages is not None
        parts = [
            (
                {"name": stage, "group": group, "first_row": int(rows[0]) + 1, "last_row": int(rows[-1]) + 1}
                if staged
                else {"name": group}
            )
            | {
                "rows": len(rows),
                "in_control": chart and chart.in_control,
                "settings": chart and chart.settings,
            }
            for name, (group, stage, rows) in self.parts.items()
            for chart in [self.charts.get(name)]
        ]
        head = {
            "kind": self.kind,
            "rows": len(self.table),
            "variables": list(next(iter(self.charts.values())).chart.process.names),
        }
        return head | own | lines | {"stages" if staged else "groups": parts, "notes": self.notes}

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        frames = (
            chart.to_frame().set_axis(pd.Index(self.rows[name] + 1, name="row")).assign(**self.labels(name))
            for name, chart in self.charts.items()
        )
        return pd.concat(frames).sort_index()

    def plot(self, path: str | Path | None = None) -> Figure:
        """The groups' charts one above the other, those with signals first; stages side by side."""
        from assignable.report.chart_plot import plot_groups

        return plot_groups(self, path)

    def __repr__(self) -> str:
        return f"<{len(self.charts)} {self.kind} charts: {len(self.table)} rows, {len(self.signals)} signals>"

    def _by_row(self, line: Callable[[ChartResult], Array | float]) -> Array:
        values = np.full(len(self.table), np.nan)
        for name, chart in self.charts.items():
            values[self.rows[name]] = line(chart)
        return values

    def _among_all(self, rows: Callable[[ChartResult], list[int]]) -> list[int]:
        return sorted(
            int(self.rows[name][row - 1]) + 1 for name, chart in self.charts.items() for row in rows(chart)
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
        parts = _named(parts_of(table))
    theirs = {group_key(name): rows for name, rows in baseline.members.items()} if baseline else {}
    charts, problems = {}, {}
    for name, (_, _, rows) in parts.items():
        learned = theirs.get(group_key(name), rows[:0]) if baseline else rows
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
    return GroupCharts(kind, table, parts, charts, {name: str(error) for name, error in problems.items()})


def _named(parts: list[Rows]) -> dict[str, Rows]:
    """A stage whose label comes back is told from the earlier one by its first row."""
    named: dict[str, Rows] = {}
    for part in parts:
        name = " / ".join(label for label in part[:2] if label is not None)
        named[f"{name} (from row {part.rows[0] + 1:,})" if name in named else name] = part
    return named
