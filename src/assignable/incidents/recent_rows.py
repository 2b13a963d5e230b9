"""Rows by their numbers, across the boundary between two updates of a stream."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.incidents.episodes import ROWS_AFTER, later_rows
from assignable.incidents.memory import Episode, Memory
from assignable.tables.table import Table


class RecentRows:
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

    def later(self, episode: Episode, last: int) -> Array:
        """The episode's sample of later rows, once its alarm has lasted to row `last`."""
        had, wanted = later_rows(episode.alarm, episode.last), later_rows(episode.alarm, last)
        thinning = wanted.step // had.step
        kept = episode.later[thinning - 1 :: thinning]
        for row in wanted[len(kept) :]:
            kept = _join(kept, self.values(row, row))
        return kept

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
