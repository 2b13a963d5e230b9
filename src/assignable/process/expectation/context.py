"""What context columns, such as load or ambient temperature, explain of the others."""

from dataclasses import dataclass

import numpy as np

from assignable.arrays import Array
from assignable.constants import CONTEXT_GAIN, CONTEXT_ROWS
from assignable.errors import InputError
from assignable.process.fading import fading_sums
from assignable.process.folds import blocks
from assignable.process.screening import FARTHEST, robust_scale, wild_cells

# The memories, in rows, of the earlier context that a variable may still be answering to.
_LAG_SPANS = (1.0, 3.0, 10.0, 30.0)


@dataclass(frozen=True, eq=False)
class Context:
    """A regression on each context column, its square and its fading past.

    Attributes:
        centre, scale: (context,); of the context columns in the baseline.
        offset: (terms,); the terms' means there.
        weights: (terms, columns); in data units, and 0 for terms that did not help.
        inverse: (terms, terms); of the scatter of the terms in use, for the leverage.
    """

    centre: Array
    scale: Array
    offset: Array
    weights: Array
    inverse: Array

    def start(self) -> Array:
        return np.full((len(_LAG_SPANS), len(self.centre)), np.nan)

    def follow(self, context: Array, past: Array) -> tuple[Array, Array, Array]:
        """For rows (time, context): the part of each column that they explain; the leverage, which is the
        variance of that part's error against the noise; and the next `past`."""
        terms, past = _terms((context - self.centre) / self.scale, past)
        terms -= self.offset
        known, blank = np.nan_to_num(terms), np.isnan(terms)
        explained = np.where(blank @ (self.weights != 0), np.nan, known @ self.weights)
        return explained, np.einsum("tk,tk->t", known @ self.inverse, known), past


def _terms(context: Array, past: Array) -> tuple[Array, Array]:
    """Before its first value, a column is taken to have been steady."""
    if not len(context):
        return np.zeros((0, (2 + len(past)) * context.shape[1])), past
    context, seen = np.clip(context, -1e12, 1e12), np.isfinite(context)
    past = np.where(np.isnan(past), context[seen.argmax(axis=0), np.arange(context.shape[1])], past)
    lagged, later = [], []
    for span, last in zip(_LAG_SPANS, np.nan_to_num(past), strict=True):
        decay = max(1 - 1 / span, 1e-9)
        faded = np.vstack([last, fading_sums(context[None], last[None], decay, 1 - decay)[0]])
        lagged.append(faded[:-1] - context)
        later.append(faded[-1])
    return np.hstack([context, context**2, *lagged]), np.where(np.isnan(past), np.nan, later)


def fit_context(context: Array, means: Array, names: tuple[str, ...]) -> tuple[Context, Array]:
    """From the baseline's rows (time, context) and (time, columns); and the share of noise
    that fitting took."""
    count = context.shape[1]
    for name, column in zip(names, context.T, strict=True):
        if not np.fmax.reduce(column) > np.fmin.reduce(column):
            raise InputError(
                f"The context column {name!r} does not vary in the baseline, so it explains nothing."
            )
    context = _sane(context)
    centre, scale = np.nanmean(context, axis=0), np.maximum(np.nanstd(context, axis=0), 1e-300)
    terms = _terms((context - centre) / scale, np.full((len(_LAG_SPANS), count), np.nan))[0]
    offset = np.nanmean(terms, axis=0)
    terms, kinds = terms - offset, np.arange(terms.shape[1]) // count
    complete = np.isfinite(terms).all(axis=1)
    weights = np.zeros((terms.shape[1], means.shape[1]))
    for j, target in enumerate(_sane(means).T):
        rows = complete & np.isfinite(target)
        if rows.sum() > 2 * count + 4 and np.ptp(target[rows]) > 0:
            weights[:, j] = _regression(terms[rows], target[rows] - target[rows].mean(), kinds)
    used = np.ix_(*[weights.any(axis=1)] * 2)
    inverse = np.zeros((len(weights), len(weights)))
    inverse[used] = np.linalg.pinv((terms[complete].T @ terms[complete])[used], hermitian=True, rcond=1e-9)
    return Context(centre, scale, offset, weights, inverse), np.count_nonzero(weights, axis=0) / max(
        complete.sum(), 1
    )


def _sane(values: Array) -> Array:
    """Without error codes such as 99999, which would decide a regression by themselves."""
    return np.where(
        np.abs(values - np.nanmedian(values, axis=0)) > FARTHEST * robust_scale(values), np.nan, values
    )


def _regression(terms: Array, target: Array, kinds: Array) -> Array:
    """On the context itself, and on those further kinds of term that held-out blocks bear out."""
    terms = np.column_stack([terms, np.ones(len(terms))])

    def solve(chosen: Array, rows: Array) -> Array:
        design, weights = terms[rows][:, np.append(chosen, True)], np.zeros(terms.shape[1])
        weights[np.append(chosen, True)] = np.linalg.lstsq(
            design.T @ design, design.T @ target[rows], rcond=1e-9
        )[0]
        return weights

    def held_out(chosen: Array) -> float:
        loss = 0.0
        for block in blocks(len(terms), 1):
            rest = sound.copy()
            rest[block] = False
            loss += np.sum(sound[block] * (target[block] - terms[block] @ solve(chosen, rest)) ** 2)
        return loss

    sound = np.ones(len(terms), dtype=bool)
    fullest = kinds <= (kinds.max() if len(terms) > 4 * len(kinds) else 0)
    for _ in range(2):
        sound = ~wild_cells((target - terms @ solve(fullest, sound))[:, None])[:, 0]
    chosen = kinds == 0
    loss = held_out(chosen)
    for kind in range(1, kinds[fullest].max() + 1):
        if (better := held_out(chosen | (kinds == kind))) < (
            1 - max(CONTEXT_GAIN, CONTEXT_ROWS / len(terms))
        ) * loss:
            chosen, loss = chosen | (kinds == kind), better
    return solve(chosen, sound)[:-1]
