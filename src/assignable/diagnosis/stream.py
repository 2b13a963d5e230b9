"""Diagnosis row by row. A batch is one large update, so the two cannot differ."""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from assignable.arrays import Array
from assignable.diagnosis.episodes import (
    GAP,
    ROWS_BEFORE,
    alarm_runs,
    rows_of_build_up,
    rows_of_fading,
)
from assignable.diagnosis.incident import Incident
from assignable.diagnosis.memory import Episode, Memory, from_json, to_json
from assignable.diagnosis.result import Result
from assignable.diagnosis.sighting import Sighting
from assignable.diagnosis.span import Span
from assignable.tables.table import Table

if TYPE_CHECKING:
    from assignable.diagnosis.diagnoser import Diagnoser

MOST_REMEMBERED = 1000


class Stream:
    """Follows a process as its rows arrive, in bounded memory.

    >>> live = diagnoser.stream()                         # doctest: +SKIP
    >>> live.update({"ID1": 7.942, "ID2": 7.9428}).alarm  # doctest: +SKIP
    array([False])
    """

    def __init__(self, diagnoser: Diagnoser, memory: Memory | None = None) -> None:
        self.diagnoser, self.memory = diagnoser, memory or Memory.empty(diagnoser)
        self._closed: deque[Sighting] = deque(maxlen=MOST_REMEMBERED)
        self._open: Sighting | None = None

    @classmethod
    def resume(cls, diagnoser: Diagnoser, state: Any, take_over: bool = False) -> Stream:
        """Go on from `state()`. With `take_over` it may be another model's, whose last rows are replayed."""
        memory, same = from_json(state, diagnoser, take_over)
        if same:
            return cls(diagnoser, memory)
        stream = cls(diagnoser, Memory.empty(diagnoser, memory.rows - len(memory.values)))
        stream.advance(memory.values, None)
        times, episode = memory.times, stream.memory.episode
        if episode and memory.episode:
            # Both models see the incident, so it keeps its start.
            episode = memory.episode if episode.alarm <= memory.episode.last else episode
        stream.memory = replace(stream.memory, times=times, episode=episode)
        return cls(diagnoser, stream.memory)

    @property
    def incidents(self) -> list[Incident]:
        """The last thousand since this object was made, oldest first."""
        return [sighting.incident for sighting in (*self._closed, self._open) if sighting]

    def update(self, rows: Any) -> Result:
        """Take the next rows. The result has their scores, and the incidents open at any time during them."""
        table = self.diagnoser.read(rows)
        first_row = self.memory.rows + 1
        scores, sightings = self.advance(self.diagnoser.arrange(table.values), table)
        return Result(
            self.diagnoser, table, scores, lambda: [sighting.incident for sighting in sightings], first_row
        )

    def state(self) -> dict[str, Any]:
        """All that `Diagnoser.stream(state)` needs to go on, as plain JSON."""
        return to_json(self.memory, self.diagnoser)

    def advance(self, values: Array, table: Table | None, offset: int = 0) -> tuple[Array, list[Sighting]]:
        """Score arranged values, the rows of `table` from `offset` on, and follow their incidents."""
        diagnoser, before = self.diagnoser, self.memory
        scores, monitor = diagnoser.score(values, before.monitor)
        span = Span(before, values, scores, table, offset)
        episodes, previous = [before.episode] if before.episode else [], before.previous_end
        for first, last in alarm_runs(np.flatnonzero(scores > diagnoser.limit) + before.rows + 1):
            if not episodes or first - episodes[-1].last > GAP + 1:
                previous = episodes[-1].end if episodes else previous
                episodes.append(self._begin(span, first, previous))
            episode = episodes[-1]
            end = last - rows_of_fading(span.scores(max(episode.alarm, last - ROWS_BEFORE), last))
            episodes[-1] = replace(episode, last=last, end=end, later=span.later(episode, last))
        episodes = [span.extend(episode) for episode in episodes]
        sightings = [
            Sighting(diagnoser, episode, span.rows, span.times(episode), episode.alarm <= before.rows)
            for episode in episodes
        ]
        lasting = episodes[-1] if episodes and span.rows - episodes[-1].last <= GAP else None
        if episodes and not lasting:
            previous = episodes[-1].end
        self._open = sightings[-1] if lasting else None
        self._closed.extend(sightings[:-1] if lasting else sightings)
        first_kept = span.rows + 1 - ROWS_BEFORE - diagnoser.process.order
        times = span.labels(first_kept, span.rows) | (self._open.times if self._open else {})
        kept = span.values(first_kept, span.rows), span.scores(first_kept, span.rows)
        self.memory = Memory(span.rows, monitor, *kept, times, previous, lasting)
        return scores, sightings

    def _begin(self, span: Span, alarm: int, previous_end: int) -> Episode:
        earliest = max(alarm - ROWS_BEFORE, previous_end + 1, span.first)
        likely = max(
            alarm - rows_of_build_up(span.scores(earliest, alarm - 1), self.diagnoser.limit), earliest
        )
        first = max(earliest - self.diagnoser.process.order, span.first)
        values = span.values(first, alarm)
        return Episode(first, earliest, likely, alarm, alarm, alarm, values, values[:0])
