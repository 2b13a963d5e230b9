"""The course of one series through its history: its pieces of level and of spread, and its upsets."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from assignable.arrays import Array
from assignable.constants import BRIEF_ROWS, CUT_PRICE, SHORT_HISTORY, SHORTEST_STAGE
from assignable.likelihood.history.choice import Choice, Terms, choose_pieces
from assignable.likelihood.history.joints import bent
from assignable.likelihood.history.noise import Memory
from assignable.likelihood.history.partition import Pieces
from assignable.likelihood.history.robust import usual_deviation
from assignable.likelihood.history.spread import spread_pieces, with_far_stretches
from assignable.likelihood.history.upsets import Upset, excursions, find_upsets, wide_subgroups
from assignable.likelihood.segment.series import Series
from assignable.process.blanks import runs_of
from assignable.process.gauges import gauge_steps

_SAMPLE, _RANGE, _ROUNDS = 2000, 1e4, 3


@dataclass(frozen=True, eq=False)
class Course:
    """Places count the values of `series`, which has no blanks.

    Attributes:
        fitted: the level at each place.
        deviations: the standard deviation of the values in each piece of `spread`.
        weights: each value's own, as that of a larger subgroup.
        memory: that of the noise, in its standard deviations.
        price: the chi-square that a cut had to gain.
    """

    series: Series
    weights: Array
    level: Pieces
    fitted: Array
    spread: Pieces
    deviations: Array
    memory: Memory
    wanders: bool
    price: float
    upsets: tuple[Upset, ...] = ()

    @cached_property
    def usual(self) -> Array:
        """Whether each value is in no upset, other than one that chance may give."""
        usual = np.ones(len(self.fitted), dtype=bool)
        for upset in self.upsets:
            usual[upset.start : upset.stop] &= upset.odds <= 1
        return usual

    def spread_at(self, place: int) -> int:
        """The number of the piece."""
        return int(self.spread.edges.searchsorted(place, "right")) - 1

    def deviation_at(self, place: int) -> float:
        return float(self.deviations[self.spread_at(place)])

    @cached_property
    def within(self) -> Array:
        """The variance inside subgroups, in each piece of spread."""
        inside, starts = self.series.inside, self.spread.edges[:-1]
        if inside is None:
            return np.zeros(len(starts))
        inside = inside * self.usual[:, None]
        return np.add.reduceat(inside.prod(axis=1), starts) / np.maximum(
            np.add.reduceat(inside[:, 1], starts), 1
        )

    @cached_property
    def sigmas(self) -> Array:
        """The standard deviation of single measurements, in each piece of spread."""
        size = 1.0 if self.series.inside is None else np.median(self.series.inside[:, 1]) + 1
        return np.sqrt(self.deviations**2 + self.within * (1 - 1 / size))

    @cached_property
    def left(self) -> Array:
        """The noise, in its standard deviations."""
        return (self.series.values - self.fitted) * np.sqrt(self.weights) / self.by_place

    @property
    def by_place(self) -> Array:
        """The standard deviation."""
        return self.deviations.repeat(np.diff(self.spread.edges))


def find_course(series: Series, weights: Array, peers: int) -> Course:
    """Of values that are not all the same. `peers` series share the false alarms."""
    length = len(series.values)
    sample = series.values[:: length // _SAMPLE + 1]
    centre = float(np.median(sample))
    unit = float(np.quantile(np.abs(sample - centre), 0.9)) or float(np.abs(series.values - centre).max())
    # An error code such as 1e30 must not swamp the arithmetic, nor may noise that a gauge rounds away vanish.
    scaled = replace(series, values=np.clip((series.values - centre) / unit, -_RANGE, _RANGE))
    least = max(gauge_steps(sample[:, None])[0] / unit / 12**0.5, 1 / _RANGE)
    price = np.log(length) + CUT_PRICE + SHORT_HISTORY / length + 2 * np.log(peers)
    terms = Terms(price, min(SHORTEST_STAGE, max(length // 6, 2)), least)
    course, passing = _without_upsets(scaled, weights, terms, peers)
    upsets = find_upsets(course.left, course.memory, passing, terms.shortest - 1, peers)
    if series.inside is not None:
        upsets += wide_subgroups(series.inside, course.spread.edges, peers)
    course = replace(course, upsets=upsets)
    # Wild values were tamed for the search. A long tail belongs in the mean, and an upset does not.
    usual, level = np.where(course.usual, scaled.values, course.fitted), course.level
    if not course.wanders:
        level = bent(
            level, usual, weights / course.by_place**2, price / 2 * course.memory.rows, terms.shortest
        )
    usual = np.where(course.usual, series.values - centre, course.fitted * unit)
    fitted, deviations = level.fit(usual, weights) + centre, course.deviations * unit
    return replace(course, series=series, level=level, fitted=fitted, deviations=deviations)


def _without_upsets(
    series: Series, weights: Array, terms: Terms, peers: int
) -> tuple[Course, list[tuple[int, int]]]:
    """The course of the other values, and the runs after which it came back."""
    course, passing = _lasting(series, weights, terms), np.zeros(len(weights), dtype=bool)
    for _ in range(0 if course.wanders else _ROUNDS):
        more = passing.copy()
        for start, stop in (
            *_brief(course),
            *excursions(series.values - course.fitted, course.memory, peers),
        ):
            more[start:stop] = True
        if not passing.sum() < more.sum() <= len(more) / 2:
            break
        passing, kept = more, np.flatnonzero(~more)
        course = _among_all(_lasting(series[kept], weights[kept], terms), kept, series, weights)
    return course, runs_of(passing)


def _lasting(series: Series, weights: Array, terms: Terms) -> Course:
    def with_spread(level: Choice) -> Course:
        left = (series.values - level.fitted) * np.sqrt(weights)
        steady = level.wanders or len(left) < 2 * BRIEF_ROWS
        spread = (
            Pieces.whole(len(left)) if steady else spread_pieces(left, level.memory, series.inside, terms)
        )
        if spread.cost and (pieces := with_far_stretches(level.pieces, spread, left)) is not level.pieces:
            level = level._replace(pieces=pieces, fitted=pieces.fit(series.values, weights))
            left = (series.values - level.fitted) * np.sqrt(weights)
        parts = np.split(left, spread.edges[1:-1])
        deviations = np.array([max(usual_deviation(part), terms.least) for part in parts])
        memory = Memory(level.memory.reflection, level.memory.deviation / level.memory.sigma)
        return Course(
            series,
            weights,
            level.pieces,
            level.fitted,
            spread,
            deviations,
            memory,
            level.wanders,
            terms.price,
        )

    course = with_spread(choose_pieces(series.values, weights, terms))
    if course.spread.cost:
        # Taken for equally noisy, a noisy stretch would seem full of changes.
        relative = weights * (course.deviations.max() / course.by_place) ** 2
        course = with_spread(choose_pieces(series.values, relative, terms))
    return course


def _brief(course: Course) -> list[tuple[int, int]]:
    """Runs of short pieces after which the level is back. At the very end, that cannot be known yet."""
    edges, fitted = course.level.edges.tolist(), course.fitted
    most, found, first = min(BRIEF_ROWS, len(fitted) // 8), [], 0
    while first < len(edges) - 2:
        start, back = edges[first], first
        for last in range(first + 1, len(edges) - 1):
            if (stop := edges[last]) - start > most:
                break
            sides = fitted[start - 1 if start else stop], fitted[stop]
            away = np.abs(fitted[start:stop, None] - sides).min(axis=1).max()
            if abs(sides[1] - sides[0]) < away:
                back = last
                break
        if back > first:
            found.append((start, edges[back]))
        first = max(back, first + 1)
    return found


def _among_all(course: Course, kept: Array, series: Series, weights: Array) -> Course:
    """A course that was found without some values, with their places counted again."""
    places = np.concatenate([[0], kept[1:], [len(weights)]])
    level, spread = (each._replace(edges=places[each.edges]) for each in (course.level, course.spread))
    fitted = course.fitted[np.maximum(kept.searchsorted(np.arange(len(weights)), "right") - 1, 0)]
    return replace(course, series=series, weights=weights, level=level, fitted=fitted, spread=spread)
