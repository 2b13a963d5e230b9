"""A stream of rows from several groups: one stream for each, under one count of rows."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.diagnoser.columns import Columns
from assignable.diagnoser.groups.result import Group, GroupedResult
from assignable.diagnoser.model import Diagnoser
from assignable.diagnoser.result import ModelFacts, Result
from assignable.diagnoser.stream import MOST_REMEMBERED, Stream
from assignable.incidents.incident import Incident
from assignable.incidents.memory import Memory
from assignable.incidents.state import FORMAT_VERSION, checked_rows, checking, is_current
from assignable.specifications.sources import with_stated
from assignable.specifications.specs import Specs
from assignable.tables.table import Table, group_key

NEW = "It was not in the baseline, so it was not checked."


@dataclass(frozen=True, eq=False)
class Roster:
    """What a stream needs of a model with groups. Both mappings go by `group_key`."""

    facts: ModelFacts
    columns: Columns
    members: Mapping[str, tuple[str, Diagnoser]]
    left_out: Mapping[str, str]
    notes: tuple[str, ...]
    specs: Specs


@dataclass(frozen=True, eq=False)
class _Member:
    """A group's stream, and the numbers (in the group, among all) of the rows that it may yet speak of."""

    stream: Stream
    numbers: Array


class GroupedStream:
    """As `Stream`. A group's part of a state is unpacked only when rows of it come."""

    def __init__(self, roster: Roster) -> None:
        self.roster, self.rows = roster, 0
        self._members: dict[str, _Member] = {}
        self._packed: dict[str, dict[str, Any]] = {}
        self._closed: deque[Incident] = deque(maxlen=MOST_REMEMBERED)
        self._open: dict[str, list[Incident]] = {}

    def resume(self, state: Any, any_model: bool = False) -> GroupedStream:
        same = is_current(state, self.roster.facts.fingerprint(), any_model)
        self.rows = checked_rows(state)
        with checking():
            self._packed = {
                key: dict(each) for key, each in state.get("groups", {}).items() if key in self.roster.members
            }
        if not same:
            for key in list(self._packed):
                self._member(key, any_model=True)
        return self

    @property
    def incidents(self) -> list[Incident]:
        found = [*self._closed, *(each for own in self._open.values() for each in own)]
        return sorted(found, key=lambda each: each.alarm_row)

    def memory_of(self, group: str) -> Memory:
        return self._member(group_key(group)).stream.memory

    def update(self, rows: Any) -> GroupedResult:
        """Take the next rows. The result speaks of the groups that they are of."""
        return self._advance(self.roster.columns.read(rows), lambda stream, table, _: stream.update(table))

    def judge(self, table: Table, baseline: Array) -> GroupedResult:
        """A new stream's rows, all at once. Those marked in `baseline` cannot alarm."""
        result = self._advance(table, lambda stream, own, rows: stream.judge(own, int(baseline[rows].sum())))
        return replace(result, baseline_rows=int(np.append(baseline, False).argmin()))

    def skip(self, table: Table) -> Array:
        return self.judge(table, np.ones(len(table), dtype=bool)).score

    def state(self) -> dict[str, Any]:
        fresh = {
            key: {"state": each.stream.state(), "numbers": each.numbers.tolist()}
            for key, each in self._members.items()
        }
        own = {"format_version": FORMAT_VERSION, "model": self.roster.facts.fingerprint(), "rows": self.rows}
        return own | {"groups": self._packed | fresh}

    def _member(self, key: str, any_model: bool = False) -> _Member:
        if key not in self._members:
            stream, numbers = self.roster.members[key][1].stream(), np.zeros((2, 0), dtype=np.int64)
            stream.model = replace(stream.model, fingerprint=self.roster.facts.fingerprint)
            if packed := self._packed.get(key):
                with checking():
                    numbers = np.array(packed["numbers"], dtype=np.int64).reshape(2, -1)
                    stream.resume(packed["state"], any_model)
                del self._packed[key]
            self._members[key] = _Member(stream, numbers)
        return self._members[key]

    def _advance(self, table: Table, step: Callable[[Stream, Table, Array], Result]) -> GroupedResult:
        # A damaged state must show before any group has moved on.
        known = {
            name: self._member(key)
            for name in table.members
            if (key := group_key(name)) in self.roster.members
        }
        scores, groups = np.full(len(table), np.nan), []
        for name, rows in table.members.items():
            key = group_key(name)
            if name not in known:
                groups.append(Group(name, rows, not_checked=self.roster.left_out.get(key, NEW)))
                continue
            stream = known[name].stream
            new = [stream.rows + 1 + np.arange(len(rows)), self.rows + 1 + rows]
            numbers, own = (
                np.hstack([known[name].numbers, new]),
                step(stream, replace(table.take(rows), notes=()), rows),
            )
            scores[rows] = own.score
            groups.append(self._group(key, rows, own, numbers))
            self._members[key] = _Member(stream, numbers[:, np.isin(numbers[0], stream.memory.rows_needed)])
        found = sorted(
            (each for group in groups for each in group.incidents), key=lambda each: each.alarm_row
        )
        first_row, self.rows = self.rows + 1, self.rows + len(table)
        shown = tuple(group for group in groups if not group.own or group.own.baseline_rows < len(group.rows))
        return GroupedResult(
            self.roster.facts,
            table,
            scores,
            lambda: found,
            first_row,
            specs=with_stated(self.roster.specs, table),
            groups=shown,
            group_notes=self.roster.notes,
        )

    def _group(self, key: str, rows: Array, own: Result, numbers: Array) -> Group:
        name = self.roster.members[key][0]
        incidents = tuple(
            each.in_group(name, lambda row: round(np.interp(row, *numbers))) for each in own.incidents
        )
        lasting = {episode.alarm for episode in self._members[key].stream.memory.episodes}
        self._open[key] = [
            each for each, its in zip(incidents, own.incidents, strict=True) if its.alarm_row in lasting
        ]
        self._closed.extend(each for each in incidents if each not in self._open[key])
        blank = not incidents and np.isnan(own.table.values[own.baseline_rows :]).all()
        return Group(
            name,
            rows,
            own,
            incidents,
            "It has no values in these rows, so it was not checked." if blank else None,
        )
