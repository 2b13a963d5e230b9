"""Diagnosis row by row. A batch is one large update, so the two cannot differ."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.diagnoser.columns import Columns
from assignable.diagnoser.result import ModelFacts, Result
from assignable.incidents.description import Describer
from assignable.incidents.follower import Follower
from assignable.incidents.following import follow
from assignable.incidents.handover import take_over
from assignable.incidents.incident import Incident
from assignable.incidents.memory import Memory
from assignable.incidents.state import checked_rows, from_json, to_json
from assignable.incidents.tracks import Episode
from assignable.monitors.bank.monitor import VALUES_PER_CHUNK
from assignable.specifications.consequences import Breaches, with_consequences
from assignable.specifications.sources import with_stated
from assignable.specifications.specs import Specs
from assignable.tables.table import Table

MOST_REMEMBERED = 1000


@dataclass(frozen=True, eq=False)
class _Snapshot:
    """An episode as it stood at one moment. It is described only on demand."""

    describer: Describer
    episode: Episode
    times: dict[int, Any]
    specs: Specs
    breaches: Breaches

    @cached_property
    def incident(self) -> Incident:
        found = self.describer.incident(self.episode, self.times)
        if not (self.specs or self.breaches.rows):
            return found
        return with_consequences(found, self.episode, self.describer, self.times, self.specs, self.breaches)


class Stream:
    """Follows a process as its rows arrive, in bounded memory.

    >>> live = diagnoser.stream()                         # doctest: +SKIP
    >>> live.update({"ID1": 7.942, "ID2": 7.9428}).alarm  # doctest: +SKIP
    array([False])
    """

    def __init__(self, model: ModelFacts, columns: Columns, follower: Follower, specs: Specs) -> None:
        self.model, self.columns, self.follower, self.specs = model, columns, follower, specs
        self.memory, self._breaches = follower.start(), Breaches()
        self._closed: deque[_Snapshot] = deque(maxlen=MOST_REMEMBERED)
        self._open: list[_Snapshot] = []

    def resume(self, state: Any, any_model: bool = False) -> Stream:
        """Go on from `state()`. With `any_model` it may be another model's, whose last rows are replayed."""
        if any_model and isinstance(state, dict) and "groups" in state:
            # No group's history is that of the pooled rows, so only their number carries over.
            self.memory = self.follower.start(checked_rows(state))
            return self
        found = from_json(state, self.follower, self.model.fingerprint(), any_model)
        self._breaches = Breaches.from_state(state)
        self.memory = found if isinstance(found, Memory) else take_over(self.follower, found)
        return self

    @property
    def incidents(self) -> list[Incident]:
        """Those that are open and the last thousand others since this object was made, by their alarms."""
        return _described([*self._closed, *self._open])

    def update(self, rows: Any) -> Result:
        """Take the next rows. The result has their scores, and the incidents open at any time during them."""
        table, first_row = self.columns.read(rows), self.memory.rows + 1
        expectation, (scores, incidents) = self.memory.state["expectation"], self.advance(table)
        specs = with_stated(self.specs, table)
        return Result(self.model, table, scores, incidents, first_row, expectation=expectation, specs=specs)

    def judge(self, table: Table, baseline_rows: int) -> Result:
        """A new stream's rows, all at once. The first `baseline_rows` cannot alarm."""
        earlier = self.skip(table.head(baseline_rows))
        scores, incidents = self.advance(table.after(baseline_rows))
        found, scores, specs = incidents(), np.concatenate([earlier, scores]), with_stated(self.specs, table)
        return Result(self.model, table, scores, lambda: found, baseline_rows=baseline_rows, specs=specs)

    def state(self) -> dict[str, Any]:
        """All that `Diagnoser.stream(state)` needs to go on, as plain JSON."""
        return to_json(self.memory, self.follower, self.model.fingerprint()) | self._breaches.to_state()

    @property
    def rows(self) -> int:
        """How many it has had."""
        return self.memory.rows

    def skip(self, table: Table) -> Array:
        """Score rows that cannot alarm. Only what is foreseen of later rows is carried on from them."""
        state = self.follower.watch.start()
        scores = [self.follower.watch.read(*piece, state).scores for piece in self._pieces(table, 1)]
        self.memory = self.follower.start(len(table))
        self.memory.state["expectation"] = state["expectation"]
        return np.concatenate([np.zeros(0), *scores])

    def advance(self, table: Table) -> tuple[Array, Callable[[], list[Incident]]]:
        """The scores of the next rows, and how to get their incidents."""
        before, memory = self.memory, self.memory.copy()
        scores, closed = [np.zeros(0)], []
        for piece in self._pieces(table, before.rows + 1):
            evidence = self.follower.watch.read(*piece, memory.state)
            closed += follow(self.follower, memory, evidence)
            scores.append(evidence.scores)
        specs = with_stated(self.specs, table)
        breaches = self._breaches.extended(table, specs, before.rows + 1) if specs else self._breaches

        def times(rows: Array) -> dict[int, Any]:
            new = rows[rows > before.rows]
            stamps = (
                {}
                if table.stamps is None
                else dict(zip(new.tolist(), table.stamps[new - before.rows - 1], strict=True))
            )
            return stamps | {
                row: before.times[row] for row in rows[rows <= before.rows].tolist() if row in before.times
            }

        def snapshot(episode: Episode) -> _Snapshot:
            timed = table.stamps is not None or before.times
            own = breaches.thinned(np.append(episode.rows, memory.rows)) if breaches.rows else breaches
            return _Snapshot(
                self.follower.describer, episode, times(episode.rows) if timed else {}, specs, own
            )

        over, self._open = list(map(snapshot, closed)), list(map(snapshot, memory.episodes))
        if table.stamps is not None or before.times:
            memory.times = times(memory.rows_in_mind)
            for each in self._open:
                memory.times |= each.times
        if breaches.rows:
            self._breaches = breaches.thinned(memory.rows_needed)
        self.memory = memory
        self._closed.extend(over)
        snapshots = [*over, *self._open]
        return np.concatenate(scores), lambda: _described(snapshots)

    def _pieces(self, table: Table, first_row: int) -> list[tuple[Array, Array | None, int]]:
        """Readings, stamps and the number of the first row, in pieces that keep memory small."""
        values = self.columns.arrange(table.values)
        step = max(VALUES_PER_CHUNK // (values.shape[1] * values.shape[2]), 256)
        return [
            (
                values[start : start + step],
                None if table.stamps is None else table.stamps[start : start + step],
                first_row + start,
            )
            for start in range(0, len(values), step)
        ]


def _described(snapshots: list[_Snapshot]) -> list[Incident]:
    return [each.incident for each in sorted(snapshots, key=lambda each: each.episode.alarm)]
