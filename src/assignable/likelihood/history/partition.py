"""The best way to cut a series into flat and sloped pieces, at a price for each cut.

It is optimal partitioning with pruning (Killick, Fearnhead and Eckley, 2012), for noise that is a first-order
autoregression. A long series is cut only where a scan finds a hint, and then ever more finely near each cut.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.compiled import kernel
from assignable.likelihood.history.robust import EDGE, clipped, deviation_by_differences, loss

SLOPE_SHARE = 0.6
"""A slope's price against a cut's. It has a size to be found, but no place."""

_ALL_TRIED, _GRID, _HINTS_A_SCALE, _MOST_ROUNDS, _MOST_STARTS = 150, 48, 8, 6, 100
_FAINTEST = 3.0
_NEAR = np.unique(np.concatenate([np.arange(8), np.geomspace(8, 2**23, 41).astype(int)]))
_NEAR = np.concatenate([-_NEAR[:0:-1], _NEAR])


class Pieces(NamedTuple):
    """`edges` are the first place of each piece, and then the length of the series."""

    edges: Array
    sloped: Array

    @classmethod
    def whole(cls, length: int) -> Pieces:
        return cls(np.array([0, length]), np.zeros(1, dtype=bool))

    @property
    def cost(self) -> float:
        """In cuts."""
        return len(self.sloped) - 1 + SLOPE_SHARE * int(self.sloped.sum())

    def fit(self, values: Array, weights: Array) -> Array:
        """By weighted least squares; NaN in a piece with no weight."""
        starts, sizes = self.edges[:-1], np.diff(self.edges)
        totals = np.add.reduceat(weights, starts)
        totals[totals == 0] = np.nan

        def means(of: Array) -> Array:
            return np.add.reduceat(weights * of, starts) / totals

        fitted = means(values).repeat(sizes)
        if self.sloped.any():
            since = np.arange(len(values), dtype=float)
            since -= means(since).repeat(sizes)
            slopes = means(since * (values - fitted)) / np.maximum(means(since**2), 1e-300)
            fitted += since * np.where(self.sloped, slopes, 0).repeat(sizes)
        return fitted


@dataclass(frozen=True, eq=False)
class Search:
    """Centred values without blanks, whose noise has variances in proportion to 1 / weights.

    Attributes:
        persistence: the noise's correlation from one value to the next.
        shortest: the fewest values in a flat piece. A sloped one has twice as many.
        least: the smallest standard deviation that the noise can have.
    """

    values: Array
    weights: Array
    persistence: float
    shortest: int
    slopes: bool
    least: float

    @cached_property
    def _surprises(self) -> Array:
        if not self.persistence:
            return self.values
        return self.values - self.persistence * np.append(self.values[0], self.values[:-1])

    @cached_property
    def deviation(self) -> float:
        """That of a surprise with weight 1."""
        return max(deviation_by_differences(self._surprises, np.sqrt(self.weights)), self.least)

    @cached_property
    def _rows(self) -> tuple[Array, Array, Array, Array]:
        """For each value: itself; its surprise; its weight; and what a cut before it gains, beyond that."""
        tame, jumps = self._surprises, np.zeros(len(self.values))
        if self.persistence:
            root = np.sqrt(self.weights)
            tame = clipped(tame, self.deviation, root, self.shortest - 1)
            at = np.flatnonzero(tame != self._surprises)
            jumps[at] = (
                loss(np.abs(self._surprises[at] - tame[at]) * root[at] / self.deviation + EDGE) - EDGE**2
            )
        return self.values, tame, self.weights / self.deviation**2, jumps

    @cached_property
    def _hints(self) -> tuple[Array, Array]:
        """Places where the means on either side differ, and the chi-square of each; infinite if it is to be
        tried anyway."""
        length, (_, surprises, weights, jumps) = len(self.values), self._rows
        at = np.flatnonzero(jumps > 0)
        places = [np.linspace(0, length, _GRID + 1).astype(int), at]
        strengths = [np.full(_GRID + 1, np.inf), jumps[at] + EDGE**2]
        sums, step = surprises * weights, 2
        while 4 * step <= length:
            sums, weights, tops, strength = _coarser(sums, weights, work=3 * len(sums))
            strength[np.argpartition(-strength, min(_HINTS_A_SCALE, len(tops)) - 1)[:_HINTS_A_SCALE]] = np.inf
            places.append(tops * step)
            strengths.append(strength)
            step *= 2
        return np.concatenate(places), np.concatenate(strengths)

    def best(self, price: float) -> Pieces:
        """`price` is that of a cut, in chi-square."""
        if (length := len(self.values)) <= _ALL_TRIED:
            return self._among(np.arange(length + 1), price)
        places, strengths = self._hints
        # A cut that is a little off its place gains less, so the first round is cheaper.
        pieces = self._among(np.unique(places[strengths > price / 2]), 0.6 * price)
        for _ in range(_MOST_ROUNDS if pieces.cost else 0):
            cuts, sizes = pieces.edges[1:-1, None], np.diff(pieces.edges)[:, None]
            near = (cuts + _NEAR)[(-sizes[:-1] < _NEAR) & (sizes[1:] > _NEAR)]
            pieces, before = self._among(np.union1d(near, [0, length]), price), pieces
            if np.array_equal(pieces.edges, before.edges):
                break
        return pieces

    def _among(self, places: Array, price: float) -> Pieces:
        prices = price, SLOPE_SHARE * price if self.slopes else np.inf
        work = 4 * len(self.values) + 8 * len(places) * min(len(places), _MOST_STARTS)
        before, sloped = _partition(self._rows, places, self.persistence, self.shortest, prices, work=work)
        chosen = [len(places) - 1]
        while chosen[-1]:
            chosen.append(before[chosen[-1]])
        return Pieces(places[chosen[::-1]], sloped[chosen[-2::-1]])


@kernel
def _coarser(sums: Array, weights: Array) -> tuple[Array, Array, Array, Array]:
    """Blocks of twice the size; and the edges where two on one side differ most from two on the other."""
    count = len(sums) // 2
    sums, weights = sums[: 2 * count : 2] + sums[1::2], weights[: 2 * count : 2] + weights[1::2]
    tops, strengths, found, earlier, last = np.empty(count, np.int64), np.empty(count), 0, 0.0, 0.0
    for edge in range(2, count):
        strength = 0.0
        if edge < count - 1:
            left, right = weights[edge - 2] + weights[edge - 1], weights[edge] + weights[edge + 1]
            apart = (sums[edge] + sums[edge + 1]) * left - (sums[edge - 2] + sums[edge - 1]) * right
            strength = apart * apart / (left * right * (left + right))
        if last > _FAINTEST and last > earlier and last >= strength:
            tops[found], strengths[found], found = edge - 1, last, found + 1
        earlier, last = last, strength
    return sums, weights, tops[:found], strengths[:found]


@kernel
def _partition(
    rows: tuple[Array, Array, Array, Array],
    places: Array,
    phi: float,
    shortest: int,
    prices: tuple[float, float],
) -> tuple[Array, Array]:
    """For each place as the end: where the last piece of the best partition begins, and whether it slopes."""
    values, surprises, weights, jumps = rows
    count, (cut, slope), keep, first = len(places), prices, 1 - phi, 1 - phi * phi
    # Of the piece from each place to the end so far, with s rows since its start: w, ws, wss, wz and wsz.
    # They leave out its first row, which has no forecast.
    sums, gains = np.zeros((count, 5)), np.zeros(count)
    best, before, sloped = np.full(count, -np.inf), np.zeros(count, np.int64), np.zeros(count, np.bool_)
    best[0], live, alive = 0.0, np.zeros(count, np.int64), 0
    for end in range(1, count):
        low, w, ws, wss, wz, wsz = places[end - 1], 0.0, 0.0, 0.0, 0.0, 0.0
        for s in range(1, places[end] - low):
            weight, weighted = weights[low + s], weights[low + s] * surprises[low + s]
            w, ws, wss, wz, wsz = (
                w + weight,
                ws + weight * s,
                wss + weight * s * s,
                wz + weighted,
                wsz + weighted * s,
            )
        live[alive] = end - 1
        alive += 1
        for start in live[:alive]:
            at = places[start]
            back = float(low - at)
            all_w, all_wz = (w + weights[low], wz + weights[low] * surprises[low]) if back else (w, wz)
            sums[start, 0] += all_w
            sums[start, 1] += ws + back * all_w
            sums[start, 2] += wss + back * (2 * ws + back * all_w)
            sums[start, 3] += all_wz
            sums[start, 4] += wsz + back * all_wz
            gains[start] = np.inf
            if places[end] - at < shortest:
                continue
            value, opening = values[at], first * weights[at]
            aa, az = opening + keep * keep * sums[start, 0], opening * value + keep * sums[start, 3]
            ab = keep * (keep * sums[start, 1] + phi * sums[start, 0])
            bb = keep * (keep * sums[start, 2] + 2 * phi * sums[start, 1]) + phi * phi * sums[start, 0]
            bz = keep * sums[start, 4] + phi * sums[start, 3]
            by_slope = (bz - ab * az / aa) ** 2 / (bb - ab * ab / aa) - slope
            if places[end] - at < 2 * shortest:
                by_slope = 0.0
            gain = best[start] + az * az / aa + max(by_slope, 0.0) + jumps[at]
            gains[start] = gain = gain + weights[at] * surprises[at] ** 2 - opening * value * value
            if gain - cut > best[end]:
                best[end], before[end], sloped[end] = gain - cut, start, by_slope > 0
        # A start that trails by more than a cut is beaten, from here on, by a cut here.
        # Where none does, as in a long calm, the last gives way, so that the time stays linear.
        floor = best[end] - 2 * cut
        if alive >= _MOST_STARTS:
            floor = max(floor, gains[live[:alive]].min())
        ahead = 0
        for start in live[:alive]:
            if gains[start] > floor:
                live[ahead], ahead = start, ahead + 1
        alive = ahead
    return before, sloped
