"""Which values are out of specification. That is a fact about parts, and says nothing of control."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.incidents.wording import Namer, by_number
from assignable.specifications.specs import Spec, Specs
from assignable.tables.names import counted, listed
from assignable.tables.stages import groups_of
from assignable.tables.table import Table

MOST_LISTED = 1000
_MOST_NAMED = 4


class Tally(NamedTuple):
    """How many values of a variable, in one group, were checked and how many were beyond each limit."""

    spec: Spec
    group: str | None
    values: int
    below: int
    above: int

    @property
    def outside(self) -> int:
        return self.below + self.above

    def to_dict(self) -> dict[str, Any]:
        counts = {"values": self.values, "below": self.below, "above": self.above}
        return asdict(self.spec) | {"group": self.group} | counts


class Violation(NamedTuple):
    row: int
    value: float
    tally: Tally

    def to_dict(self) -> dict[str, Any]:
        group = {} if self.tally.group is None else {"group": self.tally.group}
        return {"row": self.row, "variable": self.tally.spec.variable, "value": self.value} | group


@dataclass(frozen=True)
class Conformance:
    """`listed` are the first MOST_LISTED values out of specification, by their rows."""

    tallies: tuple[Tally, ...]
    listed: tuple[Violation, ...]

    @property
    def total(self) -> int:
        return sum(tally.outside for tally in self.tallies)

    @property
    def checked(self) -> int:
        return sum(tally.values for tally in self.tallies)

    def verdict(self, name: Namer = by_number) -> str:
        by_variable = Counter[str]()
        for tally in self.tallies:
            by_variable[tally.spec.variable] += tally.outside
        if not self.checked:
            return "Not checked against specification: no value has limits."
        if not self.total:
            names = listed([*by_variable], _MOST_NAMED)
            return f"Within specification: {counted(self.checked, 'value')} of {names}."
        worst = (+by_variable).most_common()
        where = listed([f"{count:,} of {variable}" for variable, count in worst], _MOST_NAMED)
        return (
            f"Out of specification: {self.total:,} of {counted(self.checked, 'value')} ({where}), "
            f"{'the first ' * (self.total > 1)}at {name(self.listed[0].row)}."
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "out_of_spec_total": self.total,
            "out_of_spec": [each.to_dict() for each in self.listed],
            "specs": [tally.to_dict() for tally in self.tallies],
        }


def check_conformance(table: Table, specs: Specs, first_row: int = 1) -> Conformance:
    """Single measurements as they were read: no mean of a subgroup, and nothing taken out."""
    tallies, found = [], list[Violation]()
    for spec, group, rows, values in _specified(table, specs):
        below, above = spec.beyond(values)
        counts = (int(np.count_nonzero(each)) for each in (values == values, below, above))
        tallies.append(tally := Tally(spec, group, *counts))
        steps, parts = np.divmod(np.flatnonzero(below | above)[:MOST_LISTED], values.shape[1])
        pairs = zip((first_row + rows[steps]).tolist(), values[steps, parts].tolist(), strict=True)
        found += (Violation(row, value, tally) for row, value in pairs)
        if len(found) > 2 * MOST_LISTED:
            found = _first(found)
    return Conformance(tuple(tallies), tuple(_first(found)))


def rows_outside(table: Table, specs: Specs) -> Array:
    """Whether each row holds a value out of specification."""
    outside = np.zeros(len(table), dtype=bool)
    for spec, _, rows, values in _specified(table, specs):
        outside[rows] |= np.logical_or(*spec.beyond(values)).any(axis=1)
    return outside


def _specified(table: Table, specs: Specs) -> Iterator[tuple[Spec, str | None, Array, Array]]:
    """For each group and each of its variables with limits: those, the group, its rows and the values."""
    for group, rows in groups_of(table):
        own = specs.in_force(group)
        for j, name in enumerate(table.names):
            if name in own:
                yield own[name], group, rows, table.values[slice(None) if group is None else rows, :, j]


def _first(found: list[Violation]) -> list[Violation]:
    return sorted(found, key=lambda each: each.row)[:MOST_LISTED]
