"""For each row of a series as the onset: the log likelihood ratio of a pattern against noise alone.

Sizes are integrated out by Laplace's approximation, under a wide prior about the pattern's usual size.
"""

import math
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.compiled import kernel
from assignable.faults.patterns import PATTERNS, Pattern, departure
from assignable.likelihood.segment.whitening import Whitener

NEVER = -1e300
_SHORTEST_PERIOD, _MOST_FREQUENCIES = 2.8, 192
_WORTH_REFINING, _TABULATED = 10.0, 1024


class Data(NamedTuple):
    """A series' rows, its values, the whitener of its noise and its whitened values. The first `onsets` rows
    are the candidates, from `earliest` on, and `since` is the place of the alarm."""

    rows: Array
    values: Array
    whiten: Whitener
    white: Array
    onsets: int
    since: int
    earliest: int


def shapes(data: Data, patterns: tuple[str, ...], usual: Array, mean_doubt: float) -> Array:
    """Patterns of fixed shape (patterns, onsets), beside an offset of the whole series of
    variance `mean_doubt`."""
    since = np.maximum(data.rows - (data.rows[: data.onsets, None] - 1), 0)
    if since[0, -1] < _TABULATED:
        curves = _tabulated(tuple(PATTERNS[name] for name in patterns), patterns).take(since, axis=1)
    else:
        curves = np.array([departure(name, since) for name in patterns])
    curves, ones = data.whiten(curves), data.whiten(np.ones(len(data.rows)))
    match, norm, shared = curves @ data.white, np.einsum("pon,pon->po", curves, curves), curves @ ones
    doubt, pull = mean_doubt / (1 + mean_doubt * (ones @ ones)), ones @ data.white
    match, variance = match - shared * (pull * doubt), 1 / np.maximum(norm - shared * shared * doubt, 1e-12)
    size = match * variance
    return (match * size + pull * pull * doubt) / 2 + _size_prior(size, np.sqrt(variance), usual[:, None])


@lru_cache(maxsize=16)
def _tabulated(entries: tuple[Pattern, ...], names: tuple[str, ...]) -> Array:
    return np.array([departure(name, np.arange(_TABULATED)) for name in names])


def _size_prior(size: Array, error: Array, usual: Array | float) -> Array:
    """The log chance of a size within its error: Cauchy in its logarithm, and either sign."""
    size = np.maximum(np.abs(size), error)
    return np.log(0.4 * error / (size * (1 + np.log(size / usual) ** 2)))


def scaling(squares: Array, freedom: Array, onsets: int, usual: float, rise: bool) -> Array:
    """Noise that is larger, or smaller, by at least a factor that could be seen."""
    return _scaling(squares, freedom, onsets, math.log(usual), rise, work=3 * len(squares))


@kernel
def _scaling(squares: Array, freedom: Array, onsets: int, log_usual: float, rise: bool) -> Array:
    logs, total, count = np.empty(onsets), 0.0, 0.0
    for t in range(len(squares) - 1, -1, -1):
        total, count = total + squares[t], count + freedom[t]
        if t < onsets:
            ratio = max(total / count, 2.0) if rise else min(max(total / count, 1e-3), 0.5)
            log_ratio, width = math.log(ratio), min((2 * count) ** -0.5, 0.5)
            prior = 2 * width / (1 + 4 * (abs(log_ratio) / 2 - log_usual) ** 2)
            logs[t] = (total * (1 - 1 / ratio) - count * log_ratio) / 2 + math.log(prior)
    return logs


