"""An episode of alarms as it stood at one moment, and the incident that it amounts to."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from assignable.diagnosis.causes import likely_causes
from assignable.diagnosis.episodes import QUIET, ROWS_AFTER, later_rows
from assignable.diagnosis.incident import Incident
from assignable.diagnosis.investigation import Case, Outcome, investigate
from assignable.diagnosis.long_view import reconsider
from assignable.diagnosis.memory import Episode
from assignable.tables.table import stamp_text

if TYPE_CHECKING:
    from assignable.diagnosis.diagnoser import Diagnoser

_MOST_OUTCOMES = 256


@dataclass(frozen=True, eq=False)
class Sighting:
    """After `rows` rows; `seen_before` if it began in an earlier update. Investigated only on demand."""

    diagnoser: Diagnoser
    episode: Episode
    rows: int
    times: dict[int, Any]
    seen_before: bool

    @cached_property
    def incident(self) -> Incident:
        episode = self.episode
        end = episode.end if self.rows - episode.last >= QUIET else None
        outcome = self._outcome(self._case(end))
        if len(episode.later):
            rows = np.array(later_rows(episode.alarm, episode.last))
            rows = rows[rows <= episode.end - 2]
            outcome = reconsider(
                outcome, self.diagnoser.process, episode.later[: len(rows)], rows, episode.earliest
            )
        pattern, confidence, findings = outcome
        onset = min(episode.alarm, *(finding.onset_row for finding in findings))
        onset_time, alarm_time, end_time = (
            stamp_text(self.times.get(row or 0)) for row in (onset, episode.alarm, end)
        )
        causes = likely_causes(self.diagnoser.causes, pattern, findings)
        return Incident(
            onset, episode.alarm, end, onset_time, alarm_time, end_time, pattern, confidence, causes, findings
        )

    def _case(self, end: int | None) -> Case:
        episode, first = self.episode, self.episode.first
        values = episode.values
        ended = end is not None and end <= episode.alarm + ROWS_AFTER
        if ended:
            # The end is known only to a row or two, and one recovered row would spoil a large fault's fit.
            values = values[: episode.end - 2 * (episode.end - episode.alarm >= 6) + 1 - first]
        return Case(
            values, first, episode.earliest - first, episode.likely - first, episode.alarm - first, ended
        )

    def _outcome(self, case: Case) -> Outcome:
        if not self.seen_before:
            return investigate(self.diagnoser, case)
        known = self.diagnoser.outcomes
        key = hashlib.sha256(case.values.tobytes() + repr(case[1:]).encode()).digest()
        outcome = known.get(key)
        if outcome is None:
            if len(known) >= _MOST_OUTCOMES:
                known.clear()
            known[key] = outcome = investigate(self.diagnoser, case)
        return outcome
