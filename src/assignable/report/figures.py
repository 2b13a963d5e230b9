"""Which plots tell a result's story."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from assignable.arrays import Array
from assignable.encoding.recurrence import recurrence_plot
from assignable.encoding.series import T2
from assignable.report.panel import Line, Panel, marked, thin

if TYPE_CHECKING:
    from assignable.diagnosis.incident import Finding, Incident
    from assignable.diagnosis.result import Result

WINDOW = 32
LEAST_CONTEXT = 48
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
        self.process = result.diagnoser.process
        self.first = result.first_row
        self.last = result.first_row + len(result.table) - 1
        self.unit = "Subgroup" if result.table.values.shape[1] > 1 else "Row"

    def gravest(self, most: int) -> list[int]:
        """The positions of the incidents that most deserve a plot: one that still lasts, then by peak score."""
        incidents = self.result.incidents
        peaks = [self.peak(incident) if incident.end_row else np.inf for incident in incidents]
        return sorted(np.argsort(np.negative(peaks), kind="stable")[:most].tolist())

    def peak(self, incident: Incident) -> float:
        scores = self.result.score[self._slice(incident.alarm_row, incident.end_row or self.last)]
        return float(np.fmax.reduce(scores, initial=-np.inf))

    def finding(self, incident: Incident, finding: Finding) -> Panel:
        """A variable at fault, from some time before the onset to some time after the recovery."""
        end = incident.end_row or self.last
        context = max(LEAST_CONTEXT, (end - incident.onset_row) // 2)
        first, last = max(self.first, incident.onset_row - context), min(self.last, end + context // 2)
        # A change of spread hardly shows in a subgroup's mean.
        panel = self.variable(finding.name, first, last, parts=finding.pattern == "variance", alarms=incident)
        rows = np.arange(max(finding.onset_row, first), end + 1)
        return replace(panel, onset=finding.onset_row, fits=self._fits(finding, rows, panel))

    def variable(
        self, name: str, first: int, last: int, parts: bool = False, alarms: Incident | None = None
    ) -> Panel:
        """One column's subgroup means, or with `parts` its single measurements."""
        table, stretch = self.result.table, self._slice(first, last)
        values = table.values[stretch, :, table.names.index(name)]
        rows, size = np.arange(first, last + 1), values.shape[1]
        alarm = self.result.alarm[stretch] & (False if alarms is None else _within(rows, alarms))
        if parts and size > 1:
            rows = (rows[:, None] + np.linspace(-0.3, 0.3, size)).ravel()
            values, alarm, caption = values.ravel(), alarm.repeat(size), "single measurements"
        else:
            values, caption = _means(values), "subgroup means" if size > 1 else ""
        panel = self._panel(name, first, last, rows, values, alarm)
        return replace(panel, band=self._band(name, parts), caption=caption)

    def overview(self, most: int) -> list[Panel]:
        """The variables over all rows: those that strayed furthest after the baseline, in the file's order."""
        table, process = self.result.table, self.process
        later = table.values[min(self.result.baseline_rows, len(table) - 1) :]
        ends = np.stack([np.fmin.reduce(later, axis=(0, 1)), np.fmax.reduce(later, axis=(0, 1))])
        reach = np.nan_to_num(np.abs(process.standardise(ends[:, self._columns])).max(axis=0))
        chosen = sorted(np.argsort(-reach, kind="stable")[:most])
        return [self.variable(process.names[j], self.first, self.last) for j in chosen]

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
    def _columns(self) -> list[int]:
        positions = {name: j for j, name in enumerate(self.result.table.names)}
        return [positions[name] for name in self.process.names]

    @cached_property
    def _t2(self) -> Array:
        """In pieces, so that no copy of a large table is made."""
        values = self.result.table.values
        step = max(_CHUNK_VALUES // values[0].size, 1)
        pieces = (
            values[None, start : start + step, :, self._columns] for start in range(0, len(values), step)
        )
        return np.concatenate(
            [
                np.where(np.isnan(piece).all(axis=(2, 3)), np.nan, T2()(self.process, piece)[..., 0])[0]
                for piece in pieces
            ]
        )

    def _slice(self, first: int, last: int) -> slice:
        return slice(max(first - self.first, 0), max(last - self.first + 1, 0))

    def _series(self, title: str, values: Array, usual: float) -> Panel:
        """A statistic over all rows. A lasting fault can lift it so high that a linear scale hides the rest."""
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
        reach = 3 * process.sigma[j] * (1 if parts else np.sqrt(process.stationary[j, j]))
        return process.mean[j] - reach, process.mean[j], process.mean[j] + reach

    def _fits(self, finding: Finding, rows: Array, panel: Panel) -> tuple[Line, ...]:
        if panel.band is None or not len(rows):
            return ()
        mean, curve = panel.band[1], finding.curve(rows)
        if curve is not None:
            # Half a row on either side, so that a pattern of one row is a line too.
            edges = np.concatenate([rows[:1] - 0.4, rows, rows[-1:] + 0.4])
            return (thin(edges, mean + np.pad(curve, 1, mode="edge")),)
        sign = -1 if finding.direction == "down" else 1
        levels = {
            "variance": (3 * finding.size_in_units, -3 * finding.size_in_units),
            "mixture": (sign * finding.size_in_units,),
        }.get(finding.pattern, ())
        return tuple(Line(rows[[0, -1]] + [-0.4, 0.4], np.full(2, mean + level)) for level in levels)


def _within(rows: Array, incident: Incident) -> Array:
    return (rows >= incident.alarm_row) & (rows <= (incident.end_row or rows[-1]))


def _means(parts: Array) -> Array:
    """Row means that skip missing parts, and are missing where all parts are."""
    with np.errstate(invalid="ignore"):
        return np.nansum(parts, axis=1) / (~np.isnan(parts)).sum(axis=1)
