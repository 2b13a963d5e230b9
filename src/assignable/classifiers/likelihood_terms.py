"""Likelihood ratios against normal for each kind of pattern.

Series have shape (windows, channels, time), unit variance in control, and the newest row first. Results have
one entry for each duration of the fault.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from assignable.arrays import Array

NEVER = -1e4
# A mixture's level is tried at these distances below the largest value, which noise has pushed above it.
_BELOW_LARGEST = np.array([0.4, 1.1, 1.8, 2.5])
_LEAST_SCALING = 1.4


class ShapeConstants(NamedTuple):
    variance: Array
    width: Array
    factor: Array
    floor: Array | None
    size: Array


def shape_constants(norms: Array, size: Array, floor: Array) -> ShapeConstants:
    """What `shape_ratios` needs of templates with these squared norms.

    The prior of a size a is (a² + v) / (a² + c² + v)², normalised, where v is the variance of a's estimate.
    It is small near 0, where a fault would be no fault, and falls slowly, so that no size is ruled out.
    """
    variance = 1 / np.maximum(norms, 1e-6)
    width = (size / 1.3) ** 2 + variance
    factor = np.sqrt(2 * np.pi * variance) * 2 * width**1.5 / (np.pi * (width + variance))
    lowest = (np.maximum(floor - 1.5 * np.sqrt(variance), 0) ** 2).astype(np.float32) if floor.any() else None
    return ShapeConstants(*(value.astype(np.float32) for value in (variance, width, factor)), lowest, size)


def shape_ratios(
    matches: Array, constants: ShapeConstants, norms: Array, weights: Array
) -> tuple[Array, Array, Array]:
    """Weighted ratios over exp(top), top, and the estimated sizes; by Laplace's approximation.

    `matches` (n, channels + p, templates) are products with the templates: of each channel and then, for a
    fault in any direction, of each white coordinate.
    """
    variance, width, factor, floor, size = constants
    channels = variance.shape[-2]
    p = matches.shape[1] - channels
    amplitude = matches[:, :channels] * variance
    ratios = np.empty((len(matches), channels + (p > 0), matches.shape[2]), dtype=np.float32)
    np.multiply(matches[:, :channels], amplitude, out=ratios[:, :channels])
    square = amplitude * amplitude
    if floor is not None:
        ratios[:, :channels] -= np.maximum(np.sqrt(floor) - np.abs(amplitude), 0) ** 2 / variance
    if p:
        energy = np.einsum("npt,npt->nt", matches[:, channels:], matches[:, channels:]) / np.maximum(
            norms, 1e-6
        )
        signal = np.maximum(energy / p - 1, size**2 * norms / p)
        ratios[:, -1] = energy * signal / (1 + signal) - p * np.log1p(signal) - 1
    ratios += 2 * np.log(weights + 1e-300).astype(np.float32)
    top = ratios.max(axis=(1, 2), keepdims=True)
    ratios -= top
    ratios *= 0.5
    # The clip keeps single precision clear of subnormal numbers, which are slow.
    np.exp(np.maximum(ratios, -60, out=ratios), out=ratios)
    denominator = square + width
    denominator *= denominator
    square += variance
    square *= factor
    square /= denominator
    ratios[:, :channels] *= square
    return ratios, top / 2, amplitude


def switching(
    series: Array, counted: Array, gains: Array, size: float, floor: float, two_sided: float
) -> Array:
    """Each row is at the level or, as likely, at 0 (or at minus the level)."""
    high, low = series.max(axis=2), series.min(axis=2)
    largest = np.maximum(high, -low)[..., None]
    level = np.maximum(largest - _BELOW_LARGEST, 1.0)
    relative = (level / gains[:, None] / (size / 1.3)) ** 2
    density = 2 / np.pi * relative / (1 + relative) ** 2 * 0.7 / (gains[:, None] * size / 1.3)
    logs = np.log(density) - 2 * np.maximum(floor * gains[:, None] - 0.35 - level, 0) ** 2
    level = np.where(high >= -low, 1, -1)[..., None, None] * level[..., None]
    drift, cost = level * series[:, :, None], level**2 / 2
    at_level = np.exp(np.minimum(drift - cost, 600))
    each = np.stack([at_level + 1, at_level + np.exp(np.minimum(-drift - cost, 600)) + 1e-300], axis=2)
    sums = np.cumsum(np.log(each / 2) * counted[:, :, None, None], axis=4)
    sums += (logs[:, :, None] + np.log([1 - two_sided, 2 * two_sided])[:, None])[..., None]
    return log_sum(sums.reshape(*series.shape[:2], -1, series.shape[2]), axis=2)


def scaling(squares: Array, cross: Array, freedom: Array, size: float) -> Array:
    """Noise times k. With r = 1 / k, the log ratio is n log r - A (r² - 1) / 2 - B (r - 1)."""
    a, b, n = squares.cumsum(axis=2) + 1e-12, cross.cumsum(axis=2), freedom.cumsum(axis=2) + 1e-9
    r = np.clip((np.sqrt(b * b + 4 * a * n) - b) / (2 * a), 1e-9, 1 / _LEAST_SCALING)
    log_r = np.log(r)
    # A Cauchy prior on log k, times the width of the likelihood.
    prior = np.minimum(np.sqrt(np.pi / n), 1.2) / (np.pi * 0.4 * (1 + ((log_r + np.log(size)) / 0.4) ** 2))
    return n * log_r - a * (r * r - 1) / 2 - b * (r - 1) + np.log(prior)


def smooth_departure(series: Array, counted: Array) -> Array:
    """No listed shape: each row follows the last, as an AR(1) of any size. It wins only if the shapes misfit."""
    before = np.concatenate([series[:, :, 1:], np.zeros_like(series[:, :, :1])], axis=2)
    now, cross, last = np.cumsum([series * series, series * before, before * before], axis=3)
    n = counted.cumsum(axis=2) + 1e-9
    persistence = np.clip(cross / (last + 1e-9), 0.4, 1)
    left = now - 2 * persistence * cross + persistence**2 * last
    variance = np.maximum(left / n, 1)
    # The discount lets a listed shape miss a little, as real faults and a grid of periods do.
    return 0.92 * (now - left / variance - n * np.log(variance)) / 2 - np.log(n + 1) - 1


def log_sum(logs: Array, axis: int = -1) -> Array:
    top = logs.max(axis=axis, keepdims=True)
    return np.log(np.exp(np.maximum(logs - top, -100)).sum(axis=axis)) + top.squeeze(axis)
