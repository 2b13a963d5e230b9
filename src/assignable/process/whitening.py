"""Correlated variables as independent standard normals, which is what the multivariate charts read."""

from functools import lru_cache

import numpy as np

from assignable.arrays import Array
from assignable.process.innovations import InnovationFilter
from assignable.process.linalg import power
from assignable.process.model import Process


def whitened_means(process: Process, streams: Array) -> tuple[Array, Array]:
    """√n Σ^(-1/2) (x̄ - μ) of shape (runs, time, variables), and n of shape (runs, time, 1).

    A blank cell takes the value that the rest of its measurement implies, so the cells that are there still
    count. A row with no values is NaN.
    """
    runs, time, size, p = streams.shape
    parts, (root, weights, blanks) = streams.reshape(-1, p), _whitener(process)
    # Each variable's values lie together in memory, which makes the passes over them several times faster.
    white = (weights.T @ parts.T).T
    white -= process.mean @ weights
    present = white[:, 0] == white[:, 0]
    if not present.all():
        gaps = np.flatnonzero(~present)
        filled, _ = blanks(process.standardise(parts[gaps])[None], blanks.start(1))
        white[gaps], present[gaps] = filled[0] @ root, ~np.isnan(parts[gaps]).all(axis=1)
    sizes = present.reshape(runs, time, size).sum(axis=2, keepdims=True)
    white = white.reshape(runs, time, size, p)
    means = white[:, :, 0] if size == 1 else white.sum(axis=2) / np.sqrt(np.maximum(sizes, 1))
    if not present.all():
        means[sizes[..., 0] == 0] = np.nan
    return means, sizes


def squared_lengths(vectors: Array) -> Array:
    return np.einsum("rtj,rtj->rt", vectors, vectors)[..., None]


@lru_cache(maxsize=4)
def _whitener(process: Process) -> tuple[Array, Array, InnovationFilter]:
    """For standardised values, and for values in data units; and what fills blanks."""
    root, p = power(process.correlation, -0.5), len(process.names)
    return root, root / process.sigma[:, None], InnovationFilter(np.zeros((0, p, p)), process.correlation)
