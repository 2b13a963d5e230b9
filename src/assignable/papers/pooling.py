"""Repeats pooled into one figure and its standard error."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from assignable.papers.base import Cell, Measure, Outcome, Paper
from assignable.papers.results import Results, Row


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
        paper.name,
        paper.citation,
        paper.tables,
        [_row(cell, measures[cell], paper.published.get(cell)) for cell in cells],
        dict(details),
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
