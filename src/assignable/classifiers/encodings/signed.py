"""Channels that keep what T² loses: the sign and the variable."""

from dataclasses import dataclass

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.encodings.base import precision_of_means, standard_means, within_deviations
from assignable.process.model import Process


@dataclass(frozen=True)
class Signed:
    """Shape (n, variables, time, channels). The channels of variable j:

    1. its standardised value xⱼ;
    2. its regression-adjusted value (Σ⁻¹x)ⱼ / √(Σ⁻¹)ⱼⱼ (Hawkins, 1991): what the others do not explain;
    3. for a process with serial dependence, the same adjustment of the one-step prediction errors;
    4. for subgroups, its standard deviation within the subgroup over the in-control one, less 1.
    """

    def __call__(self, process: Process, windows: Array) -> Array:
        means = standard_means(process, windows)
        channels = [means, _adjusted(means, precision_of_means(process))]
        if process.order:
            errors = means.copy()
            for lag, weights in enumerate(process.ar, start=1):
                errors[:, lag:] -= means[:, :-lag] @ weights.T
            # The first rows have no past to be predicted from.
            errors[:, : process.order] = 0
            channels.append(_adjusted(errors, process.whitener @ process.whitener))
        if process.subgroup > 1:
            deviations, freedom = within_deviations(process, windows)
            expected = np.maximum(freedom * np.diag(process.within), 1e-12)
            channels.append(np.where(freedom, np.sqrt((deviations**2).sum(axis=2) / expected) - 1, 0))
        return np.stack([channel.transpose(0, 2, 1) for channel in channels], axis=3, dtype=np.float32)


def _adjusted(values: Array, precision: Array) -> Array:
    return values @ precision / np.sqrt(np.diag(precision))
