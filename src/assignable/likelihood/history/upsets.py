"""Outliers and brief upsets, in what is left of a series without its lasting changes."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.constants import BRIEF_ROWS, FALSE_VERDICTS, MAJOR, WILD, WILD_GAP
from assignable.likelihood.history.noise import Memory
from assignable.likelihood.history.robust import usual_deviation
from assignable.process.blanks import runs_of
from assignable.process.tails import fit_tails


class Upset(NamedTuple):
    """`odds` above 1 say that the series' own tails are unlikely to give it in a history this long.

    One that is `inside` is a subgroup whose own values are spread too widely.
    """

    start: int
    stop: int
    odds: float
    inside: bool = False


def find_upsets(
    left: Array, memory: Memory, known: list[tuple[int, int]], longest: int, peers: int
) -> tuple[Upset, ...]:
    """The `known` ones, and runs of up to `longest` values that normal noise would not give."""
    errors, needed = memory.surprises(left), _needed(len(left), peers)
    runs, taken = list(known), np.zeros(len(left), dtype=bool)
    for start, stop in known:
        taken[start:stop] = True
    for start, stop in _scan(np.where(taken, 0, left), memory, longest, needed):
        if not taken[max(start - 1, 0) : stop + 1].any():
            runs.append((start, stop))
            taken[start:stop] = True
    if not runs:
        return ()
    # A heavy tail gives no runs, and no values clear of all others. Those must not excuse themselves.
    apart = _clear_of_the_rest(left)
    given = set(known)
    for start, stop in runs:
        apart[start:stop] |= (start, stop) in given or np.sum(np.abs(left[start:stop]) > 3) > 1
    freedom, scale = fit_tails(memory.surprises(np.where(apart, 0, left))[:, None])
    tails, found = (freedom[:, 0], scale[:, 0]), []
    for start, stop in sorted(runs):
        effect = np.convolve(left[start:stop], memory.filter)[: len(left) - start] / memory.deviation
        near = errors[start : start + len(effect)]
        # Each value of a run beyond the first is one more size that was fitted.
        gain = _rarity(near, tails) - _rarity(near - effect, tails) - (stop - start - 1)
        odds = np.exp(min((gain - needed) / 2, 50)) if stop - start <= BRIEF_ROWS else np.inf
        found.append(Upset(start, stop, float(odds)))
    return tuple(found)


def wide_subgroups(inside: Array, edges: Array, peers: int) -> tuple[Upset, ...]:
    """By Wilson and Hilferty's cube roots of the variances, against the median of their piece of spread."""
    scores, (squares, freedom) = np.zeros(len(inside)), inside.T
    for start, stop in pairwise(edges):
        rows = start + np.flatnonzero(freedom[start:stop])
        doubt, roots = 2 / (9 * freedom[rows]), np.cbrt(squares[rows])
        if len(rows) and (usual := np.median(roots / (1 - doubt))):
            scores[rows] = (roots / usual - 1 + doubt) / np.sqrt(doubt)
    scores /= max(usual_deviation(scores), 1)
    found = find_upsets(np.clip(scores, -3, 1e4), Memory(np.zeros((0, 1)), 1.0), [], 1, peers)
    return tuple(each._replace(inside=True) for each in found)


def excursions(left: Array, memory: Memory, peers: int) -> list[tuple[int, int]]:
    """Long runs that go further out than noise does. However smoothly they get there, a plot shows them."""
    if memory.rows < MAJOR**2:
        return []
    sizes, far = np.abs(left) / (usual_deviation(left) or np.inf), np.sqrt(_needed(len(left), peers))
    return [
        (start, stop)
        for start, stop in runs_of(sizes > MAJOR, BRIEF_ROWS + 1)
        if sizes[start:stop].max() > far
    ]


def _needed(length: int, peers: int) -> float:
    """The chi-square that one value in that many reaches in FALSE_VERDICTS of all histories."""
    rough = 2 * np.log(length * peers / FALSE_VERDICTS)
    return float(rough - np.log(rough))


def _clear_of_the_rest(left: Array) -> Array:
    """The values above a gap. Even in a tail as heavy as t(4), the k-th largest is seldom exp(1 / k) times
    the next."""
    sizes = np.abs(left)
    ranked = -np.sort(-sizes[sizes > WILD])[: len(left) // 8 + 1]
    ranked = np.append(ranked, sizes[sizes < ranked.min(initial=np.inf)].max(initial=0))
    rank = np.arange(1, len(ranked))
    gaps = ranked[:-1] > ranked[1:] * np.minimum(np.exp((1 + np.log(rank) / 2) / rank), WILD_GAP)
    return sizes >= ranked[:-1][gaps].min(initial=np.inf)


def _scan(left: Array, memory: Memory, longest: int, needed: float) -> list[tuple[int, int]]:
    """Runs whose mean, by generalised least squares, has more than that chi-square; the clearest first."""
    response = memory.filter / memory.deviation
    pulls = np.convolve(memory.surprises(left), response[::-1])[len(response) - 1 :]
    sums, found = pulls, []
    for length in range(1, min(longest, len(left)) + 1):
        sums = sums if length == 1 else sums[:-1] + pulls[length - 1 :]
        energy = np.sum(np.convolve(np.ones(length), response) ** 2)
        for start in np.flatnonzero(np.abs(sums) > np.sqrt(needed * energy)).tolist():
            # The neighbours of an outlier are pulled the other way, and are not out themselves.
            if (left[start : start + length] * np.sign(sums[start])).min() > 1.5:
                found.append((-(sums[start] ** 2) / energy, start, start + length))
    return [(start, stop) for _, start, stop in sorted(found)]


def _rarity(errors: Array, tails: tuple[Array, Array]) -> float:
    """About minus twice the log of the chance of values so far out."""
    freedom, scale = (each[(errors < 0).astype(int)] for each in tails)
    return float(np.sum(freedom * np.log1p((errors / scale) ** 2 / freedom)))
