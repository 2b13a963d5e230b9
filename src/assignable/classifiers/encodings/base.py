"""What an encoding is, and the standardised values that all of them start from."""

from typing import Protocol

import numpy as np

from assignable.arrays import Array
from assignable.process.linalg import power
from assignable.process.model import Process

# Fourth powers of this still fit a float32, so a wild reading cannot become an infinity downstream.
_LARGEST = 1e6


class Encoding(Protocol):
    """A frozen dataclass that turns windows (n, time, subgroup, variables) into float32 (n, ..., channels).

    Its `repr` is its identity: stored encodings are found by it.
    """

    def __call__(self, process: Process, windows: Array) -> Array: ...


def standard_parts(process: Process, windows: Array) -> Array:
    """Every measurement in standard deviations from its mean; NaN where missing."""
    return np.clip(process.standardise(windows), -_LARGEST, _LARGEST)


def precision_of_means(process: Process) -> Array:
    """The inverse covariance of one row's standardised subgroup means."""
    p = len(process.names)
    return power(process.stationary[:p, :p], -1.0)


def standard_means(process: Process, windows: Array) -> Array:
    """Subgroup means (n, time, variables) in standard deviations of a single measurement.

    A missing mean becomes its expectation given the rest of its row. Zero would look like a fault
    wherever variables are strongly correlated.
    """
    parts = standard_parts(process, windows)
    present = ~np.isnan(parts)
    if present.all():
        return parts.mean(axis=2)
    counts = present.sum(axis=2)
    means = np.nansum(parts, axis=2) / np.maximum(counts, 1)
    precision = precision_of_means(process)
    absent = counts == 0
    for gap in np.unique(absent[absent.any(axis=2)], axis=0):
        rows = (absent == gap).all(axis=2)
        filled = means[rows]
        filled[:, gap] = -np.linalg.solve(precision[np.ix_(gap, gap)], precision[gap] @ filled.T).T
        means[rows] = filled
    return means


def within_deviations(process: Process, windows: Array) -> tuple[Array, Array]:
    """Each part's distance from its subgroup's mean (0 if missing), and the degrees of freedom per mean."""
    deviations = standard_parts(process, windows) - standard_means(process, windows)[:, :, None]
    freedom = np.maximum((~np.isnan(deviations)).sum(axis=2) - 1, 0)
    return np.nan_to_num(deviations), freedom
