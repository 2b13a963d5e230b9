"""MEWMA whose signals count only when two networks see a shift as well (Masood and Hassan, 2014)."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from assignable.arrays import Array, State
from assignable.errors import InputError
from assignable.faults.patterns import NORMAL
from assignable.monitors.ewma import mewma
from assignable.monitors.schemes.moving_window import moving_windows
from assignable.monitors.schemes.shift_recogniser import WINDOW, ShiftRecogniser
from assignable.process import subgroups
from assignable.process.model import Process

SMOOTHING = 0.1
MOST_VARIABLES = 20
TRAINING_WINDOWS = 50_500
_MOST_TRAINING_VALUES = 30_000_000
_WINDOWS_PER_CHUNK = 8192


@dataclass(frozen=True, eq=False)
class TwoStage:
    """Scores the MEWMA statistic, held below any useful limit while the networks say normal."""

    process: Process
    recogniser: ShiftRecogniser

    @classmethod
    def build(cls, process: Process, patterns: tuple[str, ...], seed: int) -> Self:
        p = len(process.names)
        if "shift" not in patterns:
            raise InputError("The two_stage monitor looks only for shifts, and patterns leaves them out.")
        if p > MOST_VARIABLES:
            raise InputError(f"The two_stage monitor takes at most {MOST_VARIABLES} variables, not {p}.")
        windows = min(TRAINING_WINDOWS, _MOST_TRAINING_VALUES // (WINDOW * p * process.subgroup))
        return cls(process, ShiftRecogniser.train([process], windows, seed))

    def score(self, streams: Array, state: State | None = None) -> tuple[Array, State]:
        statistic, _, following = mewma(self.process, streams, SMOOTHING, True, state)
        scores = np.fmax(statistic[..., 0], 0.0)
        windows, following["rows"] = self.windows(streams, state["rows"] if state else None)
        # In control MEWMA averages p, and passes this about one row in ten: the shortest ARL0 on offer.
        quiet = streams.shape[3] + 2 * streams.shape[3] ** 0.5
        suspects = np.argwhere(scores > quiet)
        for start in range(0, len(suspects), _WINDOWS_PER_CHUNK):
            run, row = suspects[start : start + _WINDOWS_PER_CHUNK].T
            vetoed = self.recogniser.name(windows[run, row]) == NORMAL
            scores[run[vetoed], row[vetoed]] = quiet
        return scores, following

    def windows(self, streams: Array, earlier: Array | None = None) -> tuple[Array, Array]:
        """What the recogniser sees at each row: shape (runs, time, 24, 1, variables)."""
        return moving_windows(subgroups.means(streams)[:, :, None], WINDOW, earlier, self.process.mean)

    def save(self, folder: Path) -> None:
        self.recogniser.save(folder)

    @classmethod
    def load(cls, folder: Path, process: Process) -> Self:
        return cls(process, ShiftRecogniser.load(folder, process))
