"""Following faults by variable: when one begins, ends, or gives way to another."""

import math

import numpy as np

from assignable.arrays import Array
from assignable.constants import HYSTERESIS, LINGERING, MAJOR, MOVED, STEP, SUSPECT
from assignable.incidents import onsets, scan
from assignable.incidents.episodes import Episodes
from assignable.incidents.evidence import Evidence
from assignable.incidents.follower import Follower
from assignable.incidents.memory import Memory
from assignable.incidents.piece import Piece
from assignable.incidents.tracks import Episode, Track
from assignable.monitors.bank.kernels import CEILING


def follow(follower: Follower, memory: Memory, evidence: Evidence) -> list[Episode]:
    """Advance `memory` over the rows, and return the episodes that have closed."""
    return _Pass(Piece(follower, memory, evidence)).run()


class _Pass:
    """Each decision is taken at a row that the data fixes, wherever a stream is cut into pieces."""

    def __init__(self, piece: Piece) -> None:
        self.piece, self.episodes, self.limit = piece, Episodes(piece), piece.limit
        self.follower, self.memory, self.evidence = piece.follower, piece.memory, piece.evidence

    def run(self) -> list[Episode]:
        memory, evidence, watch = self.memory, self.evidence, self.follower.watch
        length, start = len(evidence.scores), 0
        alarm = evidence.scores > watch.limit
        quiet = evidence.scores <= max(watch.limit - HYSTERESIS, 0) if watch.monitor is watch.bank else ~alarm
        # A gauge is sound again before its row is judged, and at fault only after.
        for change in [*sorted(evidence.changes, key=lambda each: (each.row, bool(each.condition))), None]:
            stop = length if change is None else change.row - self.piece.first + bool(change.condition)
            while start < stop:
                if not memory.progress[:, scan.ALARM].any():
                    start = scan.next_alarm(alarm, quiet, start, stop, memory.armed, work=stop - start)
                if start < stop:
                    start = self._scan(alarm, quiet, start, stop) + 1
            start = stop
            if change:
                self.episodes.gauge(change)
        self.piece.finish(self.piece.first + length - 1)
        return self.episodes.closed

    def _scan(self, alarm: Array, quiet: Array, start: int, stop: int) -> int:
        memory, evidence, follower, (series, sums, bar) = (
            self.memory,
            self.evidence,
            self.follower,
            self.piece.padded,
        )
        happened = np.zeros(len(memory.progress), dtype=np.int64)
        t, blamed = scan.next_decision(
            evidence.odds, evidence.shared, alarm, quiet, bar, self.limit, self.piece.first, start, stop,
            series, follower.usual, follower.step_variance, sums, memory.progress, memory.armed, happened,
            work=40 * min(stop - start, 50) + len(happened) * (stop - start) // 4,
        )  # fmt: skip
        if t < stop:
            for j in np.flatnonzero(happened).tolist():
                self._decide(j, int(happened[j]), self.piece.first + t)
            if blamed:
                self._blame(self.piece.first + t)
        return t

    def _decide(self, j: int, happened: int, row: int) -> None:
        episode = self.episodes.of(j)
        if happened == scan.GREW and row - episode.following[j].alarm <= scan.SAME_ONSET:
            return
        track = episode.following[j] = self.piece.current(episode.following[j], row)
        if happened == scan.OVER:
            self.episodes.release(episode, track, row)
        elif happened == scan.SPIKED:
            self._spike(track, row)
        elif happened == scan.RELAPSED:
            self._relapse(episode, track, row)
        elif happened == scan.STRUCK:
            self.episodes.release(episode, track.before(row), row)
            self._follow(j, row, row)
        elif happened == scan.GREW:
            onset = onsets.second_onset(self.follower.describer, track)
            if onset is not None:
                self._split(episode, track, onset, row)
        else:
            onset = onsets.step_row(track, int(scan.STEP_ROWS[happened - scan.STEPPED]))
            far = abs(np.nanmean(track.series[0, track.rows >= onset])) > MAJOR * self.follower.usual[0, j]
            if not far and track.last < row:
                self.episodes.release(episode, track, row)
            elif far or row - onset >= LINGERING:
                self._split(episode, track, onset, row)

    def _split(self, episode: Episode, track: Track, onset: int, row: int) -> None:
        self.episodes.release(episode, track.before(onset), row)
        self.episodes.place(self.piece.begin(track.variable, row, onset), row, sudden=True)

    def _relapse(self, episode: Episode, track: Track, row: int) -> None:
        """A brief fault went quiet, and there is an alarm again: it goes on, or this is another."""
        progress = self.memory.progress[track.variable]
        lull, progress[scan.LULL] = int(progress[scan.LULL]), 0
        if onsets.are_two(self.follower.describer, track, lull):
            self.episodes.release(episode, track.before(lull + 1), row)
            self._follow(track.variable, row, lull + 1)

    def _spike(self, track: Track, row: int) -> None:
        """The row before `row` stands out from a fault that goes on."""
        near = track.series[:, -3:].copy()
        near[0] -= (near[0, 0] + near[0, 2]) / 2
        peak = self._odds_of_spike(track.variable, float(near[0, 1])) / self.limit
        if peak > 1:
            real = peak * self.limit / self.piece.padded[2][row - self.piece.first]
            spike = Track(
                track.variable, row - 1, row - 1, row - 1, track.rows[-3:], near, True, peak, real, peak
            )
            episode = self.episodes.at(row - 1)
            episode.close(spike)
            self.episodes.retire(episode, row)

    def _odds_of_spike(self, j: int, size: float) -> float:
        watch = self.follower.watch
        if j >= len(watch.process.names):
            return math.exp(CEILING)
        deviation = math.sqrt(min(self.follower.step_variance[0, j], 1.0))
        return watch.bank.spike_odds(j, size / deviation)

    def _blame(self, row: int) -> None:
        t, progress = row - self.piece.first, self.memory.progress
        odds = self.evidence.odds[:, :, t].sum(axis=0)
        now = self.piece.rows.searchsorted(row)
        free = (progress[:, scan.ALARM] == 0) & np.isfinite(self.piece.series[0, :, now])
        if not free.any():
            return
        # Variables that move together show it in their levels, though each may be within its own limit.
        p, windows = len(self.follower.watch.process.names), self.follower.short_windows
        latest = self.piece.series[0, :p, max(now + 1 - len(windows), 0) : now + 1][:, ::-1].astype(float)
        moved = np.zeros(len(free))
        moved[:p] = (
            np.cumsum(np.where(np.isnan(latest), 0, latest), axis=1) ** 2 * windows[: latest.shape[1]].T
        ).max(axis=1)
        odds, moved = np.where(free, odds + 1e-9 * moved, -1), moved * free
        chosen = np.flatnonzero(
            free
            & ((odds >= min(self.limit, SUSPECT * odds.max())) | (moved > max(MOVED**2, moved.max() / 4)))
        )
        for j in chosen[np.argsort(-odds[chosen], kind="stable")].tolist():
            self._follow(j, row, int(self.memory.sound_from[j]))

    def _follow(self, j: int, row: int, earliest: int) -> None:
        track, progress = self.piece.begin(j, row, earliest), self.memory.progress
        before, now = np.append(np.nan, track.series[0, -2:])[-2:].tolist()
        sudden = (
            j < len(self.follower.watch.process.names)
            and (now - before) ** 2 > STEP**2 * self.follower.step_variance[0, j]
        )
        if sudden and abs(now) > abs(before) + 1:
            progress[j, [scan.STEPPED_FROM, scan.STEPPED_BY]] = before, now - before
        self.episodes.place(track, row, sudden)
