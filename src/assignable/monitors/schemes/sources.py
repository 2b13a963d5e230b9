"""Naming the source of a shift, and saying how sure that is, for schemes that wait until they are sure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.probability import log_softmax
from assignable.likelihood.evidence import MatchedFilter, Windows
from assignable.likelihood.prior import Prior
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset

_BATCH = 512


def source_label(signs: Sequence[float] | Array) -> str:
    """A source as a sign for each variable, such as "+0" for the first of two going up."""
    return "".join("0+-"[int(np.sign(sign))] for sign in signs)


@dataclass(frozen=True, eq=False)
class SourceNamer:
    """The likelihood of a shift in one variable or in all, with every source and onset equally likely."""

    process: Process
    matcher: MatchedFilter

    @classmethod
    def fit(cls, process: Process, shifts: Dataset) -> SourceNamer:
        """Only the sizes to expect are learned from the simulated `shifts`."""
        broad, count = Prior.broad(process, ("shift",)), process.directions.shape[1]
        learned, evenly = broad.learned_from(shifts), np.append(np.full(count, 1 / count), 0.0)
        return cls(
            process,
            MatchedFilter.of(
                process, replace(broad, sizes=learned.sizes, floors=learned.floors, reach=evenly)
            ),
        )

    def __call__(self, windows: Array) -> tuple[Array, Array]:
        """The likeliest source of each window's shift, and its probability."""
        labels = [[source_label(sign * column) for sign in (1, -1)] for column in self.process.directions.T]
        onsets, sources, chances = np.full(windows.shape[1], 1 / windows.shape[1]), [], []
        for start in range(0, len(windows), _BATCH):
            evidence = self.matcher.weigh(Windows.of(self.process, windows[start : start + _BATCH]), onsets)
            chances.append(np.exp(log_softmax(evidence.table[:, :-1, 0]).max(axis=1)))
            fits = (evidence.best(window, "shift") for window in range(len(evidence.table)))
            sources += [labels[fit.channel][int(fit.sign < 0)] for fit in fits]
        return np.array(sources), np.concatenate(chances)
