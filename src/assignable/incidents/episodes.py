"""Gathering the variables that move from one onset into an incident."""

from dataclasses import replace

import numpy as np

from assignable.arrays import Array
from assignable.faults.patterns import FROZEN
from assignable.incidents import onsets, scan
from assignable.incidents.gauges import Change
from assignable.incidents.piece import Piece
from assignable.incidents.tracks import Episode, Track


class Episodes:
    """Opens and closes the episodes in a stream's memory. `closed` has those that ended in this piece."""

    def __init__(self, piece: Piece) -> None:
        self.piece, self.follower, self.memory, self.limit = piece, piece.follower, piece.memory, piece.limit
        self.closed: list[Episode] = []

    def place(self, track: Track, row: int, sudden: bool) -> None:
        """In the incident whose onset it shares or whose fault has spread to it; else in a new one."""
        drifting = not sudden and self.follower.describer.may_wander(track.variable, track.relation)
        others = [
            each
            for each in self.memory.episodes
            if each.following and each.alarm < row and each.drifting == drifting
        ]
        fitted = self.follower.describer.fit(track) if others else None
        for episode in others[::-1] if fitted else ():
            lasting = self.memory.progress[list(episode.following), scan.QUIET] < scan.QUIET_ROWS
            large = self._large(episode)
            spreading = bool((large & lasting).any()) and not sudden and self.follower.spreading_time > 1
            until = episode.latest + self.follower.spreading_time if spreading else episode.alarm
            back = (spreading or drifting) and track.variable in episode.closed
            if (
                fitted
                and lasting.any()
                and (back or onsets.begins_with(fitted.segment, episode.alarm, until))
            ):
                break
        else:
            episode = self.at(row)
            episode.drifting = drifting and (episode.drifting or not episode.tracks)
        episode.following[track.variable] = track
        episode.latest = episode.latest if track.variable in episode.closed else row

    def gauge(self, change: Change) -> None:
        row, j, condition, onset = change
        for episode in [each for each in self.memory.episodes if j in each.gauges]:
            episode.close(replace(episode.gauges.pop(j), last=onset - 1))
            self.retire(episode, row)
        if not condition:
            if j < len(self.memory.sound_from):
                self.memory.sound_from[j] = row
            return
        values = np.full((len(self.piece.series), 1), np.nan, dtype=np.float32)
        if condition == FROZEN:
            values = self.piece.stuck_at(j, row)
        track = Track(
            j, onset, onset, row, np.array([onset]), values, peak=1e9, real=1e9, condition=condition
        )
        alarmed = self.memory.progress[j, scan.ALARM] if j < len(self.memory.progress) else 0
        if condition == FROZEN and alarmed >= onset - 1:
            # The alarm was for the value at which the gauge stuck.
            episode = self.of(j)
            del episode.following[j]
            self.memory.progress[j] = 0
            track = replace(track, earliest=min(onset, int(alarmed)))
        else:
            alike = (
                each
                for each in self.memory.episodes
                for other in each.gauges.values()
                if other.condition == condition and abs(other.earliest - onset) <= 1
            )
            episode = next(alike, None) or self.at(row)
        episode.gauges[j] = track

    def of(self, j: int) -> Episode:
        return next(episode for episode in self.memory.episodes if j in episode.following)

    def at(self, row: int) -> Episode:
        """The one that alarms at this row. There is never a second, so the row names it for good."""
        episodes = self.memory.episodes
        if (found := next((each for each in episodes if each.alarm == row), None)) is None:
            # Only the last few can have closed since that row.
            found = next(
                (each for each in self.closed[-len(self.memory.progress) :] if each.alarm == row), None
            )
            if found:
                self.closed.remove(found)
            episodes.append(found := found or Episode(row, row, {}, {}, {}))
        return found

    def release(self, episode: Episode, track: Track, row: int) -> None:
        place = list(episode.following).index(track.variable)
        was_large, wandered = self._large(episode)[place], self._wandering(episode)[place]
        del episode.following[track.variable]
        self.memory.progress[track.variable] = 0
        if track.real > 1:
            self.memory.sound_from[track.variable] = track.last + 1
        episode.close(track)
        self.retire(episode, row)
        # What is small, or only wanders, does not keep a graver incident open: it goes on as one of its own.
        if not episode.following or episode.alarm == row or track.real <= 1 or wandered:
            return
        if self._wandering(episode).all() or (was_large and not self._large(episode).any()):
            left, episode.following = episode.following, {}
            self.retire(episode, row)
            self.at(row).following |= left

    def _large(self, episode: Episode) -> Array:
        """Whether each variable that is being followed has been seen to move by a major
        amount, wander aside."""
        followed = self.memory.progress[list(episode.following)]
        large = (followed[:, scan.SIZE] > scan.LARGE) & (followed[:, scan.REAL] > 1)
        return large if episode.drifting or not large.any() else large & ~self._wandering(episode)

    def _wandering(self, episode: Episode) -> Array:
        may_wander, progress = self.follower.describer.may_wander, self.memory.progress
        return np.array(
            [
                may_wander(j, progress[j, scan.RELATION] / self.limit) and not progress[j, scan.STEPPED_BY]
                for j in episode.following
            ]
        )

    def retire(self, episode: Episode, row: int) -> None:
        if not (episode.following or episode.gauges):
            self.piece.fill_window(episode, row)
            self.memory.episodes.remove(episode)
            self.closed.append(episode)
