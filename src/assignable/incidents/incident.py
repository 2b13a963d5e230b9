"""What a diagnosis says."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from assignable.arrays import Array
from assignable.faults.patterns import PATTERNS, departure


@dataclass(frozen=True)
class Finding:
    """One variable's part in an incident.

    Attributes:
        size: in standard deviations, never negative: per row for a trend, the new standard deviation for
            `variance`. None for a column that was constant in the baseline, which has no such unit.
        size_in_units: the same in the data's units.
        period, phase: of a cycle, whose angle is 2 pi s / period + phase, with s = 1 at the onset.
    """

    name: str
    pattern: str
    direction: str
    size: float | None
    size_in_units: float
    onset_row: int
    period: float | None = None
    phase: float = 0.0

    def curve(self, rows: ArrayLike) -> Array | None:
        """The fitted departure from the mean at these rows, in data units; None for a random pattern."""
        if self.pattern not in PATTERNS or PATTERNS[self.pattern].kind != "shape":
            return None
        shape = departure(self.pattern, np.asarray(rows) - self.onset_row + 1, self.period or 1.0, self.phase)
        return shape * (self.size_in_units if self.direction == "up" else -self.size_in_units)

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "pattern": self.pattern,
            "direction": self.direction,
            "size": self.size,
            "size_in_units": self.size_in_units,
            "onset_row": self.onset_row,
            "period": self.period,
        }


@dataclass(frozen=True)
class Incident:
    """One event, from its onset until the process recovers.

    Attributes:
        end_row: the last disturbed row; None while the incident lasts.
        confidence: the probability that this is a real fault with this pattern.
        variables: most responsible first.
    """

    onset_row: int
    alarm_row: int
    end_row: int | None
    onset_time: str | None
    alarm_time: str | None
    end_time: str | None
    pattern: str
    confidence: float
    likely_causes: tuple[str, ...]
    variables: tuple[Finding, ...]

    def to_dict(self) -> dict[str, Any]:
        findings = [finding.to_dict() for finding in self.variables]
        return vars(self) | {"likely_causes": list(self.likely_causes), "variables": findings}
