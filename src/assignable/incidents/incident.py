"""What a diagnosis says."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from assignable.arrays import Array
from assignable.faults.patterns import PATTERNS, WANDER, departure

WEAK, MINOR, MAJOR = SEVERITIES = ("weak", "minor", "major")
LEVEL, RELATION, SURPRISE = "level", "relation", "surprise"


@dataclass(frozen=True)
class Forecast:
    """When a trend, if it goes on as it is, brings the mean to a specification limit.

    Attributes:
        rows: how many more rows that takes after `after_row`, of the same group; 0 if it is there.
        soonest, latest: their 95% range. `latest` is None if the trend may be too slow ever to get there.
        time, soonest_time, latest_time: the same as dates, if the rows have them and keep their pace.
    """

    limit: float
    after_row: int
    rows: int
    soonest: int
    latest: int | None
    time: str | None = None
    soonest_time: str | None = None
    latest_time: str | None = None


@dataclass(frozen=True)
class Finding:
    """One variable's part in an incident.

    Attributes:
        direction: "up" or "down"; for `variance`, that of the spread. None for `missing`.
        size: in standard deviations, never negative: per row for a trend, the new standard deviation for
            `variance`. None for `missing`, and for a column that was constant in the baseline.
        size_in_units: the same in the data's units.
        end_row: its last disturbed row; None while it lasts.
        view: what the size is of: the variable's `level`; its `relation`, which is its departure from what
            the other variables say it should be; or its `surprise`, its departure from what its last rows do.
        period, phase: of a cycle, whose angle is 2 pi s / period + phase, with s = 1 at the onset.
        rate, baseline_rate: of a count, for each unit: during the fault (or at a trend's end), and before.
        defectives: whether these rates are shares of the units.
        out_of_spec: whether it had values out of specification during the fault.
    """

    name: str
    pattern: str
    direction: str | None
    size: float | None
    size_in_units: float
    onset_row: int
    end_row: int | None = None
    view: str = LEVEL
    period: float | None = None
    phase: float = 0.0
    rate: float | None = None
    baseline_rate: float | None = None
    defectives: bool = False
    out_of_spec: bool = False
    reaches_limit: Forecast | None = None

    def curve(self, rows: ArrayLike) -> Array | None:
        """The fitted departure at these rows, in data units; None for a pattern of no fixed shape."""
        if self.pattern not in PATTERNS or PATTERNS[self.pattern].kind != "shape":
            return None
        shape = departure(self.pattern, np.asarray(rows) - self.onset_row + 1, self.period or 1.0, self.phase)
        return shape * (self.size_in_units if self.direction == "up" else -self.size_in_units)

    def to_dict(self) -> dict[str, Any]:
        hidden = ("phase", "defectives", *(("rate", "baseline_rate") if self.rate is None else ()))
        hidden += tuple(name for name in ("out_of_spec", "reaches_limit") if not getattr(self, name))
        shown = {name: value for name, value in vars(self).items() if name not in hidden}
        return shown | ({"reaches_limit": asdict(self.reaches_limit)} if self.reaches_limit else {})

    def renumbered(self, number: Callable[[int], int]) -> Finding:
        ahead = self.reaches_limit and replace(
            self.reaches_limit, after_row=number(self.reaches_limit.after_row)
        )
        onset, end = number(self.onset_row), self.end_row and number(self.end_row)
        return replace(self, onset_row=onset, end_row=end, reaches_limit=ahead)


@dataclass(frozen=True)
class Incident:
    """Variables that moved together from one onset, until they recover. Incidents may overlap.

    Attributes:
        end_row: the last disturbed row; None while the incident lasts.
        severity: `weak` if chance could have given it; else `minor` or `major`, by its size and
            by whether it has made values out of specification.
        confidence: the probability that this is a real fault with this pattern.
        variables: most responsible first.
        group: the group that it is in, if the model has groups.
    """

    onset_row: int
    alarm_row: int
    end_row: int | None
    onset_time: str | None
    alarm_time: str | None
    end_time: str | None
    pattern: str
    severity: str
    confidence: float
    likely_causes: tuple[str, ...]
    variables: tuple[Finding, ...]
    group: str | None = None

    def in_group(self, group: str | None, number: Callable[[int], int]) -> Self:
        """With the numbers that the group's rows have among all rows."""
        return replace(
            self,
            onset_row=number(self.onset_row),
            alarm_row=number(self.alarm_row),
            end_row=self.end_row and number(self.end_row),
            variables=tuple(finding.renumbered(number) for finding in self.variables),
            group=group,
        )

    def to_dict(self) -> dict[str, Any]:
        findings = [finding.to_dict() for finding in self.variables]
        return vars(self) | {"likely_causes": list(self.likely_causes), "variables": findings}


def gravest_first(incidents: Sequence[Incident]) -> list[int]:
    """The positions of incidents: by severity, with wander last; then those that still last; then by how
    long and how large."""
    now = max((incident.end_row or incident.alarm_row for incident in incidents), default=0)

    def weight(finding: Finding) -> float:
        rows = max((finding.end_row or now) - finding.onset_row + 1, 1)
        return rows * ((finding.size or 0) * (rows / 2 if finding.pattern == "trend" else 1)) ** 2 + rows

    def gravity(index: int) -> tuple[int, bool, bool, float]:
        incident = incidents[index]
        lasts, size = incident.end_row is None, sum(map(weight, incident.variables))
        return SEVERITIES.index(incident.severity), incident.pattern != WANDER, lasts, size

    return sorted(range(len(incidents)), key=gravity, reverse=True)


def leading_among[T: Incident](incidents: Sequence[T]) -> list[T]:
    """Those that are more than weak, gravest first."""
    return [incidents[index] for index in gravest_first(incidents) if incidents[index].severity != WEAK]


def rounded(value: float) -> float:
    return float(f"{value:.4g}")
