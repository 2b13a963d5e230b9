"""The textbook estimate of a covariance, and the columns that would make it singular."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.process import subgroups

# Blocks of this many values stay in the processor's cache while they are centred.
_BLOCK = 2**15
# A column that others explain up to this share of its variance has nothing of its own but rounding error.
_EXPLAINED = 1e-10


@dataclass(frozen=True, eq=False)
class Moments:
    """`count` complete measurements give the mean; the covariance has `freedom` degrees of freedom."""

    mean: Array
    covariance: Array
    count: int
    freedom: int


def moments(values: Array) -> Moments:
    """From values (time, subgroup, variables): the sample covariance, or that pooled within subgroups."""
    p = values.shape[2]
    parts = values.reshape(-1, p)
    total = np.ones(len(parts)) @ parts
    if np.isnan(total).any():
        values, parts = subgroups.complete(values), parts[~np.isnan(parts).any(axis=1)]
        total = parts.sum(axis=0)
    if len(parts) < 2:
        raise InputError(f"The baseline needs at least 2 rows without a blank; it has {len(parts)}.")
    mean = total / len(parts)
    if values.shape[1] == 1:
        step, freedom = max(_BLOCK // p, 1024), len(parts) - 1
        blocks = (parts[start : start + step] - mean for start in range(0, len(parts), step))
        scatter = sum((block.T @ block for block in blocks), start=np.zeros((p, p)))
    else:
        centred = subgroups.deviations(values).reshape(-1, p)
        scatter, freedom = (
            centred.T @ centred,
            len(parts) - int(np.count_nonzero(subgroups.sizes(values[..., :1]))),
        )
    return Moments(mean, scatter / max(freedom, 1), len(parts), freedom)


def is_constant(mean: Array | float, sigma: Array | float) -> Array:
    """Whether a spread is no more than the rounding error of values of this size."""
    return np.asarray(sigma <= 1e-12 * np.abs(mean))


@dataclass(frozen=True, eq=False)
class Redundant:
    """A column with no variation of its own: in the baseline, values @ weights stays between low and high."""

    name: str
    sources: tuple[str, ...]
    weights: Array
    low: float
    high: float

    def departures(self, values: Array) -> Array:
        """Whether each row of values (time, subgroup, all variables) breaks the relation."""
        combined = _combine(values, self.weights)
        return np.logical_or.reduce((combined < self.low) | (combined > self.high), axis=1)

    @property
    def note(self) -> str:
        finding = "has no short-term variation"
        if self.sources:
            finding = f"{'copies' if len(self.sources) == 1 else 'follows from'} {', '.join(self.sources)}"
        elif self.high - self.low <= 1e-8 * abs(self.high):
            finding = "is constant"
        return f"{self.name} {finding} in the baseline, so it is set aside; a later departure is a signal."


def redundant_columns(values: Array, names: Sequence[str], found: Moments) -> tuple[Redundant, ...]:
    """Columns that are constant or a linear function of earlier ones, by a Cholesky that skips them."""
    sigma = np.sqrt(np.diag(found.covariance))
    constant = is_constant(found.mean, sigma)
    scale = np.where(constant, np.inf, sigma)
    correlation, p = found.covariance / np.outer(scale, scale), len(names)
    if np.linalg.eigvalsh(correlation)[0] > _EXPLAINED:
        return ()
    factor, kept, redundant = np.zeros((p, p)), [], []
    for j in range(p):
        remainder = correlation[:, j] - factor[:, :j] @ factor[j, :j]
        if remainder[j] > _EXPLAINED:
            factor[:, j] = remainder / np.sqrt(remainder[j])
            kept.append(j)
            continue
        slopes = np.linalg.solve(correlation[np.ix_(kept, kept)], correlation[kept, j])
        weights = np.eye(1, p, j)[0]
        weights[kept] = np.where(np.abs(slopes) > 1e-6, -slopes * sigma[j] / sigma[kept], 0.0)
        combined = _combine(values, weights)
        slack = 1e-9 * abs(found.mean[j]) + 1e-2 * sigma[j]
        sources = tuple(names[k] for k in kept if weights[k])
        redundant.append(
            Redundant(names[j], sources, weights, np.nanmin(combined) - slack, np.nanmax(combined) + slack)
        )
    return tuple(redundant)


def _combine(values: Array, weights: Array) -> Array:
    """values @ weights, where a blank in a column without weight does no harm."""
    return values[..., weights != 0] @ weights[weights != 0]
