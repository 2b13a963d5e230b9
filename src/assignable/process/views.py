"""The series that are watched, and how each usually behaves."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from assignable.arrays import Array
from assignable.constants import FEWEST_STRETCHES, MOST_LOST, MOST_MEAN_DOUBT, SPREAD_SPANS, WINDOWS
from assignable.process.autoregression import autocorrelations, predictors
from assignable.process.blanks import filled

WAVE_ANGLES = np.concatenate([np.linspace(0.22, 1.6, 11), np.linspace(1.8, np.pi, 5)])
"""In radians a row; closer together for slow cycles, which are the more common."""
COMMON = -1


def wanders(stretch: Array, rows: Array) -> Array:
    """Whether a series has shown no steady level. A short baseline alone does not make it so."""
    return stretch > np.maximum(rows / FEWEST_STRETCHES, 5)


def mean_doubt(stretch: Array, rows: Array) -> Array:
    """The variance of a baseline's mean."""
    return np.minimum(stretch / rows, MOST_MEAN_DOUBT)


@dataclass(frozen=True, eq=False)
class Views:
    """q series of unit variance: each variable's level; the relation of each that has one; and, for several
    steady variables, their common movement. The last axis of every array is these series.

    Attributes:
        variable: whose each series is, or COMMON.
        weights: (p, q); from standardised subgroup means to the series.
        scale: each series' standard deviation, in its variable's sigma.
        precision: (p, p); of the levels, for filling blanks.
        reflection: each series' autoregression. Its standardised forecast error is the series' surprise.
        rows: behind each series' estimates; infinite for a given process.
        stretch: the rows that tell as much about a series' level as one independent row would.
        clip, centre: where a series is clipped for averaging, and its mean then.
        variance, freedom: (windows, q); of its moving means about the baseline's mean, and as Student's t.
        surprise_clip: where surprises are clipped, for their spread and their waves.
        square, square_freedom: the mean of their squares; their averages (spans, q) as chi-squares.
        wave_power: (angles, q); of the surprises, against white noise.
        tail, tail_scale: (up and down, q); the surprises as Student's t.
        surprises: (rows, q); the baseline's, to simulate from.
    """

    variable: Array
    weights: Array
    scale: Array
    precision: Array
    reflection: Array
    rows: Array
    stretch: Array
    clip: Array
    centre: Array
    variance: Array
    freedom: Array
    surprise_clip: Array
    square: Array
    square_freedom: Array
    wave_power: Array
    tail: Array
    tail_scale: Array
    surprises: Array

    def __post_init__(self) -> None:
        """Compiled loops do not check their bounds, and these arrays may come from a file."""
        p, q = self.weights.shape
        tables = {
            "weights": p,
            "reflection": len(self.reflection),
            "variance": len(WINDOWS),
            "freedom": len(WINDOWS),
            "square_freedom": len(SPREAD_SPANS),
            "wave_power": len(WAVE_ANGLES),
            "tail": 2,
            "tail_scale": 2,
            "surprises": len(self.surprises),
        }
        shapes = {name: (rows, q) for name, rows in tables.items()} | {"precision": (p, p)}
        fits = all(getattr(self, f.name).shape == shapes.get(f.name, (q,)) for f in fields(self))
        if not (
            fits
            and (self.variable[:p] == np.arange(p)).all()
            and COMMON <= self.variable.min() <= self.variable.max() < p
        ):
            raise ValueError("The views' arrays do not agree.")

    def __len__(self) -> int:
        return len(self.variable)

    def __reduce__(self) -> tuple[type[Views], tuple[object, ...]]:
        return Views, tuple(getattr(self, f.name) for f in fields(self))

    @cached_property
    def relation(self) -> Array:
        """For each variable, the series of its relation; that of its level if it has none."""
        p = len(self.weights)
        found, later = np.arange(p), np.arange(p, len(self))
        related = later[self.variable[p:] != COMMON]
        found[self.variable[related]] = related
        return found

    @cached_property
    def wanders(self) -> Array:
        return wanders(self.stretch, self.rows)

    @cached_property
    def correlations(self) -> Array:
        """(lags, q); the autocorrelations of each series' autoregression."""
        return autocorrelations(self.reflection, 256)

    @cached_property
    def excess(self) -> Array:
        """The surprises' variance: above 1 where a series was given more persistence than it showed."""
        return np.where(self.reflection.any(axis=0), np.maximum(self.square, 1), 1.0)

    @cached_property
    def spread_rows(self) -> Array:
        """As how many rows of a normal distribution the baseline tells the surprises' variance."""
        return np.minimum(self.rows, 1e6) / (1 + 6 / self.tail.min(axis=0))

    @cached_property
    def mean_doubt(self) -> Array:
        return mean_doubt(self.stretch, self.rows)

    @cached_property
    def forecasts(self) -> tuple[Array, Array]:
        """`predictors` of the series. With no earlier row to go by, a value is as doubtful as its level."""
        weights, deviation = predictors(self.reflection)
        deviation[0] = np.where(self.reflection.any(axis=0), np.sqrt(1 + 6 / self.freedom[0]), 1.0)
        return weights, deviation

    @cached_property
    def partial(self) -> Array:
        """(p, p); how far a fault in one variable moves another's relation, for each unit of its own."""
        root = np.sqrt(self.precision.diagonal())
        return np.abs(self.precision / np.outer(root, root) - np.eye(len(root)))

    def levels(self, means: Array) -> Array:
        """The series (runs, q, time) of standardised subgroup means (runs, time, p)."""
        runs, length, p = means.shape
        if not np.isnan(means.sum()):
            return self.weights.T @ means.swapaxes(1, 2)
        flat, unit = means.reshape(-1, p), self.scale[:p]
        blank = np.isnan(flat)
        series = filled(flat / unit, self.precision) * unit @ self.weights
        series[self.spoiled(blank)] = np.nan
        return np.ascontiguousarray(series.reshape(runs, length, -1).swapaxes(1, 2))

    def spoiled(self, blank: Array) -> Array:
        """Which series cannot be judged (rows, q), given which variables are blank (rows, p)."""
        p = blank.shape[1]
        lost = np.zeros((len(blank), len(self)))
        lost[:, self.relation] = blank @ self.partial**2
        spoiled = lost > MOST_LOST * predictors(self.reflection)[1][-1] ** 2
        spoiled[:, self.relation] |= blank
        spoiled[:, :p] = blank
        spoiled[:, self.variable == COMMON] = blank.mean(axis=1, keepdims=True) > MOST_LOST
        return spoiled
