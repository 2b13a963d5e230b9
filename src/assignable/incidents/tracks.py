"""What is kept of a fault: the rows of each variable that it shows in, in bounded memory."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from assignable.arrays import Array
from assignable.constants import PATIENCE, ROWS_AFTER, ROWS_BEFORE

_LATEST, _SAMPLE = 3 * PATIENCE, 96
_STRIDES = ROWS_BEFORE // 8 * 2 ** np.arange(5, -1, -1)[:, None]
MOST_ROWS = 4 * ROWS_BEFORE + ROWS_AFTER + 2 * _SAMPLE + _LATEST
_GOLDEN = (5**0.5 - 1) / 2


def remembered(now: int) -> Array:
    """The rows up to `now` that a stream keeps: all the latest, and eight for each doubling of age before."""
    older = (now - 8 * _STRIDES) // _STRIDES * _STRIDES - _STRIDES * np.arange(7, -1, -1)
    rows = np.concatenate([older.ravel(), np.arange(now - ROWS_BEFORE + 1, now + 1)])
    return rows[rows > 0]


@dataclass(frozen=True, eq=False)
class Track:
    """One variable's part in an incident.

    Attributes:
        earliest: the onset is no earlier.
        last: the last row with evidence. `ended` says that there has been none since.
        series: (kinds, rows); as in `Evidence.series`.
        peak, real: the highest odds, as a multiple of the limit's and of those that chance gives.
        level, relation: the highest odds of each view, as a multiple of the limit's.
        real_from: the row at which the odds first passed those of chance.
        condition: `frozen` or `missing`, for a gauge's fault; its onset is then `earliest`.
    """

    variable: int
    earliest: int
    alarm: int
    last: int
    rows: Array
    series: Array
    ended: bool = False
    peak: float = 0.0
    real: float = 0.0
    level: float = 0.0
    relation: float = 0.0
    condition: str = ""
    real_from: int = 0

    def extended(self, rows: Array, series: Array) -> Track:
        """With the next rows: those about the alarm, the latest, and an even sample of those between."""
        if not len(rows):
            return self
        rows, series = np.concatenate([self.rows, rows]), np.concatenate([self.series, series], axis=1)
        between = int(rows[-1]) - _LATEST - self.alarm - ROWS_AFTER
        if between > _SAMPLE:
            # The golden ratio keeps the sample out of step with any cycle, and each within the one before.
            sampled = rows * _GOLDEN % 1 < 0.5 ** (between // _SAMPLE).bit_length()
            kept = sampled | (rows <= self.alarm + ROWS_AFTER) | (rows > rows[-1] - _LATEST)
            rows, series = rows[kept], series[:, kept]
        return replace(self, rows=rows, series=series)

    def before(self, row: int) -> Track:
        """As it ended, when another fault took its place at `row`."""
        kept = self.rows < max(row, self.alarm + 1)
        return replace(
            self if self.real_from < row else replace(self, real=0.0, peak=1.0),
            rows=self.rows[kept],
            series=self.series[:, kept],
            last=max(min(self.last, row - 1), self.alarm),
            ended=True,
        )

    @cached_property
    def energy(self) -> float:
        """The sum of its squared departures since just before the alarm, in whichever view that is larger."""
        during = slice(self.rows.searchsorted(self.alarm - 4), self.rows.searchsorted(self.last, "right"))
        squares, rows = np.fmax(self.series[:2, during].astype(float) ** 2, 0), self.rows[during]
        return float((squares[:, :1].sum(axis=1) + squares[:, 1:] @ (rows[1:] - rows[:-1])).max())


@dataclass(eq=False)
class Episode:
    """The tracks that make one incident.

    Attributes:
        latest: the last row at which a variable joined it.
        drifting: it is of variables that may only be wandering, which keep to themselves.
        window: the adjusted values from row `window_start` on, where a trained classifier will want them.
    """

    alarm: int
    latest: int
    following: dict[int, Track]
    gauges: dict[int, Track]
    closed: dict[int, Track]
    drifting: bool = False
    window_start: int = 0
    window: Array | None = None

    @property
    def tracks(self) -> list[Track]:
        return [*self.closed.values(), *self.following.values(), *self.gauges.values()]

    @property
    def rows(self) -> Array:
        """Those that its onset, alarm or end may turn out to be."""
        ends = [[track.earliest, track.last] for track in self.tracks if track.condition]
        return np.unique(np.concatenate([[self.alarm], *ends, *(track.rows for track in self.tracks)]))

    def copy(self) -> Episode:
        return replace(
            self, following=dict(self.following), gauges=dict(self.gauges), closed=dict(self.closed)
        )

    def close(self, track: Track) -> None:
        """Of a variable that comes and goes, the weightiest part is kept."""
        earlier = self.closed.get(track.variable)
        if earlier is None or (track.real > 1, track.energy) > (earlier.real > 1, earlier.energy):
            self.closed[track.variable] = replace(track, ended=True)
