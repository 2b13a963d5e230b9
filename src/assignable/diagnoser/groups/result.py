"""What the diagnosis of a table with groups returns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from assignable.arrays import Array
from assignable.diagnoser.result import Result
from assignable.incidents.incident import WEAK, Incident
from assignable.incidents.wording import Namer, by_number, verdict_on_groups
from assignable.tables.names import by_note, listed
from assignable.tables.table import Table, group_key

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Group:
    """One group's part in a result.

    Attributes:
        rows: where its rows lie in the table, counted from 0.
        own: its result, in which rows count within the group; None if it was not checked.
        incidents: those of `own`, with the rows of the whole table.
        not_checked: why not.
    """

    name: str
    rows: Array
    own: Result | None = None
    incidents: tuple[Incident, ...] = ()
    not_checked: str | None = None

    @property
    def in_control(self) -> bool | None:
        return None if self.not_checked else all(each.severity == WEAK for each in self.incidents)

    def to_dict(self) -> dict[str, Any]:
        entry = {"name": self.name, "rows": len(self.rows), "in_control": self.in_control}
        return entry | ({"not_checked": self.not_checked} if self.not_checked else {})


@dataclass(frozen=True, eq=False, repr=False)
class GroupedResult(Result):
    """Rows keep their numbers in the table. Those of a group that was not checked have no score."""

    groups: tuple[Group, ...] = ()
    group_notes: tuple[str, ...] = ()

    @property
    def model_notes(self) -> tuple[str, ...]:
        return self.group_notes

    def without(self, dropped: Callable[[Incident], bool]) -> Result:
        def thinned(group: Group) -> Group:
            if group.own is None:
                return group
            pairs = list(zip(group.incidents, group.own.incidents, strict=True))
            own = group.own.without([its for each, its in pairs if dropped(each)].__contains__)
            return replace(group, own=own, incidents=tuple(each for each, _ in pairs if not dropped(each)))

        return Result.without(replace(self, groups=tuple(map(thinned, self.groups))), dropped)

    def with_earlier(self, table: Table, scores: Array) -> Result:
        members = {group_key(name): rows for name, rows in table.members.items()}

        def longer(group: Group) -> Group:
            rows = members[group_key(group.name)]
            own = group.own and group.own.with_earlier(table.take(rows), scores[rows[rows < len(scores)]])
            return replace(group, rows=rows, own=own)

        return Result.with_earlier(replace(self, groups=tuple(map(longer, self.groups))), table, scores)

    @cached_property
    def checked(self) -> list[tuple[Group, Result]]:
        return [(group, group.own) for group in self.groups if group.own and not group.not_checked]

    def control_in(self, name: Namer = by_number) -> str:
        rows = sum(len(own.score) - own.baseline_rows for _, own in self.checked)
        unchecked = [group.name for group in self.groups if group.not_checked]
        return verdict_on_groups(self.incidents, rows, len(self.checked), unchecked, self.unwatched, name)

    @cached_property
    def limit(self) -> Array:
        """That of each row's group."""
        limits = np.full(len(self.score), np.nan)
        for group in (group for group in self.groups if group.own):
            limits[group.rows] = group.own and group.own.limit
        return limits

    @cached_property
    def alarm(self) -> Array:
        alarm = np.zeros(len(self.score), dtype=bool)
        for group, own in self.checked:
            alarm[group.rows] = own.alarm
        return alarm

    @property
    def notes(self) -> list[str]:
        unchecked = by_note(
            {group.name: [group.not_checked] for group in self.groups if group.not_checked}, 0
        )
        blank = [f"No values in these rows, so not checked: {listed(self.unwatched)}."] * bool(self.unwatched)
        return list(
            dict.fromkeys([*unchecked, *self.table.notes, *self.specs.notes, *self.model_notes, *blank])
        )

    @cached_property
    def unwatched(self) -> list[str]:
        """Not every product has every dimension, so only a variable that its group's baseline had counts."""
        return [
            f"{name} in group {group.name}"
            for group, own in self.checked
            for name in own.unwatched
            if name in own.model.process.columns
        ]

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Columns row, score, limit, alarm (0 or 1) and group."""
        return super().scores.assign(group=self.table.groups)

    def to_dict(self) -> dict[str, Any]:
        names = dict.fromkeys(name for _, own in self.checked for name in own.model.process.names)
        groups = [group.to_dict() for group in self.groups]
        return super().to_dict() | {"variables": list(names or self.model.process.names), "groups": groups}