def switching(data: Data, usual: float) -> tuple[Array, Array]:
    """Each row at a level or, as likely, at 0 or minus that level. Also the best level for each onset.

    The levels tried come from the values since the alarm. Between the switches, noise is taken as
    independent.
    """
    scale = data.whiten.deviation[0]
    values = data.values / scale
    late = sorted(values[data.since :].tolist())
    upper, lower = fmean(late[len(late) // 2 :]), fmean(late[: (len(late) + 1) // 2])
    as_noise = data.white**2 / 2 + np.log(data.whiten.deviation / scale)
    logs, level = _switching(
        values,
        as_noise,
        upper if upper > -lower else lower,
        fmean(map(abs, late)),
        data.onsets,
        work=12 * len(values),
    )
    error = np.sqrt(2 / (len(values) + 1 - np.arange(data.onsets)))
    return logs + _size_prior(level, error, usual / scale), level * scale


@kernel
def _switching(
    values: Array, as_noise: Array, one_sided: float, two_sided: float, onsets: int
) -> tuple[Array, Array]:
    logs, levels = np.full(onsets, NEVER), np.zeros(onsets)
    for other, size in ((0.0, abs(one_sided)), (-1.0, two_sided)):
        for factor in (0.85, 1.0, 1.2):
            level, total = math.copysign(max(size * factor, 2.0), one_sided), -math.log(4)
            for t in range(len(values) - 1, -1, -1):
                first, second = (values[t] - level) ** 2 / 2, (values[t] - other * level) ** 2 / 2
                total += as_noise[t] - min(first, second) + math.log((1 + math.exp(-abs(first - second))) / 2)
                if t < onsets and total > logs[t]:
                    logs[t], levels[t] = total, level
    return logs, levels


def smooth(data: Data) -> Array:
    """Each value follows the last, as an autoregression of any size. It wins only where the shapes misfit."""
    return _smooth(data.white, data.onsets, work=4 * len(data.white))


@kernel
def _smooth(white: Array, onsets: int) -> Array:
    logs, energy, cross, earlier = np.empty(onsets), 0.0, 0.0, 1e-9
    for t in range(len(white) - 1, -1, -1):
        before, count = white[t - 1] if t else 0.0, len(white) - t
        energy, cross, earlier = energy + white[t] ** 2, cross + white[t] * before, earlier + before**2
        if t < onsets:
            persistence = min(max(cross / earlier, 0.4), 1.0)
            left = (energy - 2 * persistence * cross + persistence**2 * earlier) / count
            variance = max(left, 1.0)
            logs[t] = (energy - count * (math.log(variance) + left / variance)) / 2 - math.log(count + 1) - 2
    return logs


def wave(data: Data, last: int, usual: float) -> tuple[Array, Array]:
    """A sinusoid of any phase in the first `last` values, with a period and a half there. Also
    each onset's period."""
    rows, white, onsets = data.rows[:last], data.white[:last], min(data.onsets, last)
    length, scale = rows[-1] + 1.0 - rows[:onsets], data.whiten.deviation[0]
    step = 2.5 / length[0]
    angles = np.arange(3 * np.pi / length[0], 2 * np.pi / _SHORTEST_PERIOD, step)[:_MOST_FREQUENCIES]
    gain, angle = _sinusoids(rows, white, angles, onsets, work=3 * len(angles) * last)
    if gain.max() > _WORTH_REFINING:
        finer = angle[gain.argmax()] + step * np.linspace(-0.5, 0.5, 21)
        gain, angle = _sinusoids(rows, white, finer, onsets, work=60 * last)
    error = np.sqrt(2 / (last - np.arange(onsets)))
    sharpness = np.sqrt(np.maximum(2 * gain, 1))
    # The phase and the frequency each cost about as much as they are pinned down.
    logs = (
        gain
        + _size_prior(sharpness * error, error, usual / scale)
        - np.log(sharpness**2 * np.maximum(length / 6, 1))
    )
    return np.where(gain > 0, logs, NEVER), 2 * np.pi / angle


@kernel
def _sinusoids(rows: Array, white: Array, angles: Array, onsets: int) -> tuple[Array, Array]:
    """For each onset, the best least squares gain among the angles, and that angle."""
    gains, best = np.zeros(onsets), np.ones(onsets)
    for angle in angles:
        one_row, turn, match, overlap = complex(math.cos(angle), math.sin(angle)), 1 + 0j, 0j, 0j
        for t in range(len(rows) - 1, -1, -1):
            count, back = len(rows) - t, rows[-1] - rows[t]
            if count > 1:
                turn = (
                    turn * one_row
                    if rows[t + 1] - rows[t] == 1
                    else complex(math.cos(angle * back), math.sin(angle * back))
                )
            match, overlap = match + turn * white[t], overlap + turn * turn
            if t < onsets and angle * (back + 1) >= 3 * math.pi:
                gain = count * (match.real**2 + match.imag**2) - (overlap.conjugate() * match * match).real
                norm = max(count * count - overlap.real**2 - overlap.imag**2, 1e-6)
                if gain > gains[t] * norm:
                    gains[t], best[t] = gain / norm, angle
    return gains, best


@kernel
def best_length(values: Array, most: int) -> int:
    """How many of the first values, up to `most`, best fit a mean and a variance of their own."""
    rest = np.zeros(most + 1)
    # Counted as what the other values cost, which stays exact beside a huge fault.
    for t in range(most - 1, -1, -1):
        rest[t] = rest[t + 1] + values[t] ** 2
    best, least, mean, scatter = 1, math.inf, 0.0, 0.0
    for count in range(1, most + 1):
        step = values[count - 1] - mean
        mean += step / count
        scatter += step * (values[count - 1] - mean)
        cost = rest[count] + (count + 1) * math.log((scatter + 2) / (count + 1)) + count
        if cost < least:
            best, least = count, cost
    return best
