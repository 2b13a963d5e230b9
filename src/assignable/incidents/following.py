"""Scoring rows as they arrive, and following the incidents that their alarms make."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from assignable.arrays import Array, State
from assignable.incidents.episodes import GAP, ROWS_BEFORE, alarm_runs, rows_of_build_up, rows_of_fading
from assignable.incidents.investigation import Investigator
from assignable.incidents.memory import Episode, Memory
from assignable.incidents.recent_rows import RecentRows
from assignable.incidents.snapshot import IncidentSnapshot
from assignable.incidents.ties import tie_departures
from assignable.monitors.base import Monitor
from assignable.process.model import Process
from assignable.tables.table import Table


@dataclass(frozen=True, eq=False)
class Follower:
    process: Process
    monitor: Monitor
    limit: float
    investigator: Investigator

    @cached_property
    def blank_state(self) -> State:
        """A state of the monitor, to check the shape of others against."""
        return self.monitor.score(np.tile(self.process.mean, (1, 1, self.process.subgroup, 1)), None)[1]

    def score(self, values: Array, state: State | None) -> tuple[Array, State]:
        """Scores of arranged rows. A tied column that moves is above the limit, whatever the monitor says."""
        scores, state = self.monitor.score(values[None, ..., : len(self.process.names)], state)
        if self.process.ties:
            moved = tie_departures(self.process, values).any(axis=1)
            return np.where(moved, np.maximum(scores[0], self.limit + abs(self.limit) + 20), scores[0]), state
        return scores[0], state

    def advance(
        self, before: Memory, values: Array, table: Table | None, offset: int
    ) -> tuple[Array, list[IncidentSnapshot], Memory]:
        """Score arranged values, the rows of `table` from `offset` on, and follow their incidents."""
        scores, monitor = self.score(values, before.monitor)
        recent = RecentRows(before, values, scores, table, offset)
        episodes, previous = [before.episode] if before.episode else [], before.previous_end
        for first, last in alarm_runs(np.flatnonzero(scores > self.limit) + before.rows + 1):
            if not episodes or first - episodes[-1].last > GAP + 1:
                previous = episodes[-1].end if episodes else previous
                episodes.append(self._begin(recent, first, previous))
            episode = episodes[-1]
            end = last - rows_of_fading(recent.scores(max(episode.alarm, last - ROWS_BEFORE), last))
            episodes[-1] = replace(episode, last=last, end=end, later=recent.later(episode, last))
        episodes = [recent.extend(episode) for episode in episodes]
        snapshots = [
            IncidentSnapshot(
                self.investigator, episode, recent.rows, recent.times(episode), episode.alarm <= before.rows
            )
            for episode in episodes
        ]
        lasting = episodes[-1] if episodes and recent.rows - episodes[-1].last <= GAP else None
        if episodes and not lasting:
            previous = episodes[-1].end
        first_kept = recent.rows + 1 - ROWS_BEFORE - self.process.order
        times = recent.labels(first_kept, recent.rows) | (snapshots[-1].times if lasting else {})
        kept = recent.values(first_kept, recent.rows), recent.scores(first_kept, recent.rows)
        return scores, snapshots, Memory(recent.rows, monitor, *kept, times, previous, lasting)

    def _begin(self, recent: RecentRows, alarm: int, previous_end: int) -> Episode:
        earliest = max(alarm - ROWS_BEFORE, previous_end + 1, recent.first)
        likely = max(alarm - rows_of_build_up(recent.scores(earliest, alarm - 1), self.limit), earliest)
        first = max(earliest - self.process.order, recent.first)
        values = recent.values(first, alarm)
        return Episode(first, earliest, likely, alarm, alarm, alarm, values, values[:0])
