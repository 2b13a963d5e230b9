"""Estimates that a few wild values cannot sway."""

import numpy as np

from assignable.arrays import Array
from assignable.compiled import kernel

EDGE, _SAMPLE = 3.0, 4096


def deviation_by_differences(values: Array, factors: Array, lag: int = 1) -> float:
    """Steps hardly show in it. Each difference is multiplied by its row's factor."""
    stride = len(values) // _SAMPLE | 1
    return usual_deviation((values[lag::stride] - values[:-lag:stride]) * factors[lag::stride]) / 2**0.5


def usual_deviation(errors: Array) -> float:
    """About 0, with no value counted as more than three of it."""
    squares = np.square(errors[:: len(errors) // _SAMPLE | 1])
    variance = float(squares.sum()) / len(squares)
    # From a value that a tenth of them may pass, however far.
    variance = min(variance, float(np.partition(squares, high := 9 * len(squares) // 10)[high])) or variance
    for _ in range(4):
        variance = float(np.minimum(squares, EDGE**2 * variance).sum()) / len(squares)
    return variance**0.5


def loss(errors: Array) -> Array:
    """Minus twice the log density: normal within three standard deviations, and a power law beyond."""
    squares = errors * errors
    far = np.flatnonzero(squares > EDGE**2)
    squares[far] = EDGE**2 * (1 + np.log(squares[far] / EDGE**2))
    return squares


def clipped(values: Array, deviation: float, factors: Array, reach: int) -> Array:
    """Each value within three deviations, over its factor, of the median of those within `reach`.

    A run of up to `reach` wild values is tamed, and a step stays as it is.
    """
    return _clipped(values, EDGE * deviation, factors, reach, work=2 * reach * len(values))


@kernel
def _clipped(values: Array, edge: float, factors: Array, reach: int) -> Array:
    tame, width = values.copy(), min(2 * reach + 1, len(values))
    for t in range(len(values)):
        start, bound, apart = max(min(t - reach, len(values) - width), 0), edge / factors[t], 0
        window = values[start : start + width]
        for other in window:
            apart += abs(other - values[t]) > bound
        if 2 * apart > width:
            median = np.sort(window)[width // 2]
            tame[t] = min(max(values[t], median - bound), median + bound)
    return tame
