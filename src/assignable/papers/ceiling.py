"""The Bayes-optimal classifier for families of windows. No method beats it, save by sampling luck."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from scipy.special import hyp0f1, logsumexp

from assignable.arrays import Array
from assignable.classifiers.accuracy import Accuracy, score_predictions
from assignable.faults.patterns import NORMAL, PATTERNS, departure
from assignable.simulation.dataset import Dataset, Family

# (departures (hypotheses, rows), whether each row departs only half the time) -> (windows, hypotheses)
LogLikelihood = Callable[[Array, bool], Array]


def bayes_accuracy(test: Dataset, families: Sequence[Family], log_likelihood: LogLikelihood) -> Accuracy:
    """Name each window by the family whose hypotheses, all equally likely, explain it best on average."""
    evidence = []
    for family in families:
        curves = departures(family, test.windows.shape[1])
        switched = family.pattern != NORMAL and PATTERNS[family.pattern].kind == "switch"
        evidence.append(logsumexp(log_likelihood(curves, switched), axis=1) - np.log(len(curves)))
    labels = np.array([family.label or family.pattern for family in families])
    return score_predictions(test.labels, labels[np.argmax(evidence, axis=0)])


def departures(family: Family, rows: int) -> Array:
    """Every curve that the family can add to its source. Shape (hypotheses, rows)."""
    if family.pattern == NORMAL:
        return np.zeros((1, rows))
    choices = (family.sizes, family.signs, family.onsets, family.periods, family.phases)
    return np.array(
        [
            size * sign * departure(family.pattern, np.arange(1, rows + 1) - onset + 1, period, phase)
            for size, sign, onset, period, phase in product(*map(np.asarray, choices))
        ]
    )


def independent_rows(log_ratio: Callable[[Array], Array]) -> LogLikelihood:
    """From `log_ratio`: one curve (rows,) -> each row's log likelihood ratio to normal (windows, rows)."""

    def log_likelihood(curves: Array, switched: bool) -> Array:
        totals = [
            (np.logaddexp(ratio, 0) - np.log(2) if switched else ratio).sum(axis=1)
            for ratio in map(log_ratio, curves)
        ]
        return np.stack(totals, axis=1)

    return log_likelihood


def from_signed(values: Array, precision: Array, source: Array) -> LogLikelihood:
    """For independent rows `values` (windows, rows, variables) whose mean moves along a known `source`."""
    along, strength = values @ precision @ source, source @ precision @ source
    return independent_rows(lambda curve: curve * along - strength * curve**2 / 2)


def from_t2(values: Array, precision: Array, source: Array) -> LogLikelihood:
    """As `from_signed`, for an observer who sees only T².

    It is χ² with noncentrality λ, whose density over the central one is exp(-λ/2) ₀F₁(; p/2; λT²/4).
    """
    distance = np.sqrt(((values @ precision) * values).sum(axis=2))
    reach = np.sqrt(source @ precision @ source)
    # Interpolating in √(λT²) is far quicker than the function itself.
    grid = np.linspace(0, 25, 2001) ** 2
    table = np.log(hyp0f1(len(source) / 2, grid**2 / 4))
    return independent_rows(
        lambda curve: np.interp(reach * np.abs(curve) * distance, grid, table) - (reach * curve) ** 2 / 2
    )


def from_autoregression(series: Array, phis: Array) -> LogLikelihood:
    """For stationary AR(1) noise with unit innovations, whose coefficient is any one of `phis`."""

    def whiten(values: Array, phi: float) -> Array:
        return np.hstack([values[:, :1] * np.sqrt(1 - phi**2), values[:, 1:] - phi * values[:, :-1]])

    def log_likelihood(curves: Array, switched: bool) -> Array:
        total = np.full((len(series), len(curves)), -np.inf)
        for phi in phis:
            x, mean = whiten(series, phi), whiten(curves, phi)
            distance = (x**2).sum(axis=1)[:, None] - 2 * x @ mean.T + (mean**2).sum(axis=1)
            total = np.logaddexp(total, (np.log(1 - phi**2) - distance) / 2)
        return total

    return log_likelihood
