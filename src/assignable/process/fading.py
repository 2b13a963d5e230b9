"""The recursion behind every EWMA, as matrix products: fast, with nothing to compile."""

import numpy as np

from assignable.arrays import Array

_BLOCK = 16
_LAGS = np.arange(_BLOCK) - np.arange(_BLOCK)[:, None]


def fading_sums(values: Array, last: Array, decay: float, gain: float) -> Array:
    """y[t] = decay y[t-1] + gain x[t] for x of shape (runs, time, lines), from `last` (runs, lines).

    A blank leaves y as it was.

    >>> fading_sums(np.array([[[4.0], [np.nan], [1.0]]]), np.zeros((1, 1)), 0.5, 0.5).ravel().tolist()
    [2.0, 2.0, 1.5]
    """
    series = values.swapaxes(1, 2)
    if not np.isnan(series.sum()):
        return _recur(series, last, decay, gain).swapaxes(1, 2)
    blank = np.isnan(series)
    packed = np.take_along_axis(np.where(blank, 0.0, series), blank.argsort(axis=2, kind="stable"), axis=2)
    sums = np.concatenate([last[..., None], _recur(packed, last, decay, gain)], axis=2)
    return np.take_along_axis(sums, np.cumsum(~blank, axis=2), axis=2).swapaxes(1, 2)


def _recur(series: Array, last: Array, decay: float, gain: float) -> Array:
    """Along the last axis. The ends of blocks follow the same recursion, and give each block its start."""
    *lines, length = series.shape
    count = -(-length // _BLOCK)
    weights = gain * np.triu(decay ** np.abs(_LAGS))
    blocks = np.zeros((*lines, count, _BLOCK))
    blocks.reshape(*lines, -1)[..., :length] = series
    blocks[..., 0, 0] += last * (decay / gain)
    if count > 1:
        ends = _recur(blocks[..., :-1, :] @ weights[:, -1], np.zeros(lines), decay**_BLOCK, 1.0)
        blocks[..., 1:, 0] += ends * (decay / gain)
    return (blocks.reshape(-1, _BLOCK) @ weights).reshape(*lines, -1)[..., :length]
