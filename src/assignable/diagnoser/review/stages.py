"""Stretches of rows in which a process stayed the same, each with limits of its own."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.diagnoser.review.variables import Variable
from assignable.likelihood.history.partition import Pieces


@dataclass(frozen=True)
class Level:
    """One variable in one stage, without its upsets. A figure is None where there are too few values.

    Attributes:
        mean, sigma: of single measurements, about the trend if there is one. A count's are of its rate.
        lower, upper: three standard deviations of a row (a subgroup's mean) from the mean.
        slope: the trend's rise in each row, or 0.
        defectives: whether these figures are shares of the units.
    """

    name: str
    mean: float | None
    sigma: float | None
    lower: float | None
    upper: float | None
    slope: float
    defectives: bool = False


@dataclass(frozen=True)
class Stage:
    """`rows` counts its own, which with groups lie among others. `name` is the user's own for it."""

    first_row: int
    last_row: int
    rows: int
    first_time: str | None
    last_time: str | None
    group: str | None
    name: str | None
    variables: tuple[Level, ...]

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "variables": [
                {key: value for key, value in vars(each).items() if key != "defectives"}
                for each in self.variables
            ]
        }


@dataclass(frozen=True, eq=False)
class Limits:
    """Of one variable, in stages that begin at `edges`."""

    variable: Variable
    edges: Array

    @cached_property
    def points(self) -> Array:
        """What is plotted for each row: a measurement, a subgroup's mean or a rate."""
        counted = self.variable.counted
        return counted.found / counted.sizes if counted else self.variable.means

    @cached_property
    def _sizes(self) -> Array:
        """How many units or measurements each row has."""
        counted = self.variable.counted
        return counted.sizes if counted else np.isfinite(self.variable.values).sum(axis=1, dtype=float)

    @cached_property
    def _usual(self) -> Array:
        return np.isfinite(self.points) & ~self.variable.odd

    @cached_property
    def _pieces(self) -> Pieces:
        sloped, course = np.zeros(len(self.edges) - 1, dtype=bool), self.variable.course
        if course:
            middles = course.series.rows.searchsorted((self.edges[1:] + self.edges[:-1]) // 2)
            sloped = course.level.sloped[course.level.edges[1:-1].searchsorted(middles, "right")]
        return Pieces(self.edges, sloped & (self._sums(1.0) > 2))

    def _sums(self, values: Array | float) -> Array:
        return np.add.reduceat(np.where(self._usual, values, 0.0), self.edges[:-1])

    def _by_row(self, values: Array) -> Array:
        return values.repeat(np.diff(self.edges))

    @cached_property
    def centre(self) -> Array:
        """For each row."""
        points, weights = (np.where(self._usual, each, 0.0) for each in (self.points, self._sizes))
        if (course := self.variable.course) is None or self.variable.counted or not self._pieces.sloped.any():
            return self._pieces.fit(points, weights)
        # A stage may be a short part of a long trend, whose slope is known far better than its own.
        trend = self._pieces.fit(
            np.interp(np.arange(len(points)), course.series.rows, course.fitted), weights
        )
        return trend + Pieces(self.edges, np.zeros_like(self._pieces.sloped)).fit(points - trend, weights)

    def _variance(self, squares: Array, count: Array | float) -> Array:
        freedom = self._sums(count) - 1 - self._pieces.sloped
        return self._sums(squares) / np.where(freedom > 0, freedom, np.nan)

    @cached_property
    def _unit_variance(self) -> Array:
        """For each stage: the variance of a row, times its size."""
        variance = self._variance((self.points - self.centre) ** 2 * self._sizes, 1.0)
        if (counted := self.variable.counted) is None:
            return variance
        # Counts cannot vary less than their distribution does.
        rates = self._sums(counted.found) / self._usual_sizes
        return np.fmax(variance, rates * (1 - rates * self.variable.defectives))

    @cached_property
    def _usual_sizes(self) -> Array:
        return np.where((total := self._sums(self._sizes)) > 0, total, np.nan)

    def _bounded(self, values: Array) -> Array:
        return (
            np.clip(values, 0, 1 if self.variable.defectives else np.inf) if self.variable.counted else values
        )

    @property
    def bounds(self) -> tuple[Array, Array]:
        """The lower and the upper limit of each row."""
        reach = 3 * np.sqrt(
            self._by_row(self._unit_variance) / np.where(self._sizes > 0, self._sizes, np.nan)
        )
        return self._bounded(self.centre - reach), self._bounded(self.centre + reach)

    @property
    def levels(self) -> list[Level]:
        variable, centre = self.variable, self.centre
        means = self._sums(self.points * self._sizes) / self._usual_sizes
        sigmas = of_a_row = np.sqrt(self._unit_variance * self._sums(1.0) / self._usual_sizes)
        if variable.values.shape[1] > 1:
            squares = np.nansum((variable.values - centre[:, None]) ** 2, axis=1)
            sigmas = np.sqrt(self._variance(squares, self._sizes))
        slopes = (centre[self.edges[1:] - 1] - centre[self.edges[:-1]]) / np.maximum(
            np.diff(self.edges) - 1, 1
        )
        figures = means, sigmas, self._bounded(means - 3 * of_a_row), self._bounded(means + 3 * of_a_row)
        columns = [[None if each != each else each for each in figure.tolist()] for figure in figures]
        return [
            Level(variable.name, mean, sigma, lower, upper, slope, variable.defectives)
            for mean, sigma, lower, upper, slope in zip(*columns, np.nan_to_num(slopes).tolist(), strict=True)
        ]
