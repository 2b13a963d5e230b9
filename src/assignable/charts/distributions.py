"""How measures of spread are distributed in samples from a standard normal, and the constants that follow."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from assignable.arrays import Array


@dataclass(frozen=True, eq=False)
class Tabulated:
    """A distribution given by its cumulative probabilities, with the methods of `statistics.NormalDist`."""

    values: Array
    probabilities: Array

    def cdf(self, x: float) -> float:
        return float(np.interp(x, self.values, self.probabilities))

    def inv_cdf(self, p: float) -> float:
        return float(np.interp(p, self.probabilities, self.values))


def c4(size: int) -> float:
    """The mean of the sample standard deviation."""
    return math.sqrt(2 / (size - 1)) * math.exp(math.lgamma(size / 2) - math.lgamma((size - 1) / 2))


@lru_cache(maxsize=256)
def range_distribution(size: int) -> Tabulated:
    """P(R <= w) = n ∫ φ(x) (Φ(x + w) - Φ(x))^(n-1) dx, summed over every 20th point of one grid."""
    step, stride, widths = 0.005, 20, np.arange(2801)
    grid = np.arange(-1700, 4500) * step
    normal = np.array([math.erfc(-x / math.sqrt(2)) / 2 for x in grid.tolist()])
    lowest = np.arange(0, 3400, stride)
    density = np.exp(-(grid[lowest] ** 2) / 2) / math.sqrt(2 * math.pi)
    inside = normal[lowest + widths[:, None]] - normal[lowest]
    return Tabulated(widths * step, size * stride * step * inside ** (size - 1) @ density)


@lru_cache(maxsize=256)
def range_moments(size: int) -> tuple[float, float]:
    """d2 and d3: the mean and standard deviation of the range, by Simpson's rule."""
    table = range_distribution(size)
    weights = np.where(np.arange(len(table.values)) % 2, 4.0, 2.0)
    weights[[0, -1]] = 1
    beyond = (1 - table.probabilities) * weights * table.values[1] / 3
    mean = float(beyond.sum())
    return mean, math.sqrt(2 * beyond @ table.values - mean**2)


@lru_cache(maxsize=256)
def determinant_distribution(size: int, variables: int) -> Tabulated:
    """|S| is a product of independent χ²(n - i) / (n - 1), i = 1..p, so the densities of logs convolve."""
    freedoms = size - np.arange(1, variables + 1)
    points = 2**15
    step = 80 * math.sqrt(np.sum(2 / freedoms)) / points
    logs = (np.arange(points) - points // 2) * step
    spectrum = np.ones(points // 2 + 1, dtype=complex)
    for freedom in freedoms:
        density = np.exp(freedom / 2 * (logs - np.expm1(logs)))
        spectrum *= np.fft.rfft(np.fft.ifftshift(density / density.sum()))
    masses = np.maximum(np.fft.fftshift(np.fft.irfft(spectrum)), 0)
    return Tabulated(np.exp(logs + step / 2 + np.log(freedoms / (size - 1)).sum()), np.cumsum(masses))
