"""Repeats pooled into rows of published figure, ours and its standard error."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from assignable.papers.base import Cell, Measure, Outcome, Paper


@dataclass(frozen=True)
class Row:
    table: str
    method: str
    metric: str
    setting: str
    published: float | None
    ours: float
    se: float | None
    repeats: int
    windows: int | None


@dataclass(frozen=True)
class Results:
    """`details` maps a key of `Outcome.details` to its values, one for each repeat."""

    paper: Paper
    rows: Sequence[Row]
    details: Mapping[str, Sequence[Any]]

    def to_dict(self) -> dict[str, Any]:
        return {"paper": self.paper.name, "results": [asdict(row) for row in self.rows]}

    def curves(self, table: str, metric: str) -> dict[str, tuple[list[str], list[float]]]:
        """For each method, the settings of a table and our values at them."""
        curves: dict[str, tuple[list[str], list[float]]] = {}
        for row in self.rows:
            if (row.table, row.metric) == (table, metric):
                settings, values = curves.setdefault(row.method, ([], []))
                settings.append(row.setting)
                values.append(row.ours)
        return curves


def pool(paper: Paper, outcomes: Iterable[Outcome]) -> Results:
    measures: dict[Cell, list[Measure]] = defaultdict(list)
    details = defaultdict(list)
    for outcome in outcomes:
        for measure in outcome.measures:
            measures[measure.cell].append(measure)
        for key, value in outcome.details.items():
            details[key].append(value)
    order = list(paper.tables)
    cells = sorted(measures, key=lambda cell: order.index(cell.table))
    return Results(
        paper, [_row(cell, measures[cell], paper.published.get(cell)) for cell in cells], dict(details)
    )


def _row(cell: Cell, repeats: Sequence[Measure], published: float | None) -> Row:
    values = [measure.value for measure in repeats]
    return Row(
        *cell, published, float(np.mean(values)), _standard_error(repeats), len(values), repeats[0].windows
    )


def _standard_error(repeats: Sequence[Measure]) -> float | None:
    """From the spread between repeats, but at least the sampling error: few repeats can agree by luck."""
    variances = []
    if len(repeats) > 1:
        variances.append(np.var([measure.value for measure in repeats], ddof=1))
    if within := [measure.se**2 for measure in repeats if measure.se is not None]:
        variances.append(np.mean(within))
    return float(np.sqrt(max(variances) / len(repeats))) if variances else None
