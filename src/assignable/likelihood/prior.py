"""What the likelihood classifier expects of a fault before it sees a window."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from assignable.arrays import Array
from assignable.faults.patterns import NORMAL, PATTERNS, UNKNOWN
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset

_MOST_LEARNED_DIRECTIONS = 8
# The weight that the broad prior keeps, so that what training never showed stays possible.
_DOUBT = 0.05


@dataclass(frozen=True, eq=False)
class Prior:
    """
    Attributes:
        patterns: the faults, `unknown` last. `shares` has their probabilities, then that of normal.
        sizes, floors: per pattern, a typical size and one below which it hardly occurs.
        directions: columns over the variables; the first are the variables alone.
        reach: the probability of each direction, then that of "any other direction".
        onsets: the probability of each row of a window of that length; empty for the broad prior.
        periods: those seen in training, if they are few enough to expect again.
        two_sided: the share of mixtures that switch between +size and -size rather than size and 0.
    """

    patterns: tuple[str, ...]
    shares: Array
    sizes: Array
    floors: Array
    directions: Array
    reach: Array
    onsets: Array
    periods: Array
    two_sided: float = 0.5

    @classmethod
    def broad(cls, process: Process, patterns: tuple[str, ...]) -> Prior:
        p = len(process.names)
        sizes = np.array([np.sqrt(np.prod(PATTERNS[name].sizes)) for name in patterns] + [1.0])
        frequencies = np.array([PATTERNS[name].frequency for name in patterns])
        shares = np.array([*(0.39 * frequencies / frequencies.sum()), 0.01, 0.6])
        reach = np.array([1.0, 0.0] if p == 1 else [*[0.75 / p] * p, 0.1, 0.15])
        nothing = np.zeros(0)
        return cls(
            (*patterns, UNKNOWN), shares, sizes, 0 * sizes, process.directions, reach, nothing, nothing
        )

    def learned_from(self, data: Dataset) -> Prior:
        """This prior moved to the frequencies in simulated windows' truth."""
        faults = data[np.isin(data.patterns, self.patterns)]
        if not len(faults):
            return self
        counts = np.array([np.sum(data.patterns == name) for name in (*self.patterns, NORMAL)]) + 0.5
        size = np.abs(faults.sizes).max(axis=1)
        sizes, floors = self.sizes.copy(), self.floors.copy()
        for index, name in enumerate(self.patterns):
            if len(seen := size[(faults.patterns == name) & (size > 0)]):
                sizes[index], floors[index] = np.exp(np.log(seen).mean()), 0.9 * seen.min()
        rows = data.windows.shape[1]
        onsets = np.bincount(np.clip(faults.onsets, 1, rows) - 1, minlength=rows) / len(faults)
        nearby = np.exp(-np.abs(np.arange(rows)[:, None] - np.arange(rows)) / 4) @ onsets
        periodic = [name for name in self.patterns[:-1] if PATTERNS[name].periodic]
        periods = np.unique(faults.periods[np.isin(faults.patterns, periodic)])
        switching = [name for name in self.patterns[:-1] if PATTERNS[name].kind == "switch"]
        others = faults.others[np.isin(faults.patterns, switching)]
        return replace(
            self._with_directions(faults.sizes[size > 0] / size[size > 0, None]),
            shares=counts / counts.sum(),
            sizes=sizes,
            floors=floors,
            onsets=0.7 * onsets + 0.3 * nearby / nearby.sum(),
            periods=periods if len(periods) <= 6 else self.periods,
            two_sided=float((np.sum(others != 0) + 0.5) / (len(others) + 1)),
        )

    def _with_directions(self, vectors: Array) -> Prior:
        p = len(self.directions)
        first = vectors[np.arange(len(vectors)), (vectors != 0).argmax(axis=1)]
        counts = Counter(map(tuple, np.round(vectors * np.sign(first)[:, None], 2).tolist()))
        known = [tuple(column) for column in self.directions.T.tolist()]
        common = [key for key, n in counts.most_common() if key not in known and n >= 0.01 * len(vectors)]
        keys = known + common[:_MOST_LEARNED_DIRECTIONS]
        seen = np.array([counts[key] for key in keys]) / max(len(vectors), 1)
        before = np.concatenate([self.reach[:-1], np.zeros(len(keys) - len(known)), self.reach[-1:]])
        reach = (1 - _DOUBT) * np.append(seen, (p > 1) * max(1 - seen.sum(), 0)) + _DOUBT * before
        return replace(self, directions=np.array(keys).T, reach=reach)

    def onset_weights(self, rows: int) -> Array:
        """The probability that a fault in a window starts at each of its rows."""
        if len(self.onsets) == rows:
            return self.onsets
        # A window is cut to show its pattern, so a start in its last rows is less likely.
        weights = np.minimum(2 - 1.9 / max(rows - 1, 1) * np.arange(rows), 1) ** 2
        return weights / weights.sum()
