"""A window as one matrix of second moments."""

from dataclasses import dataclass

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.encodings.base import standard_means, within_deviations
from assignable.process.model import Process


@dataclass(frozen=True)
class Scatter:
    """The mean of x x' over all standardised measurements of a window. Shape (n, variables, variables)."""

    def __call__(self, process: Process, windows: Array) -> Array:
        parts = within_deviations(process, windows)[0] + standard_means(process, windows)[:, :, None]
        parts = parts.reshape(len(windows), -1, len(process.names))
        return (parts.swapaxes(1, 2) @ parts / parts.shape[1]).astype(np.float32)
