"""Statistics of subgroups. Input has shape (..., subgroup, variables); NaN is missing, in and out."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from assignable.arrays import Array
from assignable.process.innovations import subgroup_means


def sizes(values: Array) -> Array:
    return np.add.reduce(values == values, axis=-2)


def means(values: Array) -> Array:
    return subgroup_means(values)[0]


def ranges(values: Array) -> Array:
    spread = np.fmax.reduce(values, axis=-2) - np.fmin.reduce(values, axis=-2)
    return np.where(sizes(values) > 1, spread, np.nan)


def deviations(values: Array) -> Array:
    """Each measurement less its subgroup's mean; 0 for a missing one."""
    return np.nan_to_num(values - means(values)[..., None, :])


def standard_deviations(values: Array) -> Array:
    freedom = sizes(values) - 1
    return np.sqrt(np.sum(deviations(values) ** 2, axis=-2) / np.where(freedom > 0, freedom, np.nan))


def complete(values: Array) -> Array:
    """The values with every measurement that lacks a variable made missing as a whole."""
    return np.where(np.isnan(values).any(axis=-1, keepdims=True), np.nan, values)


def by_size(function: Callable[[int], ArrayLike], counts: Array) -> Array:
    """function(size) for each entry of `counts`, worked out once for each size that occurs."""
    if (largest := int(counts.max())) == counts.min():
        return np.asarray(function(largest))[(None,) * counts.ndim]
    occurring = np.flatnonzero(np.bincount(counts.ravel()))
    return np.array([function(int(size)) for size in occurring])[np.searchsorted(occurring, counts)]
