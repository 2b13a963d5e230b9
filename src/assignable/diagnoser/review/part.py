"""The review of one process: a whole table, or one group's rows in one of the user's own stages."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from assignable.arrays import Array
from assignable.diagnoser.review.changes import Event, changes_among, event, upsets_among
from assignable.diagnoser.review.consequences import with_consequences
from assignable.diagnoser.review.moves import Move, moves_of
from assignable.diagnoser.review.stages import Limits, Stage
from assignable.diagnoser.review.variables import Counted, Variable
from assignable.incidents.causes import Cause
from assignable.process.estimation import FEWEST_ROWS, foresee
from assignable.process.expectation.counts import Counting
from assignable.process.expectation.model import Expectation
from assignable.process.health import BaselineHealth
from assignable.process.innovations import subgroup_means
from assignable.specifications.specs import Spec
from assignable.tables.names import listed
from assignable.tables.table import Table


@dataclass(frozen=True, eq=False)
class Part:
    """`table` has its own rows alone, and `numbers` what they are called in the whole, counted from 1."""

    table: Table
    numbers: Array
    variables: tuple[Variable, ...]
    notes: tuple[str, ...]
    causes: tuple[Cause, ...] = ()
    group: str | None = None
    name: str | None = None
    specs: Mapping[str, Spec] = field(default_factory=dict)

    @property
    def checked(self) -> bool:
        return any(each.course for each in self.variables)

    @property
    def label(self) -> str:
        named = {"group": self.group, "stage": self.name}
        return ", ".join(f"{what} {name}" for what, name in named.items() if name is not None)

    @cached_property
    def _moves(self) -> list[tuple[str, Move]]:
        return [(each.name, move) for each in self.variables for move in moves_of(each)]

    @cached_property
    def changes(self) -> dict[int, list[tuple[str, Move]]]:
        """By their own row, counted from 1."""
        return changes_among(each for each in self._moves if each[1].last_row is None)

    @cached_property
    def events(self) -> list[Event]:
        lasting = [(row, [move for _, move in moves]) for row, moves in self.changes.items()]
        brief = upsets_among(move for _, move in self._moves if move.last_row is not None)
        found = (
            event(row, moves, self.causes, lambda row: self.table.time_at(row - 1))
            for row, moves in (*lasting, *((moves[0].row, moves) for moves in brief))
            if any(move.findings for move in moves)
        )
        named = {each.name: each for each in self.variables}
        return [
            with_consequences(each, self.table, named, self.specs).in_group(self.group, self.number)
            for each in found
        ]

    def number(self, row: float) -> int:
        return int(self.numbers[min(max(round(row), 1), len(self.numbers)) - 1])

    @cached_property
    def edges(self) -> Array:
        """Each stage's first row, counted from 0; and then the number of rows."""
        return np.array(sorted({0, *(row - 1 for row in self.changes), len(self.table)}))

    @cached_property
    def stages(self) -> list[Stage]:
        levels = zip(*(Limits(each, self.edges).levels for each in self.variables), strict=True)
        return [
            Stage(
                self.number(start + 1),
                self.number(stop),
                stop - start,
                self.table.time_at(start),
                self.table.time_at(stop - 1),
                self.group,
                self.name,
                own,
            )
            for (start, stop), own in zip(pairwise(self.edges.tolist()), levels, strict=True)
        ]


def review_part(
    table: Table, excluded: Array, context: Sequence[str], counting: Counting | None, peers: int
) -> tuple[tuple[Variable, ...], tuple[str, ...]]:
    """Its variables, and the notes on them."""
    values = np.where(excluded[:, None, None], np.nan, table.values) if excluded.any() else table.values
    place, readings = {name: j for j, name in enumerate(table.names)}, subgroup_means(values)[0]
    variables = {
        name: Variable(name, values[..., j])
        for name, j in place.items()
        if name not in (*context, table.layout.size)
    }
    seen = np.isfinite(readings)
    if max(np.count_nonzero(seen[:, place[name]]) for name in variables) < FEWEST_ROWS:
        return tuple(_as_they_are(variables, table, counting)), ()
    expectation, adjusted, present = foresee(values, table.names, context, table.stamps, counting)
    # A row with no value at all is a gap in the record, and tells nothing of any gauge.
    recorded = ~excluded & (seen.any(axis=1) | (len(table.names) == 1))
    for j, name in enumerate(present):
        counted, counts = None, expectation.counts
        if counts and (at := expectation.count_at(j)) is not None:
            counted = Counted(values[:, 0, place[name]], counts.sizes(values)[:, 0], counts, at)
        variable = Variable(
            name,
            np.ascontiguousarray(adjusted[..., j]),
            expectation.taken_out(j),
            counted,
            j in expectation.totals,
        )
        variables[name] = variable.traced(np.ascontiguousarray(readings[:, place[name]]), recorded, peers)
    return tuple(variables.values()), tuple(_notes(variables, present, expectation))


def _as_they_are(
    variables: dict[str, Variable], table: Table, counting: Counting | None
) -> Iterator[Variable]:
    """Too few rows to learn anything from. A count is still shown as a rate."""
    for name, variable in variables.items():
        if counting and name in counting.columns:
            sizes = table.values[..., -1] if isinstance(counting.size, str) else counting.size or 1.0
            variable = replace(variable, values=variable.values / np.where(sizes, sizes, np.nan))
        yield variable


def _notes(variables: dict[str, Variable], present: list[str], expectation: Expectation) -> Iterator[str]:
    """`present` names the columns of the expectation."""
    if still := [name for name, each in variables.items() if each.course is None]:
        yield f"Not reviewed, having too few values that vary: {listed(still)}."
    for j in expectation.totals:
        yield f"{present[j]} is a running total, so its increase in each row is reviewed."
    if expectation.context_names:
        yield from BaselineHealth(context=expectation.context_names).notes()
    for cycle in expectation.cycles:
        names = [name for name, swings in zip(present, cycle.profile.any(axis=0), strict=True) if swings]
        yield f"A cycle of {cycle.period:,.5g} rows is no change, and was taken out of {listed(names)}."
    if wandering := [name for name, each in variables.items() if each.wanders]:
        yield (
            f"No steady level: {listed(wandering)}. Only the turns that a plot would show are changes; "
            "if such movement is normal for a column, name it as context."
        )
