"""How large a fault is, read from the values as they would be plotted."""

from typing import NamedTuple

import numpy as np

from assignable.faults.patterns import UNKNOWN, departure, pattern_named
from assignable.likelihood.segment.series import Noise, Series
from assignable.likelihood.segment.whitening import Whitener

_SMOOTHED = 5


class Size(NamedTuple):
    """In the series' unit.

    Attributes:
        value: the pattern's own size. It is negative for a fall, of the level or of the variance.
        reach: how far the level has moved, at its furthest.
        spread: the standard deviation of single measurements over the usual one.
        of_surprises: `value` is the deviation of the surprises, since that of the values hides the change.
    """

    value: float
    reach: float
    spread: float
    period: float | None = None
    phase: float = 0.0
    of_surprises: bool = False


def measure(name: str, series: Series, first: int, noise: Noise, detail: float | None) -> Size:
    """Of the values from `first` on. `detail` is a cycle's period, a mixture's level or a variance's sign."""
    pattern, fault = pattern_named(name), series[first:]
    values, since = fault.values, fault.rows - fault.rows[0] + 1.0
    # Rows of a sample stand for those between them.
    weights = np.concatenate([since[:1], since[1:] - since[:-1]]) / since[-1]
    mean = float(weights @ values)
    variance = (
        float(weights @ (values - mean) ** 2) * len(values) / (len(values) - 1)
        if len(values) > 1
        else mean**2
    )
    if pattern.kind == "scale":
        return _spread(series, first, noise, mean, variance, rise=detail is None or detail > 0)
    spread = float(np.sqrt(variance)) / noise.sigma * (len(values) > 1)
    if name == UNKNOWN:
        rows = min(_SMOOTHED, (len(values) + 1) // 2)
        smoothed = np.convolve(values, np.full(rows, 1 / rows), "valid")
        furthest = float(smoothed[np.abs(smoothed).argmax()])
        return Size(furthest, abs(furthest), spread)
    if pattern.kind == "switch" and detail is not None:
        at_level = values[values / detail > 0.5]
        level = float(at_level.mean()) if len(at_level) else mean
        return Size(level, abs(level), spread)
    if pattern.periodic and detail is not None:
        near = since <= max(64, 8 * detail)
        waves = np.column_stack(
            [np.sin(2 * np.pi * since[near] / detail), np.cos(2 * np.pi * since[near] / detail)]
        )
        sine, cosine = np.linalg.solve(waves.T @ waves + 0.1 * np.eye(2), waves.T @ values[near])
        size, phase = (
            float(np.copysign(np.hypot(sine, cosine), sine)),
            float(np.arctan(cosine / (sine or 1e-300))),
        )
        return Size(size, abs(size), spread, detail, phase)
    shape = departure(name, since)
    size = float((weights * shape) @ values / ((weights * shape) @ shape))
    return Size(size, abs(size) * float(np.abs(shape).max()), spread)


def _spread(series: Series, first: int, noise: Noise, mean: float, variance: float, rise: bool) -> Size:
    sign, inside = 1 if rise else -1, series[first:].inside
    if inside is not None and inside[:, 1].any():
        within = inside.prod(axis=1).sum() / inside[:, 1].sum()
        variance += within * (noise.sigma**2 - 1)
    deviation = float(np.sqrt(variance))
    if noise.order and inside is None and (deviation > 1) != rise:
        whiten = Whitener.of(series.rows, noise)
        surprises = float(np.sqrt(np.mean(whiten(series.values)[first:] ** 2)) * whiten.deviation.min())
        return Size(sign * surprises, 0.0, deviation / noise.sigma, of_surprises=True)
    return Size(sign * deviation, abs(mean) * (not noise.order), deviation / noise.sigma)
