"""What a diagnosis returns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from assignable.arrays import Array, State
from assignable.diagnoser.reported import Reported
from assignable.incidents.incident import WEAK, Incident, leading_among
from assignable.incidents.wording import Namer, by_number, count_notes, describe_incident, verdict
from assignable.monitors.calibration import Calibration
from assignable.process.model import Process
from assignable.specifications.conformance import Conformance, check_conformance
from assignable.specifications.specs import NO_SPECS, Specs
from assignable.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class ModelFacts:
    """What results and streams know of the model behind them. Its hash is dear, so it is asked for late."""

    process: Process
    calibration: Calibration
    describe: Callable[[], dict[str, Any]]
    fingerprint: Callable[[], str]

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return (*self.process.health.notes(), *count_notes(self.process))


@dataclass(frozen=True, eq=False, repr=False)
class Result(Reported):
    """Scores and incidents for the rows of `table`, whose first has the number `first_row`.

    Its first `baseline_rows` rows are scored but cannot alarm. `expectation` is the state of the process's
    expectation before them, in a stream. Its first `borrowed` rows are an earlier result's, shown in plots.
    """

    model: ModelFacts
    table: Table
    score: Array
    _incidents: Callable[[], list[Incident]]
    first_row: int = 1
    baseline_rows: int = 0
    expectation: State | None = None
    specs: Specs = NO_SPECS
    borrowed: int = 0

    @cached_property
    def incidents(self) -> list[Incident]:
        return self._incidents()

    @property
    def in_control(self) -> bool:
        return all(incident.severity == WEAK for incident in self.incidents)

    @cached_property
    def leading(self) -> list[Incident]:
        """The incidents that are more than weak, gravest first."""
        return leading_among(self.incidents)

    @property
    def verdict(self) -> str:
        return self.verdict_in(by_number)

    def verdict_in(self, name: Namer) -> str:
        """With rows named in another way than by their number."""
        return self.control_in(name) + (f" {self.conformance.verdict(name)}" if self.conformance else "")

    def control_in(self, name: Namer = by_number) -> str:
        """The verdict on control alone."""
        return verdict(self.incidents, len(self.score) - self.baseline_rows, self.unwatched, name)

    @cached_property
    def conformance(self) -> Conformance | None:
        """How all rows, the baseline's too, stand to the specifications. None if there are none."""
        if not self.specs:
            return None
        return check_conformance(self.table.after(self.borrowed), self.specs, self.first_row + self.borrowed)

    @property
    def out_of_spec(self) -> list[dict[str, Any]]:
        """The row, variable and value of the first thousand. `conformance.total` counts them all."""
        return [each.to_dict() for each in self.conformance.listed] if self.conformance else []

    @property
    def limit(self) -> float | Array:
        return self.model.calibration.limit

    @cached_property
    def alarm(self) -> Array:
        above = self.score > self.limit
        above[: self.baseline_rows] = False
        return above

    @property
    def notes(self) -> list[str]:
        blank = [f"{name} has no values in these rows, so it was not checked." for name in self.unwatched]
        return list(dict.fromkeys([*self.table.notes, *self.specs.notes, *self.model_notes, *blank]))

    @property
    def model_notes(self) -> tuple[str, ...]:
        return self.model.notes

    def without(self, dropped: Callable[[Incident], bool]) -> Result:
        kept = [incident for incident in self.incidents if not dropped(incident)]
        return replace(self, _incidents=lambda: kept)

    def with_earlier(self, table: Table, scores: Array) -> Result:
        """For a plot: `table` has an earlier row for each of the `scores`, and then this result's rows."""
        longer = replace(self, table=table, score=np.append(scores, self.score), expectation=None)
        return replace(longer, first_row=self.first_row - len(scores), borrowed=self.borrowed + len(scores))

    @cached_property
    def unwatched(self) -> list[str]:
        """A variable with no value is not known to be in control."""
        values = self.table.values[self.baseline_rows :]
        blank = [
            j for j in np.flatnonzero(np.isnan(values[:1, 0]).any(axis=0)) if np.isnan(values[..., j]).all()
        ]
        return [self.table.names[j] for j in blank]

    @cached_property
    def adjusted(self) -> Table:
        """The table less what was foreseen of it, as the monitor saw it."""
        process, table = self.model.process, self.table
        if not process.expectation:
            return table
        places = [table.names.index(name) for name in process.columns]
        state = None if self.expectation is None else dict(self.expectation)
        values, adjusted = (
            table.values.copy(),
            process.expectation.adjust(table.values[..., places], table.stamps, state).values,
        )
        values[..., places[: adjusted.shape[2]]] = adjusted
        return replace(table, values=values)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Columns row, score, limit and alarm (0 or 1)."""
        import pandas as pd

        rows = np.arange(self.first_row, self.first_row + len(self.score))
        return pd.DataFrame(
            {"row": rows, "score": self.score, "limit": self.limit, "alarm": self.alarm.astype(int)}
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "rows": len(self.score),
            "variables": list(self.model.process.names),
            "arl0": self.model.calibration.arl0,
            "in_control": self.in_control,
            "verdict": self.verdict,
            "leading": [incident.alarm_row for incident in self.leading],
            "notes": self.notes,
            "incidents": [incident.to_dict() for incident in self.incidents],
        } | (self.conformance.to_dict() if self.conformance else {})

    def plot(self) -> Any:
        """A Matplotlib figure of the score and the variables at fault."""
        from assignable.report.plots import plot_result

        return plot_result(self)

    def _page(self, **heading: str | None) -> str:
        from assignable.report.html import render_report

        return render_report(self, **heading)

    def _repr_html_(self) -> str:
        from assignable.report.html import render_fragment

        return render_fragment(self)

    def __repr__(self) -> str:
        return "\n".join([self.verdict, *map(describe_incident, self.leading[:10])])
