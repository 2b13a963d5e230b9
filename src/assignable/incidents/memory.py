"""What a stream remembers between updates."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from assignable.arrays import Array, State
from assignable.incidents import scan
from assignable.incidents.tracks import Episode


@dataclass(eq=False)
class Memory:
    """After row `rows` of a stream whose first was `first_row`.

    Attributes:
        state: the watch's.
        values: the latest adjusted measurements (time, subgroup, columns).
        kept, series: the `remembered` rows, and `Evidence.series` there.
        progress, armed: the scan's.
        sound_from: for each column, the row after its last real fault.
        episodes: those that are open, by their alarm.
        times: the time stamps of the rows that are kept, here and in the episodes.
    """

    first_row: int
    rows: int
    state: dict[str, State]
    values: Array
    kept: Array
    series: Array
    progress: Array
    armed: Array
    sound_from: Array
    episodes: list[Episode]
    times: dict[int, Any]

    @classmethod
    def empty(cls, state: dict[str, State], columns: int, kinds: int, rows: int = 0) -> Memory:
        return cls(
            first_row=rows + 1,
            rows=rows,
            state=state,
            values=np.zeros((0, 1, columns)),
            kept=np.zeros(0, dtype=np.int64),
            series=np.zeros((kinds, columns, 0), dtype=np.float32),
            progress=np.zeros((columns, scan.COLUMNS)),
            armed=np.ones(1, dtype=bool),
            sound_from=np.full(columns, rows + 1),
            episodes=[],
            times={},
        )

    @property
    def rows_in_mind(self) -> Array:
        """Those at which a fault that is not yet known may turn out to have begun."""
        return np.concatenate([self.kept, self.state["watch"]["gauges"][:, 2].astype(np.int64)])

    @property
    def rows_needed(self) -> Array:
        """Those, and the rows that the open incidents may yet speak of."""
        return np.concatenate([self.rows_in_mind, *(each.rows for each in self.episodes)])

    def copy(self) -> Memory:
        """One that can be advanced without changing this."""
        return replace(
            self,
            state={
                part: {name: value.copy() for name, value in arrays.items()}
                for part, arrays in self.state.items()
            },
            progress=self.progress.copy(),
            armed=self.armed.copy(),
            sound_from=self.sound_from.copy(),
            episodes=[episode.copy() for episode in self.episodes],
        )


def joined(earlier: Array, later: Array) -> Array:
    """Measurements in sequence; the narrower subgroups are filled out with blanks."""
    if earlier.shape[1] == later.shape[1]:
        return np.concatenate([earlier, later])
    both = np.full((len(earlier) + len(later), max(earlier.shape[1], later.shape[1]), later.shape[2]), np.nan)
    both[: len(earlier), : earlier.shape[1]], both[len(earlier) :, : later.shape[1]] = earlier, later
    return both
