"""Exponentially weighted moving averages, for the charts and the schemes that build on them."""

import numpy as np

from assignable.arrays import Array, State
from assignable.process.fading import fading_sums
from assignable.process.model import Process
from assignable.process.whitening import squared_lengths, whitened_means


def ewma(
    values: Array, variances: Array, weight: float, earlier_variance: float, state: State | None
) -> tuple[Array, Array, State]:
    """The moving average of values (runs, time, lines), its variance given theirs, and the next state.

    It starts as if after many values of `earlier_variance`.
    """
    if state is None:
        start = earlier_variance * weight / (2 - weight)
        state = {"average": np.zeros_like(values[:, 0]), "variance": np.full_like(variances[:, 0], start)}
    average = fading_sums(values, state["average"], 1 - weight, weight)
    variance = fading_sums(variances, state["variance"], (1 - weight) ** 2, weight**2)
    return average, variance, {"average": average[:, -1].copy(), "variance": variance[:, -1].copy()}


def mewma(
    process: Process, streams: Array, weight: float, steady: bool, state: State | None
) -> tuple[Array, Array, State]:
    """z' cov(z)⁻¹ z (runs, time, 1) for the average z of the deviations, subgroup sizes and next state."""
    white, sizes = whitened_means(process, streams)
    average, variance, state = ewma(white, np.where(sizes, 1.0, np.nan), weight, float(steady), state)
    return squared_lengths(average) / np.where(sizes, variance, np.nan), sizes, state
