"""Counts of defectives or defects, each judged against its sample size.

A count becomes a normal score: the mean of a standard normal variable over the count's own share of the
distribution. That is never more extreme than the normal variable, so limits hold however few the counts.
The distribution has the baseline's rate, and the variance n p (1 - p) (1 + (n - 1) rho) of Williams (1982),
in which rho is how much the rate itself varies from row to row.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.constants import COUNT_OUTLIER, DISPERSION_CAUTION

_ROWS_TO_FIT_ON = 20_000


class Counting(NamedTuple):
    """What a table says of its counts.

    Attributes:
        columns: for each, True for defectives, False for defects, and None to go by the values.
        size: the column or the number that they are out of.
    """

    columns: Mapping[str, bool | None]
    size: str | float | None = None


@dataclass(frozen=True, eq=False)
class Counts:
    """Each array has an entry for each of `columns`, which are places among the variables.

    Attributes:
        defectives: whether a count cannot pass its size.
        rho: the rate's own variance from row to row, over that of one unit.
        exposure: the units in the baseline, each row's counted for what it tells of the rate.
        size_name: the column of sizes; if empty, every row has `usual_size`.
    """

    columns: Array
    defectives: Array
    rate: Array
    rho: Array
    exposure: Array
    rows: Array
    usual_size: float
    size_name: str

    def sizes(self, values: Array) -> Array:
        """(time, 1), for values (time, subgroup, columns). NaN where nothing was inspected."""
        if not self.size_name:
            return np.full((len(values), 1), self.usual_size)
        return np.where(values[:, 0, -1:] > 0, values[:, 0, -1:], np.nan)

    def inflation(self, sizes: Array | float) -> Array:
        """The variance, over that of a binomial or Poisson count."""
        return 1 + np.maximum(sizes - 1.0 * self.defectives, 0) * self.rho

    def deviation(self, sizes: Array | float) -> Array:
        """The standard deviation of the rate in a row of that size."""
        return np.sqrt(self.rate * (1 - self.rate * self.defectives) * self.inflation(sizes) / sizes)

    def leverage(self, sizes: Array) -> Array:
        """(time,). An error in the baseline's rate weighs more in a sample that is larger than its were."""
        share = sizes / self.inflation(sizes) / self.exposure
        return np.fmax(share / (1 + share) - 1 / self.rows, 0).max(axis=1)

    def scores(self, counts: Array, sizes: Array, within: Array | None = None) -> Array:
        """Of counts (time, columns). `within` puts each at that place in its share, and not at the mean."""
        from scipy.special import ndtri

        # The rarer outcome is the one to count.
        flipped = self.defectives & (self.rate > 0.5)
        counts, rate = np.where(flipped, sizes - counts, counts), np.where(flipped, 1 - self.rate, self.rate)
        # Among a few units with a low rate, a count of defects may pass for one of defectives.
        bounded = self.defectives & ((rate >= 0.1) | (sizes > 5))
        doubt = np.maximum(sizes - bounded, 0) / self.exposure
        ratio = (1 - rate * bounded) * (self.inflation(sizes) + doubt)
        upper = counts > sizes * rate
        beyond, to = (
            count_tail(np.maximum(counts, 0) + step, sizes * rate, ratio, upper) for step in (upper, ~upper)
        )
        beyond, to = np.maximum(beyond, 1e-300), np.clip(to, 2e-300, 1 - 1e-16)
        if within is not None:
            score = ndtri(beyond + within * (to - beyond))
        else:
            far, near = ndtri(beyond), ndtri(to)
            mean = (
                (np.exp(-(far**2) / 2) - np.exp(-(near**2) / 2))
                / np.sqrt(2 * np.pi)
                / np.maximum(to - beyond, 1e-300)
            )
            score = np.where(near - far < 1e-3, near, np.clip(mean, far, near))
        return np.where(upper != flipped, -score, score)

    def of_columns(self, order: list[int]) -> Counts:
        return replace(self, columns=np.array([order.index(column) for column in self.columns]))


def count_tail(counts: Array, mean: Array, ratio: Array, upper: Array) -> Array:
    """P(X >= count) where `upper`, else P(X < count). X is binomial or negative binomial, as `ratio`, its
    variance over its mean, asks."""
    from scipy.special import betainc

    ratio = np.where(np.abs(ratio - 1) < 1e-6, 1 + 1e-6, ratio)
    chance = np.where(ratio > 1, 1 - 1 / ratio, 1 - ratio)
    other = np.where(ratio > 1, mean / np.abs(ratio - 1), mean / chance - counts + 1)
    a, b = np.maximum(counts, 1e-300), np.maximum(other, 1e-300)
    tail = betainc(np.where(upper, a, b), np.where(upper, b, a), np.where(upper, chance, 1 - chance))
    return np.where(counts == 0, 1.0 * upper, np.where(other < 1e-6 * (ratio < 1), 1.0 * ~upper, tail))


