"""What was found in a baseline, and how to say it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

SHORT_BASELINE = 100


@dataclass(frozen=True)
class Tie:
    """A column with no variation of its own: name = intercept + slope * source, within `tolerance`."""

    name: str
    source: str | None
    intercept: float
    slope: float
    tolerance: float


@dataclass(frozen=True)
class BaselineHealth:
    """Rows count from 1. `unstable` holds (first row, last row, variable), and `cycles`
    (period, variables)."""

    rows: int = 0
    used: int = 0
    outliers: tuple[int, ...] = ()
    unstable: tuple[tuple[int, int, str], ...] = ()
    excluded: tuple[int, ...] = ()
    constant: tuple[str, ...] = ()
    copies: tuple[tuple[str, str], ...] = ()
    empty: tuple[str, ...] = ()
    wandering: tuple[str, ...] = ()
    totals: tuple[str, ...] = ()
    context: tuple[str, ...] = ()
    cycles: tuple[tuple[float, tuple[str, ...]], ...] = ()
    dependence: str = "independent rows"
    estimator: str = "given"
    shrinkage: float = 0.0
    unit: str = "rows"

    @classmethod
    def from_dict(cls, facts: dict[str, Any]) -> BaselineHealth:
        return cls(**{name: _tuples(value) for name, value in facts.items()})

    def notes(self) -> list[str]:
        """The findings that a user should know of, one sentence each."""
        notes = [
            f"{name} is constant in the baseline, so it is set aside; any later movement is an incident."
            for name in self.constant
        ]
        notes += [
            f"{name} copies {source} in the baseline, so it is set aside; a later difference is an incident."
            for name, source in self.copies
        ]
        notes += [f"{name} has too few values in the baseline and is not monitored." for name in self.empty]
        if self.excluded:
            notes.append(f"Baseline rows excluded on request: {list_rows(self.excluded)}.")
        if self.outliers:
            notes.append(f"Baseline rows set aside as outliers: {list_rows(self.outliers)}.")
        notes += [
            f"Baseline rows {first}-{last} are unstable ({name} sits at another level) and were set aside."
            for first, last, name in self.unstable
        ]
        notes += [
            f"{name} is a running total, so its increase in each row is watched." for name in self.totals
        ]
        if self.context:
            notes.append(
                f"Context, which explains the other columns and is not itself judged: {_some(self.context)}."
            )
        notes += [
            f"A cycle of {period:,.5g} {self.unit} in the baseline is expected to go on in {_some(names)}."
            for period, names in self.cycles
        ]
        if self.wandering:
            notes.append(
                f"No steady level in the baseline: {_some(self.wandering)}. "
                "Slowly leaving the baseline's range is reported as wander; "
                "if that is normal for a column, name it as context."
            )
        if 0 < self.used < SHORT_BASELINE:
            notes.append(
                f"The baseline is short ({self.used} {self.unit}), so the limit is widened to hold the "
                "false alarm rate: faults are found later, and shifts under about "
                f"{4 / self.used**0.5:.1f} standard deviations may be missed. "
                f"{SHORT_BASELINE} {self.unit} or more are better."
            )
        if self.shrinkage >= 0.3 and self.used < SHORT_BASELINE:
            notes.append("The baseline says little about correlations, so they were shrunk towards zero.")
        return notes


def list_rows(rows: Sequence[int], most: int = 20) -> str:
    """Sorted row numbers with runs joined, as in "3, 7-9"."""
    runs: list[list[int]] = []
    for row in rows:
        if runs and row == runs[-1][1] + 1:
            runs[-1][1] = row
        else:
            runs.append([row, row])
    text = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in runs[:most])
    return text if len(runs) <= most else f"{text} and more ({len(rows)} in all)"


def _some(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
