"""Counts as they are drawn: as rates, within a band that is wider where the sample is smaller."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from assignable.arrays import Array
from assignable.report.panel import Panel, thin

if TYPE_CHECKING:
    from assignable.diagnoser.result import Result


@dataclass(frozen=True, eq=False)
class Rates:
    """One count's rate in each row, with its standard deviation there. A share is in percent."""

    values: Array
    deviation: Array
    centre: float
    share: bool

    def dress(self, panel: Panel, rows: Array, stretch: slice) -> Panel:
        reach, most = 3 * self.deviation[stretch], 100 if self.share else np.inf
        edges = tuple(thin(rows, np.clip(self.centre + side * reach, 0, most)) for side in (-1, 1))
        caption = "percent of the sample" if self.share else "for each unit"
        return replace(panel, band=(self.centre,) * 3, edges=edges, caption=caption)


def rates_in(result: Result) -> dict[str, Rates]:
    process, table = result.model.process, result.table
    if (counts := process.expectation.counts) is None:
        return {}
    values = table.values[..., [table.names.index(name) for name in process.columns]]
    sizes, units = counts.sizes(values), np.where(counts.defectives, 100.0, 1.0)
    rates, deviations = units * values[:, 0, counts.columns] / sizes, units * counts.deviation(sizes)
    return {
        process.columns[column]: Rates(
            rates[:, at], deviations[:, at], units[at] * counts.rate[at], counts.defectives[at]
        )
        for at, column in enumerate(counts.columns)
    }
