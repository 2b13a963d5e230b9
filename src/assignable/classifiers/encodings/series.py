"""Encodings that give one or more numbers for each row."""

from dataclasses import dataclass

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.encodings.base import precision_of_means, standard_means, within_deviations
from assignable.process.model import Process


@dataclass(frozen=True)
class Values:
    """The standardised subgroup means. Shape (n, time, variables)."""

    def __call__(self, process: Process, windows: Array) -> Array:
        return standard_means(process, windows).astype(np.float32)


@dataclass(frozen=True)
class T2:
    """Hotelling's T² = (x - μ)' Σ⁻¹ (x - μ) of each row's mean. Shape (n, time, 1).

    >>> T2()(Process.given([0, 0], np.eye(2)), np.array([[[[3.0, 4.0]]]])).item()
    25.0
    """

    def __call__(self, process: Process, windows: Array) -> Array:
        means = standard_means(process, windows)
        t2 = ((means @ precision_of_means(process)) * means).sum(axis=2, keepdims=True)
        return t2.astype(np.float32)


@dataclass(frozen=True)
class CovarianceMeans:
    """The column means of each subgroup's sample covariance matrix. Shape (n, time, variables).

    These are the inputs of Shao and Lin (2019). A single measurement has no sample covariance, so its
    products about the in-control mean stand in.
    """

    def __call__(self, process: Process, windows: Array) -> Array:
        if windows.shape[2] == 1:
            means = standard_means(process, windows)
            return (means * means.mean(axis=2, keepdims=True)).astype(np.float32)
        deviations, freedom = within_deviations(process, windows)
        sums = (deviations * deviations.mean(axis=3, keepdims=True)).sum(axis=2)
        return (sums / np.maximum(freedom, 1)).astype(np.float32)
