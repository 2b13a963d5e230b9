"""Diagnosis row by row. A batch is one large update, so the two cannot differ."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from assignable.arrays import Array
from assignable.diagnosis.causes import likely_causes
from assignable.diagnosis.episodes import (
    GAP,
    QUIET,
    ROWS_AFTER,
    ROWS_BEFORE,
    alarm_runs,
    rows_of_build_up,
    rows_of_fading,
)
from assignable.diagnosis.incident import Finding, Incident
from assignable.diagnosis.investigation import Case, investigate
from assignable.diagnosis.memory import Episode, Memory, from_json, to_json
from assignable.diagnosis.result import Result
from assignable.tables.table import Table, stamp_text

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
        self._closed: deque[Report] = deque(maxlen=MOST_REMEMBERED)
        self._open: Report | None = None

    @classmethod
    def resume(cls, diagnoser: Diagnoser, state: Any, take_over: bool = False) -> Stream:
        """Go on from `state()`. With `take_over` it may be another model's, whose last rows are replayed."""
        memory, same = from_json(state, diagnoser, take_over)
        if same:
            return cls(diagnoser, memory)
        stream = cls(diagnoser, Memory.empty(diagnoser, memory.rows - len(memory.values)))
        stream.advance(memory.values, None)
        times, episode = memory.times, stream.memory.episode
        if episode and memory.episode and memory.episode.values.shape[1:] == episode.values.shape[1:]:
            episode = replace(memory.episode, last=episode.last, end=episode.end)
        stream.memory = replace(stream.memory, times=times, episode=episode)
        return cls(diagnoser, stream.memory)

    @property
    def incidents(self) -> list[Incident]:
        """The last thousand since this object was made, oldest first."""
        return [report.incident for report in (*self._closed, self._open) if report]

    def update(self, rows: Any) -> Result:
        """Take the next rows. The result has their scores, and the incidents open at any time during them."""
        table = self.diagnoser.read(rows)
        first_row = self.memory.rows + 1
        scores, reports = self.advance(self.diagnoser.arrange(table.values), table)
        return Result(
            self.diagnoser, table, scores, lambda: [report.incident for report in reports], first_row
        )

    def state(self) -> dict[str, Any]:
        """All that `Diagnoser.stream(state)` needs to go on, as plain JSON."""
        return to_json(self.memory, self.diagnoser)

    def advance(self, values: Array, table: Table | None, offset: int = 0) -> tuple[Array, list[Report]]:
        """Score arranged values, the rows of `table` from `offset` on, and follow their incidents."""
        diagnoser, before = self.diagnoser, self.memory
        scores, monitor = diagnoser.score(values, before.monitor)
        span = _Span(before, values, scores, table, offset)
        episodes, previous = [before.episode] if before.episode else [], before.previous_end
        for first, last in alarm_runs(np.flatnonzero(scores > diagnoser.limit) + before.rows + 1):
            if not episodes or first - episodes[-1].last > GAP + 1:
                previous = episodes[-1].end if episodes else previous
                episodes.append(self._begin(span, first, previous))
            episode = episodes[-1]
            end = last - rows_of_fading(span.scores(max(episode.alarm, last - ROWS_BEFORE), last))
            episodes[-1] = replace(episode, last=last, end=end)
        episodes = [span.extend(episode) for episode in episodes]
        reports = [Report(diagnoser, episode, span.rows, span.times(episode)) for episode in episodes]
        if self._open and reports:
            reports[0].inherit(self._open)
        lasting = episodes[-1] if episodes and span.rows - episodes[-1].last <= GAP else None
        if episodes and not lasting:
            previous = episodes[-1].end
        self._open = reports[-1] if lasting else None
        self._closed.extend(reports[:-1] if lasting else reports)
        first_kept = span.rows + 1 - ROWS_BEFORE - diagnoser.process.order
        times = span.labels(first_kept, span.rows) | (self._open.times if self._open else {})
        kept = span.values(first_kept, span.rows), span.scores(first_kept, span.rows)
        self.memory = Memory(span.rows, monitor, *kept, times, previous, lasting)
        return scores, reports

    def _begin(self, span: _Span, alarm: int, previous_end: int) -> Episode:
        earliest = max(alarm - ROWS_BEFORE, previous_end + 1, span.first)
        likely = max(
            alarm - rows_of_build_up(span.scores(earliest, alarm - 1), self.diagnoser.limit), earliest
        )
        first = max(earliest - self.diagnoser.process.order, span.first)
        return Episode(first, earliest, likely, alarm, alarm, alarm, span.values(first, alarm))


