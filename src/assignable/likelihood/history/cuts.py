"""The cuts of a course: what changes at each, how surely, and how well its place is known."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from assignable.constants import DOUBTFUL
from assignable.likelihood.history.course import Course
from assignable.likelihood.history.joints import joint
from assignable.likelihood.history.partition import Pieces

_WRONG_PLACE = 12.0
"""The chi-square that is lost by moving a cut as far as its doubt."""


class Cut(NamedTuple):
    """A stop is 0 unless a new piece of that kind begins here.

    Attributes:
        odds: that it is real.
        jump: that of the level, if it has more than a bend.
        spread_start: where the piece of spread before it began.
    """

    place: int
    doubt: float
    odds: float
    level_stop: int = 0
    jump: float = 0.0
    spread_start: int = 0
    spread_stop: int = 0


def find_cuts(course: Course, spreads: bool) -> list[Cut]:
    """A slope from the very first value is a cut at 0. A level and a spread that change together are one."""
    cuts = list(_of_level(course))
    places = np.array([cut.place for cut in cuts] or [0])
    for cut in _of_spread(course) if spreads else ():
        near = int(np.abs(places - cut.place).argmin())
        other = cuts[near] if places[near] else None
        if (
            other
            and not other.spread_stop
            and cut.spread_start + 1 < other.place < cut.spread_stop - 1
            and abs(other.place - cut.place) <= max(cut.doubt, other.doubt)
        ):
            odds = max(cut.odds, other.odds)
            cuts[near] = other._replace(odds=odds, spread_start=cut.spread_start, spread_stop=cut.spread_stop)
        else:
            cuts.append(cut)
    return cuts


def _odds(chi_square: float, course: Course) -> float:
    return DOUBTFUL * math.exp(min((chi_square - course.price) / 2, 50))


def _of_level(course: Course) -> Iterator[Cut]:
    edges, sloped = course.level.edges.tolist(), course.level.sloped
    for number, (at, stop) in enumerate(pairwise(edges)):
        if not (number or sloped[0]):
            continue
        start, deviation = edges[max(number - 1, 0)], course.deviation_at(at)
        fitted, weights = course.fitted[start:stop], course.weights[start:stop]
        uncut = Pieces(
            np.array([0, stop - start]), np.array([bool(number) and sloped[number - 1] & sloped[number]])
        )
        gained = course.memory.surprises((fitted - uncut.fit(fitted, weights)) / deviation)
        odds = _odds(float(gained @ gained), course)
        if not number:
            yield Cut(0, 0.0, odds, stop)
            continue
        jump, bend, jumps = joint(course.level, course.fitted, number, deviation**2 * course.memory.rows)
        apart = (jump + bend * np.arange(max(min(at - start, stop - at) // 2, 1))) / deviation
        doubt = 2 + np.cumsum(apart**2).searchsorted(_WRONG_PLACE * max(course.memory.rows, 1))
        yield Cut(at, float(doubt), odds, stop, jump if jumps else 0.0)


def _of_spread(course: Course) -> Iterator[Cut]:
    edges, sizes = course.spread.edges.tolist(), np.diff(course.spread.edges)
    for number in range(1, len(sizes)):
        before, after = sizes[number - 1 : number + 1]
        a_row = max(2 * math.log(course.sigmas[number] / course.sigmas[number - 1]) ** 2, 1e-9)
        doubt = 2 + min(2 * _WRONG_PLACE / a_row, before / 2, after / 2)
        odds = _odds(a_row * before * after / (before + after), course)
        yield Cut(edges[number], doubt, odds, spread_start=edges[number - 1], spread_stop=edges[number + 1])
