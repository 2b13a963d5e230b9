"""The last rows at every step of a stream, for monitors that classify a moving window."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from assignable.arrays import Array


def moving_windows(
    series: Array, rows: int, earlier: Array | None, start: Array | float = 0.0
) -> tuple[Array, Array]:
    """A view (runs, time, rows, ...) of series (runs, time, ...), and the `earlier` of the next chunk.

    The rows before a stream's first all hold `start`.
    """
    if earlier is None:
        earlier = np.full((len(series), rows - 1, *series.shape[2:]), start, dtype=series.dtype)
    joined = np.concatenate([earlier.astype(series.dtype), series], axis=1)
    windows = np.moveaxis(sliding_window_view(joined, rows, axis=1), -1, 2)
    return windows, joined[:, series.shape[1] :].astype(float)