class _Span:
    """The remembered rows followed by the new ones, addressed by row number."""

    def __init__(
        self, memory: Memory, values: Array, scores: Array, table: Table | None, offset: int
    ) -> None:
        self.memory, self.new_values, self.new_scores = memory, values, scores
        self.table, self.offset = table, offset
        self.first, self.rows = memory.rows - len(memory.values) + 1, memory.rows + len(values)

    def _slices(self, first: int, last: int) -> tuple[slice, slice]:
        new = self.memory.rows + 1
        return (
            slice(max(first - self.first, 0), max(last + 1 - self.first, 0)),
            slice(max(first - new, 0), max(last + 1 - new, 0)),
        )

    def values(self, first: int, last: int) -> Array:
        old, new = self._slices(first, last)
        return _join(self.memory.values[old], self.new_values[new])

    def scores(self, first: int, last: int) -> Array:
        old, new = self._slices(first, last)
        return np.concatenate([self.memory.scores[old], self.new_scores[new]])

    def labels(self, first: int, last: int) -> dict[int, Any]:
        """The time stamps of these rows, where there are any."""
        labels = {row: time for row, time in self.memory.times.items() if first <= row <= last}
        if self.table is not None and self.table.stamps is not None:
            start = max(first, self.memory.rows + 1)
            stamps = self.table.stamps[self.offset :][self._slices(first, last)[1]]
            labels.update(zip(range(start, last + 1), stamps, strict=False))
        return labels

    def times(self, episode: Episode) -> dict[int, Any]:
        return self.labels(episode.earliest, episode.alarm) | self.labels(episode.end, episode.end)

    def extend(self, episode: Episode) -> Episode:
        have, wanted = episode.first + len(episode.values) - 1, min(episode.alarm + ROWS_AFTER, self.rows)
        if have >= wanted:
            return episode
        return replace(episode, values=_join(episode.values, self.values(have + 1, wanted)))


def _join(earlier: Array, later: Array) -> Array:
    """Rows in sequence; the narrower subgroups are filled out with blanks."""
    if earlier.shape[1] == later.shape[1]:
        return np.concatenate([earlier, later])
    joined = np.full(
        (len(earlier) + len(later), max(earlier.shape[1], later.shape[1]), later.shape[2]), np.nan
    )
    joined[: len(earlier), : earlier.shape[1]], joined[len(earlier) :, : later.shape[1]] = earlier, later
    return joined


@dataclass(eq=False)
class Report:
    """An episode as it stood after `rows` rows. It is investigated only when someone asks."""

    diagnoser: Diagnoser
    episode: Episode
    rows: int
    times: dict[int, Any]
    outcome: tuple[str, float, tuple[Finding, ...]] | None = field(default=None, init=False)

    @property
    def _extent(self) -> tuple[int, bool]:
        """The last row to consider, and whether the incident ended there."""
        episode = self.episode
        ended = self.rows - episode.last >= QUIET and episode.end <= episode.alarm + ROWS_AFTER
        # The end is known only to a row or two, and one recovered row would spoil a large fault's fit.
        sure_end = episode.end - 2 * (episode.end - episode.alarm >= 6)
        return (sure_end if ended else min(self.rows, episode.alarm + ROWS_AFTER)), ended

    def inherit(self, earlier: Report) -> None:
        if earlier._extent == self._extent:
            self.outcome = earlier.outcome

    @cached_property
    def incident(self) -> Incident:
        episode, (last, ended) = self.episode, self._extent
        if self.outcome is None:
            places = (row - episode.first for row in (episode.earliest, episode.likely, episode.alarm))
            earliest, likely, alarm = places
            case = Case(
                episode.values[: last + 1 - episode.first], episode.first, earliest, likely, alarm, ended
            )
            self.outcome = investigate(self.diagnoser, case)
        pattern, confidence, findings = self.outcome
        onset = min(episode.alarm, *(finding.onset_row for finding in findings))
        end = episode.end if self.rows - episode.last >= QUIET else None
        onset_time, alarm_time, end_time = (
            stamp_text(self.times.get(row or 0)) for row in (onset, episode.alarm, end)
        )
        causes = likely_causes(self.diagnoser.causes, pattern, findings)
        return Incident(
            onset, episode.alarm, end, onset_time, alarm_time, end_time, pattern, confidence, causes, findings
        )
