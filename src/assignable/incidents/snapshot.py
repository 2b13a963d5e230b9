"""An episode of alarms as it stood at one moment, and the incident that it amounts to."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from assignable.incidents.causes import likely_causes
from assignable.incidents.episodes import QUIET, ROWS_AFTER, later_rows
from assignable.incidents.incident import Incident
from assignable.incidents.investigation import AlarmWindow, Diagnosis, Investigator, investigate
from assignable.incidents.memory import Episode
from assignable.incidents.revision import reconsider
from assignable.tables.table import stamp_text

_MOST_DIAGNOSES = 256


@dataclass(frozen=True, eq=False)
class IncidentSnapshot:
    """After `rows` rows; `seen_before` if it began in an earlier update. Investigated only on demand."""

    investigator: Investigator
    episode: Episode
    rows: int
    times: dict[int, Any]
    seen_before: bool

    @cached_property
    def incident(self) -> Incident:
        episode = self.episode
        end = episode.end if self.rows - episode.last >= QUIET else None
        diagnosis = self._diagnosis(self._window(end))
        if len(episode.later):
            rows = np.array(later_rows(episode.alarm, episode.last))
            rows = rows[rows <= episode.end - 2]
            diagnosis = reconsider(
                diagnosis, self.investigator.process, episode.later[: len(rows)], rows, episode.earliest
            )
        pattern, confidence, findings = diagnosis
        onset = min(episode.alarm, *(finding.onset_row for finding in findings))
        onset_time, alarm_time, end_time = (
            stamp_text(self.times.get(row or 0)) for row in (onset, episode.alarm, end)
        )
        causes = likely_causes(self.investigator.causes, pattern, findings)
        return Incident(
            onset, episode.alarm, end, onset_time, alarm_time, end_time, pattern, confidence, causes, findings
        )

    def _window(self, end: int | None) -> AlarmWindow:
        episode, first = self.episode, self.episode.first
        values = episode.values
        ended = end is not None and end <= episode.alarm + ROWS_AFTER
        if ended:
            # The end is known only to a row or two, and one recovered row would spoil a large fault's fit.
            values = values[: episode.end - 2 * (episode.end - episode.alarm >= 6) + 1 - first]
        return AlarmWindow(
            values, first, episode.earliest - first, episode.likely - first, episode.alarm - first, ended
        )

    def _diagnosis(self, window: AlarmWindow) -> Diagnosis:
        if not self.seen_before:
            return investigate(self.investigator, window)
        known = self.investigator.diagnoses
        key = hashlib.sha256(window.values.tobytes() + repr(window[1:]).encode()).digest()
        diagnosis = known.get(key)
        if diagnosis is None:
            if len(known) >= _MOST_DIAGNOSES:
                known.clear()
            known[key] = diagnosis = investigate(self.investigator, window)
        return diagnosis
