"""What every classical chart offers."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from numbers import Real
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np

from assignable.arrays import Array, State
from assignable.errors import InputError
from assignable.process.model import Process

Reads = Literal["individuals", "subgroups", "any", "counts"]
_VALUES_PER_CHUNK = 2**18


@dataclass(frozen=True, eq=False)
class Trace:
    """The points of a chart. Arrays broadcast to (runs, time, lines): a line per variable, or one for all.

    Attributes:
        statistic: NaN where a row has too few values.
        unit: the distance from the centre that scores 1; for most charts, the statistic's standard deviation.
        sizes: how many measurements each point rests on.
        parts: further series worth showing, such as the two sums of a CUSUM.
    """

    statistic: Array
    center: Array | float
    unit: Array | float
    sizes: Array
    parts: dict[str, Array] = field(default_factory=dict)

    @classmethod
    def join(cls, pieces: Sequence[Trace]) -> Trace:
        """Consecutive pieces as one."""
        if len(pieces) == 1:
            return pieces[0]

        def joined(lines: Sequence[Any]) -> Any:
            if all(np.size(line) == 1 and line == lines[0] for line in lines):
                return lines[0]
            pairs = zip(lines, pieces, strict=True)
            return np.hstack([np.broadcast_to(line, piece.statistic.shape) for line, piece in pairs])

        fixed = zip(
            *((piece.statistic, piece.center, piece.unit, piece.sizes) for piece in pieces), strict=True
        )
        statistic, center, unit, sizes = map(joined, fixed)
        parts = {name: joined([piece.parts[name] for piece in pieces]) for name in pieces[0].parts}
        return cls(statistic, center, unit, sizes, parts)

    @property
    def deviation(self) -> Array:
        return (self.statistic - self.center) / self.unit


@dataclass(frozen=True, eq=False)
class Limits:
    """Control limits that broadcast against a Trace, and in words how they were set."""

    lower: Array | float
    upper: Array | float
    method: str


@dataclass(frozen=True, eq=False)
class Chart(ABC):
    """A Monitor whose score is the distance of its statistic from the centre line. Fields are its settings.

    A new chart implements `trace`, and takes a line in the registry.

    Attributes:
        label: what the vertical axis shows.
        reads: "subgroups" needs them, "individuals" is given their means, "any" takes both.
        floor: the lowest value that the statistic can take.
        usual_limit: the textbook limit on the score; None means that the limit follows from an ARL0.
        usual_estimator: how sigma is estimated from subgroups.
        usual_rules: the run rules that apply by default; None where run rules make no sense.
    """

    process: Process

    title: ClassVar[str]
    label: ClassVar[str]
    reads: ClassVar[Reads] = "any"
    multivariate: ClassVar[bool] = False
    floor: ClassVar[float] = -np.inf
    usual_limit: ClassVar[float | None] = 3.0
    usual_estimator: ClassVar[str] = "range"
    usual_rules: ClassVar[str | None] = None
    assumes: ClassVar[str] = "independent normal data"

    @abstractmethod
    def trace(self, streams: Array, state: State | None = None) -> tuple[Trace, State]:
        """The points for streams (runs, time, subgroup, variables), following on from `state`."""

    def whole_trace(self, values: Array) -> Trace:
        """The points of one run (time, subgroup, variables), in chunks that fit the processor's cache."""
        step, pieces, state = max(_VALUES_PER_CHUNK // values[0].size, 256), [], None
        for start in range(0, len(values), step):
            piece, state = self.trace(values[None, start : start + step], state)
            pieces.append(piece)
        return Trace.join(pieces)

    def score(self, streams: Array, state: State | None = None) -> tuple[Array, State]:
        trace, state = self.trace(streams, state)
        return worst(trace.deviation), state

    def limits(self, trace: Trace, limit: float) -> Limits:
        """Where the score reaches `limit`."""
        reach = limit * trace.unit
        lower = np.maximum(trace.center - reach, self.floor)
        return Limits(lower, trace.center + reach, f"limit {limit:.6g}")

    def exact_limits(self, trace: Trace, arl0: float, in_baseline: bool) -> Limits | None:
        """Limits for an ARL0 where a formula gives them; None leaves it to the calibrator."""
        return None

    def exact_arl0(self, limit: float) -> float | None:
        """The ARL0 at a limit, where a formula gives it."""
        return None

    def decompose(self, rows: Array) -> dict[str, Array]:
        """Each variable's terms (rows, variables) in the points of these rows. The first term ranks them."""
        return {}

    @classmethod
    def setting_names(cls) -> tuple[str, ...]:
        return tuple(entry.name for entry in fields(cls) if entry.name != "process" and entry.repr)

    @property
    def settings(self) -> dict[str, Any]:
        return {name: np.asarray(getattr(self, name)).item() for name in self.setting_names()}

    @classmethod
    def build(cls, process: Process, patterns: tuple[str, ...], seed: int) -> Self:
        return cls(process)

    def save(self, folder: Path) -> None:
        (folder / "chart.json").write_text(json.dumps(self.settings), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, process: Process) -> Self:
        return cls(process, **json.loads((folder / "chart.json").read_bytes()))


def worst(deviation: Array) -> Array:
    """The largest distance from the centre over a chart's lines; 0 where there is no point."""
    return np.fmax.reduce(np.abs(deviation), axis=2, initial=0.0)


def check_between(name: str, value: float, low: float, high: float) -> None:
    if not (isinstance(value, Real) and low <= value <= high):
        raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")