def fit_counts(values: Array, names: list[str], counting: Counting, usable: Array) -> Counts:
    """From the `usable` rows of a baseline (time, 1, names and then the size, if that is a column)."""
    columns = np.array([names.index(name) for name in counting.columns if name in names], dtype=int)
    named, zeros = isinstance(counting.size, str), np.zeros(len(columns))
    usual = np.median(values[values[:, 0, -1] > 0, 0, -1]) if named else counting.size or 1.0
    blank = Counts(columns, zeros > 0, zeros, zeros, zeros, zeros, float(usual), str(counting.size) * named)
    sizes, found = blank.sizes(values)[:, 0], []
    for column in columns:
        rows = np.flatnonzero(np.isfinite(values[:, 0, column] + sizes) & usable)[-_ROWS_TO_FIT_ON:]
        x, n, defectives = values[rows, 0, column], sizes[rows], counting.columns[names[column]]
        could_be = bool(np.all((x <= n) & (n % 1 == 0)))
        if defectives is None:
            # Defects in a few units may stay below their number by chance.
            defectives = np.median(n) >= 10 or np.median(n) == 1
        found.append(_fit_one(x, n, blank, defectives and could_be))
    names = ["defectives", "rate", "rho", "exposure", "rows"] if found else []
    joined: dict[str, Any] = {name: np.concatenate([getattr(one, name) for one in found]) for name in names}
    return replace(blank, **joined)


def _fit_one(x: Array, n: Array, blank: Counts, defectives: bool) -> Counts:
    """A row or two that are far out by the others' measure must not pass for extra variation."""
    one = _moments(x, n, blank, defectives)
    if (spare := min(len(x) // 12, 3)) == 0:
        return one
    rest = np.argsort(np.abs(x / n - one.rate) / one.deviation(n))[:-spare]
    scores = _moments(x[rest], n[rest], blank, defectives).scores(x[:, None], n[:, None])[:, 0]
    kept = np.abs(scores) < COUNT_OUTLIER + 30 / len(x)
    return one if kept.all() else _moments(x[kept], n[kept], blank, defectives)


def _moments(x: Array, n: Array, blank: Counts, defectives: bool) -> Counts:
    """The rho at which Pearson's chi-square is a little under its usual value: too low a one costs alarms."""

    def at(rho: float) -> Counts:
        one = replace(blank, defectives=np.array([defectives]), rho=np.array([rho]), rows=np.array([len(x)]))
        weights = 1 / one.inflation(n)
        # A baseline without any defect still leaves some rate likely.
        total, exposure = weights @ x, weights @ n
        rate = np.clip(total, 0.5, exposure - 0.5 if defectives else np.inf) / exposure
        return replace(one, rate=np.array([rate]), exposure=np.array([exposure]))

    def too_low(rho: float) -> bool:
        one, freedom = at(rho), len(x) - 1
        return bool(
            np.sum(((x / n - one.rate) / one.deviation(n)) ** 2)
            > freedom - DISPERSION_CAUTION * np.sqrt(2 * freedom)
        )

    if not too_low(0.0) or (defectives and n.max() <= 1):
        return at(0.0)
    low, high = -30.0, np.log(0.5) if defectives else 30.0
    for _ in range(16):
        low, high = (middle, high) if too_low(np.exp(middle := (low + high) / 2)) else (low, middle)
    return at(float(np.exp(high)))


def baseline_scores(counts: Counts, values: Array) -> Array:
    """Scores (time, columns) that spread equal counts evenly over their share, so that they are normal.

    The process is learned from these, which keeps it from taking the steps of small counts for its tails.
    """
    found, sizes, rng = values[:, 0, counts.columns], counts.sizes(values), np.random.default_rng(0)
    within = np.empty(found.shape)
    for place, column in zip(within.T, found.T, strict=True):
        order = np.lexsort((rng.random(len(column)), column))
        _, first, alike = np.unique(column[order], return_index=True, return_counts=True)
        place[order] = (np.arange(len(column)) - first.repeat(alike) + 0.5) / alike.repeat(alike)
    scores = counts.scores(found, sizes, within)
    # Counts cannot vary less than their distribution does, whatever a short baseline happens to show.
    return scores / np.clip(np.nanstd(scores, axis=0), 0.1, 1)
