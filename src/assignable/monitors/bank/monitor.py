"""The product's monitor: a bank of likelihood ratios over variable, pattern and size."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from assignable.arrays import Array, State, load_arrays, save_arrays
from assignable.faults.patterns import chosen_patterns
from assignable.monitors.bank import kernel as k
from assignable.monitors.bank.constants import BankConstants, bank_constants
from assignable.process.model import Process

_VALUES_PER_CHUNK = 65_536
_NOTHING = np.zeros((0, 0, 0)), np.zeros((0, 0))


@dataclass(frozen=True, eq=False)
class Bank:
    """Scores the log of a weighted sum of likelihood ratios, each for one kind of fault in one channel.

    A channel is a variable's innovation adjusted for the other variables, or all variables moving together.
    Each has terms for level, spread, waves and spikes; two more watch for a shift in any direction and for
    the spread of all. Channels are scaled to the baseline's held-out residuals, so that one unruly variable
    does not blunt the others.
    """

    process: Process
    constants: BankConstants

    @classmethod
    def build(cls, process: Process, patterns: tuple[str, ...] | None = None, seed: int = 0) -> Self:
        return cls(process, bank_constants(process, chosen_patterns(patterns), tolerant=True))

    @classmethod
    def for_calibration(cls, process: Process, patterns: tuple[str, ...] | None = None) -> Self:
        """The bank without its allowance for a restless plant.

        Simulation cannot show movement slower than the baseline, so a limit found with the allowance would
        spend on the simulated noise the false alarms that the allowance is there to save.
        """
        return cls(process, bank_constants(process, chosen_patterns(patterns), tolerant=False))

    def score(self, streams: Array, state: State | None = None) -> tuple[Array, State]:
        runs, length, size, p = streams.shape
        count = self.constants.table.shape[1]
        if state is None:
            state = {
                "sums": np.tile(self._head_start(), (runs, 1)),
                "waves": np.zeros((runs, 2, *self.constants.wave_gain.shape)),
                "smooth": np.zeros((runs, p + count)),
                "peaks": np.zeros((runs, 2)),
                "lags": np.full((runs, self.process.order, p), np.nan),
            }
        state = {name: value.copy() for name, value in state.items()}
        scores = np.empty((runs, length))
        step = max(_VALUES_PER_CHUNK // (runs * size * p), 64)
        work = runs * length * count * 25
        for start in range(0, length, step):
            chunk = streams[:, start : start + step]
            errors, state["lags"] = self.process.innovations(chunk, state["lags"])
            flat = errors.reshape(-1, p)
            channels = (flat @ self.constants.to_channels).reshape(runs, -1, count)
            if np.isnan(chunk.sum()):
                blank = np.asarray(np.isnan(chunk).all(axis=2))
                channels[..., :p][blank] = k.BLANK
                channels[blank.all(axis=2)] = k.BLANK
            found = np.empty(channels.shape[:2])
            k.likelihood_bank(
                channels, (flat @ self.constants.to_white).reshape(errors.shape), *self._inside(chunk),
                *self.constants[3:],
                state["sums"], state["waves"], state["smooth"], state["peaks"], found, work=work,
            )  # fmt: skip
            scores[:, start : start + step] = found
        return scores, state

    def _head_start(self) -> Array:
        """Sums at their usual in-control size, so that a fault in the first rows is found as soon as any."""
        shifts = self.constants.table[k.STEP, :, None] * [1, 2, 4, 1, 2, 4]
        return np.append(np.column_stack([3 / shifts**2, np.ones(len(shifts))]), 1.0)

    def _inside(self, chunk: Array) -> tuple[Array, Array]:
        """Each channel's sum of squares within each subgroup, and its degrees of freedom."""
        inside = self.process.deviations(chunk)
        if inside is None:
            return _NOTHING
        return np.minimum((inside[0] @ self.constants.to_inside) ** 2, 12.0).sum(axis=2), inside[1]

    def save(self, folder: Path) -> None:
        save_arrays(folder / "bank.npz", self.constants._asdict())

    @classmethod
    def load(cls, folder: Path, process: Process) -> Self:
        constants, p = BankConstants(**load_arrays(folder / "bank.npz")), len(process.names)
        count = p + (p > 1)
        shapes = (
            (p, count),
            (p, p),
            (p, count),
            (k.TABLE_ROWS, count),
            (k.TABLE_ROWS, p),
            (count, k.WAVES),
            (k.WEIGHTS,),
        )
        # The compiled loop does not check its bounds.
        if tuple(array.shape for array in constants) != shapes:
            raise ValueError("The bank's arrays do not fit the process.")
        return cls(process, constants)
