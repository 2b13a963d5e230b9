"""Which plots tell a result's story."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.encodings.recurrence import recurrence_plot
from assignable.classifiers.encodings.series import T2
from assignable.incidents.episodes import ROWS_AFTER
from assignable.process import subgroups
from assignable.report.panel import Line, Panel, marked, thin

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

    def __init__(self, result: Result) -> None:
        self.result = result
        self.process = result.model.process
        self.first = result.first_row
        self.last = result.first_row + len(result.table) - 1
        self.unit = "Subgroup" if result.table.values.shape[1] > 1 else "Row"

    def gravest(self, most: int) -> list[int]:
        """The positions, in time order, of the incidents with the strongest evidence."""
        return sorted(self._ranking[:most])

    def with_lasting(self, incidents: list[int]) -> list[int]:
        """An incident that still lasts is always shown, however weak."""
        found = self.result.incidents
        return sorted({*incidents, len(found) - 1}) if found and found[-1].end_row is None else incidents

    def finding(self, incident: Incident, finding: Finding) -> Panel:
        """A variable at fault, close up about the onset, with the pattern over the rows it was fitted to."""
        first, last = self.close_up(incident)
        # A change of spread hardly shows in a subgroup's mean.
        panel = self._variable(finding.name, first, last, [incident], parts=finding.pattern == "variance")
        rows = np.arange(max(finding.onset_row, first), self._fitted_until(incident) + 1)
        return replace(panel, onset=finding.onset_row, fits=_fits(finding, rows, panel))

    def close_up(self, incident: Incident) -> tuple[int, int]:
        first, last = incident.onset_row - CONTEXT, self._fitted_until(incident) + CONTEXT // 2
        return max(self.first, first), min(self.last, last)

    def overview(self, most: int) -> list[Panel]:
        """Over all rows: the variables that lead the gravest incidents, then those that strayed most."""
        incidents, process = self.result.incidents, self.process
        reach = np.nan_to_num(np.abs(process.standardise(self.extremes[:, self._columns])).max(axis=0))
        leading = [finding.name for index in self.gravest(most) for finding in incidents[index].variables[:1]]
        furthest = [process.names[j] for j in np.argsort(-reach, kind="stable")[:most]]
        chosen = list(dict.fromkeys(leading + furthest))[:most]
        return [
            self._variable(name, self.first, self.last, incidents)
            for name in self.result.table.names
            if name in chosen
        ]

    @cached_property
    def extremes(self) -> Array:
        """Each column's lowest and highest value after the baseline, shape (2, columns)."""
        later = self.result.table.values[self.result.baseline_rows :]
        return np.stack([np.fmin.reduce(later, axis=(0, 1)), np.fmax.reduce(later, axis=(0, 1))])

    def score(self) -> Panel:
        limit = self.result.limit
        return replace(self._series("Score", self.result.score, abs(limit) or 1.0), limit=limit)

    def t2(self) -> Panel:
        return self._series("Hotelling's T²", self._t2, self._usual_t2)

    def windows(self, incidents: list[int]) -> list[Window]:
        """Quiet rows for comparison, then the rows about each incident's alarm, or else the latest."""
        found = self.result.incidents
        starts = {f"Incident {index + 1}": found[index].alarm_row - WINDOW // 2 for index in incidents}
        stretches = [
            (
                title,
                start := max(self.first, min(row, self.last - WINDOW + 1)),
                min(start + WINDOW - 1, self.last),
            )
            for title, row in (starts or {"Latest": self.last}).items()
        ]
        quiet_until = found[0].onset_row - 1 if found else stretches[0][1] - 1
        if quiet_until - self.first >= WINDOW // 2:
            stretches.insert(0, ("In control", self.first, min(self.first + WINDOW - 1, quiet_until)))
        return [self._window(*stretch) for stretch in stretches if stretch[2] > stretch[1]]

    def _window(self, title: str, first: int, last: int) -> Window:
        """The square root keeps one wild row from washing out the rest; the floor keeps noise pale."""
        distances = np.nan_to_num(recurrence_plot(self._t2[self._slice(first, last)].astype(float)))
        return Window(title, first, last, np.sqrt(distances / max(distances.max(), 2 * self._usual_t2)))

    @property
    def _usual_t2(self) -> float:
        """Roughly the most that T² reaches in control."""
        return 2 * len(self.process.names) + 10

    @cached_property
    def _ranking(self) -> list[int]:
        """Half of T²'s excess is a log likelihood ratio, as the score is, but has no ceiling: a spike counts
        in full."""
        evidence = np.fmax(self.result.score, (self._t2 - len(self.process.names)) / 2)
        spans = (self._slice(one.alarm_row, one.end_row or self.last) for one in self.result.incidents)
        peaks = [np.fmax.reduce(evidence[span], initial=-np.inf) for span in spans]
        return np.argsort(np.negative(peaks), kind="stable").tolist()

    @cached_property
    def _columns(self) -> list[int]:
        positions = {name: j for j, name in enumerate(self.result.table.names)}
        return [positions[name] for name in self.process.names]

    @cached_property
    def _t2(self) -> Array:
        """Rows are taken as independent: the model lets a wandering variable go anywhere, and its T² would
        show nothing of it. Worked out in pieces, so that a large table is not copied."""
        process, values = self.process, self.result.table.values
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
        since, until = (self.result.table.time_at(row - self.first) for row in (first, last))
        axis = f"{self.unit} ({since} to {until})" if since and until else self.unit
        line, alarms = thin(rows, values), marked(rows, values, alarm)
        return Panel(title, (first, last), line, alarms, axis=axis, baseline=self.result.baseline_rows)

    def _band(self, name: str, parts: bool) -> tuple[float, float, float] | None:
        process = self.process
        if name not in process.names:
            level = next(
                tie.intercept if tie.source is None else None for tie in process.ties if tie.name == name
            )
            return None if level is None else (level, level, level)
        j = process.names.index(name)
        reach = 3 * process.sigma[j] * (1 if parts else self._spread_of_means[j])
        return process.mean[j] - reach, process.mean[j], process.mean[j] + reach

    def _fitted_until(self, incident: Incident) -> int:
        return min(incident.end_row or self.last, incident.alarm_row + ROWS_AFTER)

    def _variable(
        self, name: str, first: int, last: int, incidents: list[Incident], parts: bool = False
    ) -> Panel:
        """One column's subgroup means, or with `parts` its single measurements.

        A row is marked only if it is in alarm in one of these incidents, and the column is at fault there.
        """
        table, stretch = self.result.table, self._slice(first, last)
        values = table.values[stretch, :, table.names.index(name)]
        at_fault = np.zeros(len(table), dtype=bool)
        for incident in incidents:
            if any(finding.name == name for finding in incident.variables):
                at_fault[self._slice(incident.alarm_row, incident.end_row or self.last)] = True
        rows: Array = np.arange(first, last + 1)
        size = values.shape[1]
        alarm = self.result.alarm[stretch] & at_fault[stretch]
        if parts and size > 1:
            rows = (rows[:, None] + np.linspace(-0.3, 0.3, size)).ravel()
            values, alarm, caption = values.ravel(), alarm.repeat(size), "single measurements"
        else:
            values, caption = subgroups.means(values[..., None])[:, 0], "subgroup means" if size > 1 else ""
        panel = self._panel(name, first, last, rows, values, alarm)
        return replace(panel, band=self._band(name, parts), caption=caption)


def _fits(finding: Finding, rows: Array, panel: Panel) -> tuple[Line, ...]:
    """A random pattern has no curve: it is drawn as its new usual range, or its second level."""
    if panel.band is None or not len(rows):
        return ()
    mean, curve, size = panel.band[1], finding.curve(rows), finding.size_in_units
    if curve is not None and len(rows) > 1:
        return (Line(rows, mean + curve),)
    levels = {"variance": (3 * size, -3 * size), "mixture": (size if finding.direction == "up" else -size,)}
    ends = rows[[0, -1]] + np.array([-0.5, 0.5])
    flat = levels.get(finding.pattern, ()) if curve is None else curve
    return tuple(Line(ends, np.full(2, mean + level)) for level in flat)
