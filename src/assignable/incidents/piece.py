"""The rows of a stream that are at hand, and the tracks that are cut from them."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from assignable.arrays import Array
from assignable.constants import MAJOR, ROWS_BEFORE
from assignable.incidents import scan
from assignable.incidents.evidence import Evidence
from assignable.incidents.follower import Follower
from assignable.incidents.memory import Memory, joined
from assignable.incidents.tracks import Episode, Track, remembered


class Piece:
    """The remembered rows, followed by new ones from row `first` on."""

    def __init__(self, follower: Follower, memory: Memory, evidence: Evidence) -> None:
        self.follower, self.memory, self.evidence = follower, memory, evidence
        self.first, self.limit = memory.rows + 1, follower.watch.limit_odds
        self.rows = np.concatenate([memory.kept, np.arange(self.first, self.first + len(evidence.scores))])
        self.series = np.concatenate([memory.series, evidence.series], axis=2)

    @cached_property
    def padded(self) -> tuple[Array, Array, Array]:
        """The series from LOOK_BACK rows before the first, the scan's scratch, and each
        row's `chance_odds`."""
        length, watch = len(self.evidence.scores), self.follower.watch
        series = np.full((2, self.series.shape[1], scan.LOOK_BACK + length), np.nan, dtype=np.float32)
        known = min(series.shape[2], self.series.shape[2])
        series[..., -known:] = self.series[:2, :, -known:]
        bar = scan.chance_odds(
            np.arange(length) + self.first - self.memory.first_row, self.limit, watch.arl0, watch.peers
        )
        return series, np.empty((2, 2, *series.shape[1:])), bar

    def begin(self, j: int, row: int, earliest: int) -> Track:
        t, rows = row - self.first, remembered(row)
        rows = rows[rows >= max(min(earliest, row), self.rows[0])]
        places = self.rows.searchsorted(rows)
        places = places[self.rows[places] == rows]
        level, relation = self.evidence.odds[:, j, t].tolist()
        shared = float(self.evidence.shared[t])
        peak = level + relation + (shared if shared > self.evidence.odds[:, :, t].sum() else 0.0)
        size = np.fmax.reduce(np.abs(self.series[:2, j, places[-1]]) / self.follower.usual[:, j])
        progress = self.memory.progress[j]
        progress[:] = 0
        progress[scan.REAL_FROM] = row * (peak > self.padded[2][t])
        progress[: scan.STEPPED_FROM] = (
            row,
            row,
            0,
            peak,
            peak / self.padded[2][t],
            level,
            relation,
            size if size > 2 * MAJOR else MAJOR,
            size if size > 2 * MAJOR else 0,
        )
        kept = self.rows[places], self.series[:, j, places]
        return Track(
            j, min(earliest, row), row, row, *kept, level=level / self.limit, relation=relation / self.limit
        )

    def current(self, track: Track, row: int) -> Track:
        """With its rows up to `row`, and what the scan has found."""
        new = slice(self.rows.searchsorted(track.rows[-1], "right"), self.rows.searchsorted(row, "right"))
        found = self.memory.progress[track.variable].tolist()
        return replace(
            track.extended(self.rows[new], self.series[:, track.variable, new]),
            last=int(found[scan.LAST]),
            ended=found[scan.QUIET] >= scan.QUIET_ROWS,
            peak=found[scan.PEAK] / self.limit,
            real=found[scan.REAL],
            real_from=int(found[scan.REAL_FROM]),
            level=found[scan.LEVEL] / self.limit,
            relation=found[scan.RELATION] / self.limit,
        )

    def stuck_at(self, j: int, row: int) -> Array:
        """The series' last values before the gauge was known to be frozen, and so was no longer read."""
        earlier = self.series[:, j, : self.rows.searchsorted(row)][:, -ROWS_BEFORE + 1 :]
        seen = np.flatnonzero(np.isfinite(earlier[0]))
        return earlier[:, seen[-1:] if len(seen) else [-1]]

    @cached_property
    def _values(self) -> Array:
        return joined(self.memory.values, self.evidence.values)

    def fill_window(self, episode: Episode, row: int) -> None:
        if not (rows := self.follower.describer.window):
            return
        first = self.first - len(self.memory.values)
        if episode.window is None:
            episode.window_start, episode.window = max(episode.alarm - ROWS_BEFORE, first), self._values[:0]
        have = episode.window_start + len(episode.window)
        wanted = self._values[max(have - first, 0) : max(min(episode.alarm + rows, row) + 1 - first, 0)]
        episode.window = joined(episode.window, wanted)

    def finish(self, row: int) -> None:
        memory = self.memory
        for episode in memory.episodes:
            episode.following = {j: self.current(track, row) for j, track in episode.following.items()}
            episode.gauges = {j: replace(track, last=row) for j, track in episode.gauges.items()}
            self.fill_window(episode, row)
        rows = remembered(row)
        places = self.rows.searchsorted(rows[rows >= self.rows[0]])
        places = places[self.rows[places] == rows[len(rows) - len(places) :]]
        memory.values = joined(memory.values, self.evidence.values[-ROWS_BEFORE:])[-ROWS_BEFORE:]
        memory.rows, memory.kept, memory.series = row, self.rows[places], self.series[..., places]
