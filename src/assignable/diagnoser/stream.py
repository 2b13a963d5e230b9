"""Diagnosis row by row. A batch is one large update, so the two cannot differ."""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from typing import Any

from assignable.arrays import Array
from assignable.diagnoser.columns import Columns
from assignable.diagnoser.result import ModelFacts, Result
from assignable.incidents.following import Follower
from assignable.incidents.incident import Incident
from assignable.incidents.memory import Memory, from_json, to_json
from assignable.incidents.snapshot import IncidentSnapshot
from assignable.tables.table import Table

MOST_REMEMBERED = 1000


class Stream:
    """Follows a process as its rows arrive, in bounded memory.

    >>> live = diagnoser.stream()                         # doctest: +SKIP
    >>> live.update({"ID1": 7.942, "ID2": 7.9428}).alarm  # doctest: +SKIP
    array([False])
    """

    def __init__(self, model: ModelFacts, columns: Columns, follower: Follower, rows: int = 0) -> None:
        """The first row to come has the number `rows + 1`."""
        self.model, self.columns, self.follower = model, columns, follower
        self.memory = Memory.empty(len(columns.names), rows)
        self._closed: deque[IncidentSnapshot] = deque(maxlen=MOST_REMEMBERED)
        self._open: IncidentSnapshot | None = None

    def resume(self, state: Any, take_over: bool = False) -> Stream:
        """Go on from `state()`. With `take_over` it may be another model's, whose last rows are replayed."""
        names = self.columns.names
        memory, same = from_json(state, self.model.fingerprint(), names, self.follower.blank_state, take_over)
        if not same:
            start = Memory.empty(len(names), memory.rows - len(memory.values))
            replayed = self.follower.advance(start, memory.values, None, 0)[2]
            episode = replayed.episode
            if episode and memory.episode:
                # Both models see the incident, so it keeps its start.
                episode = memory.episode if episode.alarm <= memory.episode.last else episode
            memory = replace(replayed, times=memory.times, episode=episode)
        self.memory = memory
        return self

    @property
    def incidents(self) -> list[Incident]:
        """The last thousand since this object was made, oldest first."""
        return [snapshot.incident for snapshot in (*self._closed, self._open) if snapshot]

    def update(self, rows: Any) -> Result:
        """Take the next rows. The result has their scores, and the incidents open at any time during them."""
        table = self.columns.read(rows)
        first_row = self.memory.rows + 1
        scores, snapshots = self.advance(self.columns.arrange(table.values), table)
        return Result(
            self.model, table, scores, lambda: [snapshot.incident for snapshot in snapshots], first_row
        )

    def state(self) -> dict[str, Any]:
        """All that `Diagnoser.stream(state)` needs to go on, as plain JSON."""
        return to_json(self.memory, self.model.fingerprint(), self.columns.names)

    def advance(
        self, values: Array, table: Table | None, offset: int = 0
    ) -> tuple[Array, list[IncidentSnapshot]]:
        """Take arranged values, the rows of `table` from `offset` on."""
        scores, snapshots, self.memory = self.follower.advance(self.memory, values, table, offset)
        lasting = self.memory.episode is not None
        self._open = snapshots[-1] if lasting else None
        self._closed.extend(snapshots[:-1] if lasting else snapshots)
        return scores, snapshots
