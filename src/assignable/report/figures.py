"""Which plots tell a result's story."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.encodings.recurrence import recurrence_plot
from assignable.classifiers.encodings.series import T2
from assignable.constants import ROWS_AFTER
from assignable.faults.patterns import UNKNOWN, WANDER
from assignable.incidents.incident import RELATION, SURPRISE, WEAK, gravest_first
from assignable.process import subgroups
from assignable.report.panel import Line, Panel, marked, thin, with_limits
from assignable.report.rates import Rates, rates_in

if TYPE_CHECKING:
    from assignable.diagnoser.result import Result
    from assignable.incidents.incident import Finding, Incident

WINDOW = 32
CONTEXT = 48
_CHUNK_VALUES = 2**18


@dataclass(frozen=True, eq=False)
class Window:
    """The recurrence plot of T² over rows `first` to `last`, scaled from 0 to 1."""

    title: str
    first: int
    last: int
    image: Array


class Figures:
    """The plots of one result. Rows are numbered as in the result, which in a stream does not start at 1."""

    def __init__(self, result: Result, group: str | None = None, numbers: Array | None = None) -> None:
        """A group's own result comes with its name, and the numbers that its rows have among all."""
        self.result, self._numbers = result, numbers
        self._of_group = "" if group is None else f", group {group}"
        self.process, self.table = result.model.process, result.adjusted
        self.first = result.first_row
        self.last = result.first_row + len(result.table) - 1
        self.unit = "Subgroup" if result.table.values.shape[1] > 1 else "Row"

    @property
    def closest(self) -> Figures:
        """Those of the process that is looked at most closely. Here there is only one."""
        return self

    def number(self, row: float) -> int:
        if self._numbers is None:
            return round(row)
        return int(self._numbers[np.clip(round(row) - self.first, 0, len(self._numbers) - 1)])

    def shows_all(self, incident: Incident) -> bool:
        """Whether an overview would add nothing to the incident's close-up."""
        return self.close_up(incident) == (self.first, self.last)

    @cached_property
    def _ranking(self) -> list[int]:
        incidents = self.result.incidents
        return [index for index in gravest_first(incidents) if incidents[index].severity != WEAK]

    def gravest(self, most: int) -> list[int]:
        """The positions of the incidents that are more than weak, gravest first."""
        return self._ranking[:most]

    def finding(self, incident: Incident, finding: Finding) -> Panel:
        """A variable at fault, close up about its onset, with the pattern that was fitted."""
        first, last = self.close_up(incident, finding)
        if finding.view == RELATION:
            panel = self._relation(finding.name, first, last)
        else:
            # A change of spread hardly shows in a subgroup's mean.
            panel = self._variable(finding.name, first, last, [incident], parts=finding.pattern == "variance")
        rows = np.arange(max(finding.onset_row, first), min(finding.end_row or last, last) + 1)
        if finding.defectives:
            finding = replace(finding, size_in_units=100 * finding.size_in_units)
        return replace(panel, onset=finding.onset_row, fits=_fits(finding, rows, panel))

    def close_up(self, incident: Incident, finding: Finding | None = None) -> tuple[int, int]:
        """All of a fault that grows or has no shape; of any other, enough to see its shape."""
        finding = finding or incident.variables[0]
        end = finding.end_row or self.last
        if finding.pattern not in ("trend", UNKNOWN, WANDER):
            end = min(end, max(incident.alarm_row, finding.onset_row) + ROWS_AFTER)
        first = max(self.first, finding.onset_row - max(CONTEXT, (end - finding.onset_row) // 4))
        return first, min(self.last, max(end + CONTEXT // 2, first + CONTEXT))

    def overview(self, most: int) -> list[Panel]:
        """Over all rows: the variables that lead the gravest incidents, those out of specification, and then
        those that strayed most."""
        incidents, process = self.result.incidents, self.process
        reach = np.nan_to_num(
            np.abs(process.standardise(self._extremes(self.table.values)[:, self._columns])).max(axis=0)
        )
        leading = [finding.name for index in self.gravest(most) for finding in incidents[index].variables[:1]]
        furthest = [process.names[j] for j in np.argsort(-reach, kind="stable")[:most]]
        outside = [
            each["variable"] for each in self.result.out_of_spec if each["variable"] in process.columns
        ]
        chosen = list(dict.fromkeys(leading + outside + furthest))[:most]
        return [
            panel
            for name in self.table.names
            if name in chosen
            for panel in (self._variable(name, self.first, self.last, incidents), *self._as_measured(name))
        ]

    @cached_property
    def extremes(self) -> Array:
        """Each column's lowest and highest value after the baseline, shape (2, columns)."""
        extremes = self._extremes(self.table.values)
        for name, rates in self.rates.items():
            extremes[:, self.table.names.index(name)] = self._extremes(rates.values[:, None])
        return extremes

    def _extremes(self, values: Array) -> Array:
        later = values[self.result.baseline_rows :]
        return np.stack([np.fmin.reduce(later, axis=(0, 1)), np.fmax.reduce(later, axis=(0, 1))])

    def score(self) -> Panel:
        limit = self.result.model.calibration.limit
        return replace(self._series("Score", self.result.score, abs(limit) or 1.0), limit=limit)

    def t2(self) -> Panel:
        return self._series("Hotelling's T²", self._t2, self._usual_t2)

    def windows(
        self, incidents: list[int], called: Callable[[int], int] = lambda index: index
    ) -> list[Window]:
        """Quiet rows for comparison, then the rows about each incident's alarm, or else the latest."""
        found = self.result.incidents
        starts = {
            f"Incident {called(index) + 1}": found[index].alarm_row - WINDOW // 2
            for index in sorted(incidents)
        }
        stretches = [
            (
                title,
                start := max(self.first, min(row, self.last - WINDOW + 1)),
                min(start + WINDOW - 1, self.last),
            )
            for title, row in (starts or {"Latest": self.last}).items()
        ]
        quiet_until = (
            min(found[index].onset_row for index in self._ranking) - 1
            if self._ranking
            else stretches[0][1] - 1
        )
        if quiet_until - self.first >= WINDOW // 2:
            stretches.insert(0, ("In control", self.first, min(self.first + WINDOW - 1, quiet_until)))
        return [self._window(*stretch) for stretch in stretches if stretch[2] > stretch[1]]

    def _window(self, title: str, first: int, last: int) -> Window:
        """The square root keeps one wild row from washing out the rest; the floor keeps noise pale."""
        distances = np.nan_to_num(recurrence_plot(self._t2[self._slice(first, last)].astype(float)))
        image = np.sqrt(distances / max(distances.max(), 2 * self._usual_t2))
        return Window(title + self._of_group, self.number(first), self.number(last), image)

    @cached_property
    def rates(self) -> dict[str, Rates]:
        return rates_in(self.result)

    @property
    def _usual_t2(self) -> float:
        """Roughly the most that T² reaches in control."""
        return 2 * len(self.process.names) + 10

    @cached_property
    def _columns(self) -> list[int]:
        positions = {name: j for j, name in enumerate(self.table.names)}
        return [positions[name] for name in self.process.names]

    @cached_property
    def _t2(self) -> Array:
        """Of the levels, with rows taken as independent. Worked out in pieces, so that a large
        table is not copied."""
        process, values = self.process, self.table.values
        covariance = process.correlation * np.outer(self._spread_of_means, self._spread_of_means)
        independent = replace(process, ar=process.ar[:0], innovation=covariance)
        t2, step = np.empty(len(values)), max(_CHUNK_VALUES // values[0].size, 1)
        for start in range(0, len(values), step):
            piece = values[start : start + step, :, self._columns]
            blank = np.isnan(piece).all(axis=(1, 2))
            t2[start : start + step] = np.where(blank, np.nan, T2()(independent, piece[None])[0, :, 0])
        return t2

    @cached_property
    def _spread_of_means(self) -> Array:
        """The standard deviation of each variable's subgroup means, in units of its sigma."""
        ones = np.ones(len(self.process.names))
        if self.process.subgroup == 1:
            return ones
        return np.minimum(np.sqrt(np.diag(self.process.stationary)[: len(ones)]), ones)

    def _slice(self, first: int, last: int) -> slice:
        return slice(max(first - self.first, 0), max(last - self.first + 1, 0))

    def _series(self, title: str, values: Array, usual: float) -> Panel:
        """A statistic over all rows. A fault can lift it so high that a linear scale hides the rest."""
        panel = self._panel(
            title, self.first, self.last, np.arange(self.first, self.last + 1), values, self.result.alarm
        )
        if np.fmax.reduce(np.abs(panel.data.values), initial=0) <= 8 * usual:
            return panel
        return replace(panel, knee=usual, caption="high values on a logarithmic scale")

    def _panel(self, title: str, first: int, last: int, rows: Array, values: Array, alarm: Array) -> Panel:
        since, until = (self.table.time_at(row - self.first) for row in (first, last))
        axis = f"{self.unit} ({since} to {until})" if since and until else self.unit
        line, alarms = thin(rows, values), marked(rows, values, alarm)
        baseline = self.result.baseline_rows
        return Panel(
            title + self._of_group,
            (first, last),
            line,
            alarms,
            axis=axis,
            baseline=baseline,
            number=self.number,
        )

    def _band(self, name: str, parts: bool) -> tuple[float, float, float] | None:
        process = self.process
        if name not in process.names:
            level = next((tie.intercept for tie in process.ties if tie.name == name and not tie.source), None)
            return None if level is None else (level, level, level)
        j = process.names.index(name)
        reach = 3 * process.sigma[j] * (1 if parts else self._spread_of_means[j])
        return process.mean[j] - reach, process.mean[j], process.mean[j] + reach

    def _relation(self, name: str, first: int, last: int) -> Panel:
        """A variable less what the others say it should be."""
        process, stretch = self.process, self._slice(first, last)
        j, views = process.names.index(name), process.views
        series = views.relation[j]
        unit = views.scale[series] * process.sigma[j]
        values = (
            views.levels(process.means(self.table.values[None, stretch][..., self._columns]))[0, series]
            * unit
        )
        panel = self._panel(name, first, last, np.arange(first, last + 1), values, self.result.alarm[stretch])
        return replace(
            panel, band=(-3 * unit, 0.0, 3 * unit), caption="less what the other variables say it should be"
        )

    def _variable(
        self, name: str, first: int, last: int, incidents: list[Incident], parts: bool = False
    ) -> Panel:
        """One column's subgroup means, or with `parts` its single measurements.

        A row is marked only if it is in alarm in one of these incidents, and the column is at fault there.
        """
        table, stretch = self.table, self._slice(first, last)
        values = table.values[stretch, :, table.names.index(name)]
        at_fault = np.zeros(len(table), dtype=bool)
        for incident in incidents:
            for finding in incident.variables:
                if finding.name == name:
                    at_fault[self._slice(finding.onset_row, finding.end_row or self.last)] = True
        rows: Array = np.arange(first, last + 1)
        size = values.shape[1]
        alarm = self.result.alarm[stretch] & at_fault[stretch]
        if rates := self.rates.get(name):
            return rates.dress(
                self._panel(name, first, last, rows, rates.values[stretch], alarm), rows, stretch
            )
        if parts and size > 1:
            rows = (rows[:, None] + np.linspace(-0.3, 0.3, size)).ravel()
            values, alarm, caption = values.ravel(), alarm.repeat(size), "single measurements"
        else:
            values, caption = subgroups.means(values[..., None])[:, 0], "subgroup means" if size > 1 else ""
        panel = self._panel(name, first, last, rows, values, alarm)
        adjusted = (
            ""
            if name in self.process.expectation.explaining
            else self.process.expectation.taken_out(self.process.columns.index(name))
        )
        panel = replace(
            panel, band=self._band(name, parts), caption=", ".join(filter(None, (caption, adjusted)))
        )
        # Limits hold for values as they were measured.
        return panel if adjusted else self._with_limits(panel, name, stretch)

    def _with_limits(self, panel: Panel, name: str, stretch: slice) -> Panel:
        table = self.result.table
        spec = self.result.specs.in_force().get(name)
        return with_limits(panel, spec, table.values[stretch, :, table.names.index(name)]) if spec else panel

    def _as_measured(self, name: str) -> list[Panel]:
        """A second plot of a variable that has limits, if its first shows it less what was foreseen."""
        j, expectation = self.process.columns.index(name), self.process.expectation
        if name not in self.result.specs.in_force() or name in expectation.explaining:
            return []
        if not (name in self.rates or expectation.taken_out(j)):
            return []
        table, rows = self.result.table, np.arange(self.first, self.last + 1)
        means = subgroups.means(table.values[..., [table.names.index(name)]])[:, 0]
        panel = self._panel(name, self.first, self.last, rows, means, np.zeros(len(rows), dtype=bool))
        return [self._with_limits(replace(panel, caption="as measured"), name, slice(None))]


def _fits(finding: Finding, rows: Array, panel: Panel) -> tuple[Line, ...]:
    """A random pattern has no curve: it is drawn as its new usual range, or its second level."""
    if panel.band is None or not len(rows) or finding.view == SURPRISE:
        return ()
    mean, curve, size = panel.band[1], finding.curve(rows), finding.size_in_units
    if curve is not None and len(rows) > 1:
        return (Line(rows, mean + curve),)
    levels = {"variance": (3 * size, -3 * size), "mixture": (size if finding.direction == "up" else -size,)}
    ends = rows[[0, -1]] + np.array([-0.5, 0.5])
    flat = levels.get(finding.pattern, ()) if curve is None else curve
    return tuple(Line(ends, np.full(2, mean + level)) for level in flat)
