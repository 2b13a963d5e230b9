"""What the drawing allows of each variable. Unlike control limits, it owes nothing to the data."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables.table import group_key

_ROUNDING = 1e-14


@dataclass(frozen=True)
class Spec:
    """Without a `group` it holds for all. One without limits says that the variable has none."""

    variable: str
    lower: float | None = None
    upper: float | None = None
    target: float | None = None
    group: str | None = None

    def __post_init__(self) -> None:
        if not all(abs(each) < 1e100 for each in (self.lower, self.upper, self.target) if each is not None):
            raise InputError(f"The limits of {self.variable} must be finite. Leave out a side that has none.")
        low, high = self.bounds
        if low >= high:
            raise InputError(
                f"The lower limit of {self.variable}, {low:.12g}, must be below its upper limit, {high:.12g}."
            )
        if self.target is not None and not low <= self.target <= high:
            raise InputError(
                f"The target of {self.variable}, {self.target:.12g}, must lie within its limits: {self}."
            )

    @classmethod
    def lenient(cls, variable: str, lower: float | None, upper: float | None, nominal: float | None) -> Spec:
        """A nominal size may lie outside its limits, as a shaft's in a fit does. It is then no target."""
        low, high = (spec := cls(variable, lower, upper)).bounds
        return replace(spec, target=nominal) if nominal is not None and low <= nominal <= high else spec

    def __bool__(self) -> bool:
        return self.lower is not None or self.upper is not None

    def __str__(self) -> str:
        if self.lower is None or self.upper is None:
            return f"at most {self.upper:.12g}" if self.lower is None else f"at least {self.lower:.12g}"
        return f"{self.lower:.12g} to {self.upper:.12g}"

    @property
    def bounds(self) -> tuple[float, float]:
        return -math.inf if self.lower is None else self.lower, math.inf if self.upper is None else self.upper

    def beyond(self, values: Array) -> tuple[Array, Array]:
        """Which values are below it, and which above. One on a limit is within, and a blank is neither."""
        low, high = self.bounds
        below, above = values < low - _ROUNDING * abs(low), values > high + _ROUNDING * abs(high)
        # A file of single precision holds a value on the limit as its nearest number, which may lie beyond.
        with np.errstate(over="ignore"):
            return below & (values != np.float32(low)), above & (values != np.float32(high))


@dataclass(frozen=True)
class Specs:
    """The specifications of a table's variables, with what a user should know of how they were read."""

    lines: tuple[Spec, ...] = ()
    notes: tuple[str, ...] = field(default=(), compare=False)

    def __bool__(self) -> bool:
        return any(self.lines)

    @cached_property
    def _by_group(self) -> dict[str | None, dict[str, Spec]]:
        found: dict[str | None, dict[str, Spec]] = {}
        for line in self.lines:
            found.setdefault(None if line.group is None else group_key(line.group), {})[line.variable] = line
        return found

    def in_force(self, group: str | None = None) -> dict[str, Spec]:
        """By variable. A group's own line comes before that for all groups."""
        own = {} if group is None else self._by_group.get(group_key(group), {})
        return {name: line for name, line in (self._by_group.get(None, {}) | own).items() if line}

    def of_group(self, group: str) -> Specs:
        """As those of a table that holds this group alone."""
        return Specs(tuple(replace(line, group=None) for line in self.in_force(group).values()))

    def over(self, others: Specs) -> Specs:
        """These, and the others' for each variable and group that these say nothing of."""
        if not (self.lines and others.lines):
            return self if self.lines else others

        def is_replaced(line: Spec) -> bool:
            places = (None, line.group and group_key(line.group))
            return any(line.variable in self._by_group.get(place, ()) for place in places)

        kept = (line for line in others.lines if not is_replaced(line))
        return Specs((*kept, *self.lines), (*others.notes, *self.notes))

    def to_list(self) -> list[dict[str, Any]]:
        return [asdict(line) for line in self.lines]

    @classmethod
    def from_list(cls, saved: Iterable[Mapping[str, Any]]) -> Specs:
        return cls(tuple(Spec(**line) for line in saved))


NO_SPECS = Specs()
