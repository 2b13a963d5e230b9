"""How far a channel may stray and still be in control."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from assignable.arrays import Array
from assignable.process.linalg import spectral_radius
from assignable.process.model import Process

# For a restless channel: the offset, and the variance ratio, of innovations that still count as usual.
RESTLESS_LEVEL = 1.4
RESTLESS_VARIANCE = 6.0


@dataclass(frozen=True, eq=False)
class Tolerance:
    """Per channel, in units of its innovations. `excess_variance` is 1 for a well-behaved channel.

    `doubt` is how much more its level may vary than estimated, because its persistence is uncertain.
    """

    level: Array
    variance: Array
    excess_variance: Array
    doubt: Array


def sampling_tolerance(process: Process) -> Tolerance:
    """What the error in a baseline's mean and variance could pass off as a lasting fault."""
    ones = np.ones(process.directions.shape[1])
    if not process.rows:
        return Tolerance(0 * ones, ones, ones, ones)
    errors = 2.7 + 0.5 * np.log(len(process.names))
    # A variable with many blanks is known less well than the rest.
    share = ones.copy()
    share[: len(process.names)] = process.filled
    level = errors / np.sqrt(process.rows * share)
    return Tolerance(
        level * ones,
        (1 + 1.3 * errors * np.sqrt(2 / (process.freedom * share)) + level**2 / 2) * ones,
        ones,
        ones,
    )


def plant_tolerance(process: Process, level_power: Array) -> Tolerance:
    """The sampling tolerance, widened where the baseline shows movement slower than it can measure.

    A channel is restless if its variable has a long memory, or if its residuals still have slow power
    (`level_power` well above 1). All are, if one variable in eight wanders: what moves that one moves the
    others too. A gauge too coarse to show the noise is trusted to a third of its step.
    """
    base, p = sampling_tolerance(process), len(process.names)
    if not process.rows:
        return base
    own = np.einsum("kjj->jk", process.ar)
    memory = np.array([spectral_radius(lags[:, None, None]) for lags in own])
    # A single lag is the textbook case, which the model describes well.
    slow = np.clip((memory - 0.775) / 0.05, 0, 1) * ((np.abs(own[:, 1:]).sum(axis=1) > 0.1) | (memory > 0.97))
    restless = np.maximum(np.maximum(slow, process.restlessness), np.clip(level_power[:p] - 1.5, 0, 1))
    step = process.steps * (process.steps > 2) * (1 - own.sum(axis=1)) / np.sqrt(np.diag(process.innovation))
    level = np.maximum(RESTLESS_LEVEL * restless, np.minimum(step / 3, RESTLESS_LEVEL))
    variance = 1 + (RESTLESS_VARIANCE - 1) * np.maximum(restless, step > 0)
    persistence = np.clip(own.sum(axis=1), 0, 0.9)
    error = np.sqrt((1 + persistence) / (1 - persistence) / process.rows) * (persistence > 0.2)
    doubt = 1 + 2.6 * error**2.5 * (1 - restless)
    if p > 1:
        level, variance, doubt = (np.append(each, each.max()) for each in (level, variance, doubt))
    return Tolerance(
        np.hypot(level, base.level * doubt),
        np.maximum(variance, base.variance * doubt),
        np.maximum(variance / 1.85, 1),
        doubt,
    )
