"""How much of a series' movement is change, and how much is its noise's own memory.

The search proposes partitions, under a few persistences and at rising prices. Each is then judged with the
autoregression that suits what it leaves, so that no change is found which more memory would explain as well.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.constants import BRIEF_ROWS, MEMORY_PRICE, PLAIN_TURN, STEADY_STRETCHES, WANDER_ROWS
from assignable.likelihood.history.noise import Memory
from assignable.likelihood.history.partition import SLOPE_SHARE, Pieces, Search
from assignable.likelihood.history.robust import clipped, deviation_by_differences, usual_deviation

_MOST_PERSISTENCE, _ROUNDS, _HOPELESS = 0.98, 3, 5
_FEW_PIECES, _FEW_ROWS = 4, 500


class Choice(NamedTuple):
    """`wanders` says that the series has no steady level, so that the pieces are only its main turns."""

    pieces: Pieces
    fitted: Array
    memory: Memory
    misfit: float
    wanders: bool = False


@dataclass(frozen=True)
class Terms:
    """Attributes:
    price: that of a cut, in chi-square.
    shortest: the fewest values in a piece.
    least: the smallest standard deviation that the noise can have, as when a gauge rounds it away.
    """

    price: float
    shortest: int
    least: float
    slopes: bool = True


def choose_pieces(values: Array, weights: Array, terms: Terms) -> Choice:
    """Of centred values without blanks, whose noise has variances in proportion to 1 / weights."""
    root = np.sqrt(weights)

    def spread(values: Array, lag: int) -> float:
        return max(deviation_by_differences(values, root, lag), terms.least)

    values = clipped(values, spread(values, terms.shortest), root, terms.shortest - 1)
    trial = _Trial(values, weights, root, terms)
    # From differences, as in Chakar and others (2017). Too low a guess only proposes more.
    trial.propose((spread(values, 2) / spread(values, 1)) ** 2 - 1 - 3 / np.sqrt(len(values)))
    for _ in range(_ROUNDS):
        trial.propose(trial.best.memory.persistence)
    return trial.main_turns() if terms.slopes and _wanders(trial.best.memory, len(values)) else trial.best


def _wanders(memory: Memory, length: int) -> bool:
    rows = max(memory.rows, (1 + memory.persistence) / (1 - memory.persistence))
    return rows > min(max(length / STEADY_STRETCHES, WANDER_ROWS), max(length / 3, 5))


@dataclass(eq=False)
class _Trial:
    values: Array
    weights: Array
    root: Array
    terms: Terms
    judged: dict[bytes, float] = field(default_factory=dict)
    tried: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.best = self._judge(Pieces.whole(len(self.values)))

    def _judge(self, pieces: Pieces) -> Choice:
        fitted = pieces.fit(self.values, self.weights)
        left = (self.values - fitted) * self.root
        memory, misfit = Memory.of(left, self.terms.least)
        if self.terms.slopes and 1 < len(pieces.sloped) <= _FEW_PIECES and len(left) <= _FEW_ROWS:
            misfit = min(misfit, self._with_own_spreads(pieces, left))
        price = self.terms.price + MEMORY_PRICE * np.log(max(memory.rows, 1))
        return Choice(pieces, fitted, memory, misfit + price * pieces.cost)

    def _with_own_spreads(self, pieces: Pieces, left: Array) -> float:
        """In a short history, a level and a spread that change together may each be too faint alone."""
        sizes = np.diff(pieces.edges)
        if sizes.min() < BRIEF_ROWS // 2:
            return np.inf
        spreads = np.array(
            [max(usual_deviation(own), self.terms.least) for own in np.split(left, pieces.edges[1:-1])]
        )
        misfit = Memory.of(left / spreads.repeat(sizes), self.terms.least)[1] + 2 * sizes @ np.log(spreads)
        return float(misfit + SLOPE_SHARE * self.terms.price * (len(sizes) - 1))

    def propose(self, persistence: float) -> None:
        persistence, terms = min(max(persistence, 0.0), _MOST_PERSISTENCE), self.terms
        if any(abs(np.log((1 - persistence) / (1 - other))) < 0.15 for other in self.tried):
            return
        self.tried.append(persistence)
        search = Search(self.values, self.weights, persistence, terms.shortest, terms.slopes, terms.least)
        price, before = terms.price, np.inf
        while (pieces := search.best(price)).cost:
            if (key := pieces.edges.tobytes() + pieces.sloped.tobytes()) not in self.judged:
                choice = self._judge(pieces)
                self.best, self.judged[key] = (
                    min(self.best, choice, key=lambda each: each.misfit),
                    choice.misfit,
                )
            if self.judged[key] > before + _HOPELESS * terms.price:
                return
            price, before = 2 * price, min(before, self.judged[key])

    def main_turns(self) -> Choice:
        """Memory explains any slow movement, however large. So a cut is made where a plot shows a turn."""
        values, terms = self.values, self.terms
        search = Search(
            values, np.ones(len(values)), 0.0, max((terms.shortest + 1) // 2, 2), True, terms.least
        )
        plain = PLAIN_TURN * len(values) * values.var() / search.deviation**2
        choice = self._judge(search.best(max(plain, terms.price)))
        return choice._replace(wanders=bool(plain > terms.price))
