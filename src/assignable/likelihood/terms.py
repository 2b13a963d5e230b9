"""Likelihood ratios against normal for each kind of pattern, as compiled loops."""

import math

import numpy as np

from assignable.arrays import Array
from assignable.compiled import kernel

NEVER = -1e4
SWITCH, SCALE, SMOOTH = range(3)
_LEAST_SCALING = 1.4
_HOPELESS = 18.0


def shape_constants(norms: Array, size: Array, floor: Array) -> Array:
    """What `weigh_shapes` needs of templates with these squared norms; shape (..., channels, 4, templates).

    The prior of a size a is (a² + v) / (a² + c² + v)², normalised, where v is the variance of a's estimate.
    It is small near 0, where a fault would be no fault, and falls slowly, so that no size is ruled out.
    """
    variance = 1 / np.maximum(norms, 1e-6)
    width = (size / 1.3) ** 2 + variance
    factor = np.sqrt(2 * np.pi * variance) * 2 * width**1.5 / (np.pi * (width + variance))
    return np.stack([variance, width, factor, floor - 1.5 * np.sqrt(variance)], axis=-2).astype(np.float32)


@kernel
def weigh_shapes(
    matches: Array,
    constants: Array,
    anywhere: Array,
    log_weights: Array,
    starts: Array,
    columns: Array,
    ratios: Array,
    table: Array,
) -> None:
    """Patterns of fixed shape, with the size integrated out by Laplace's approximation.

    `matches` (n, channels + p, templates) are products with the templates: of each channel and then, for a
    fault in any direction, of each white coordinate. `anywhere` holds, for such a fault, each template's
    1 / norm², its signal-to-noise ratio s, and log(1 + s). Writes `ratios`, which rank a pattern's templates,
    and their log sums into those `columns` of `table`.
    """
    channels, zero, half, one = constants.shape[1], np.float32(0), np.float32(0.5), np.float32(1)
    p, count = matches.shape[1] - channels, matches.shape[2]
    for window in range(len(matches)):
        own, best = constants[window % len(constants)], NEVER
        for c in range(channels + (p > 0)):
            out = ratios[window, c]
            if c < channels:
                match, variance, floor = matches[window, c], own[c, 0], own[c, 3]
                for i in range(count):
                    size = abs(match[i]) * variance[i]
                    short = max(floor[i] - size, zero)
                    out[i] = half * (size * size - short * short) / variance[i] + log_weights[i]
            else:
                out[:] = 0
                for j in range(channels, channels + p):
                    match = matches[window, j]
                    for i in range(count):
                        out[i] += match[i] * match[i]
                for i in range(count):
                    energy, signal, cost = out[i] * anywhere[0, i], anywhere[1, i], anywhere[2, i]
                    if energy > p * (1 + signal):
                        signal, cost = energy / p - 1, math.log(energy / p)
                    out[i] = (energy * signal / (1 + signal) - p * cost - 1) / 2 + log_weights[i]
            for pattern in range(len(columns)):
                part = out[starts[pattern] : starts[pattern + 1]]
                top = part[0]
                for i in range(len(part)):
                    top = max(top, part[i])
                table[window, c, columns[pattern]], best = top, max(best, top)
        for c in range(channels + (p > 0)):
            for pattern in range(len(columns)):
                top, total = np.float32(table[window, c, columns[pattern]]), zero
                # This far behind, the largest term can stand for the sum.
                if top < best - _HOPELESS:
                    continue
                first, last, row = starts[pattern], starts[pattern + 1], min(c, channels - 1)
                out, match = ratios[window, c, first:last], matches[window, c, first:last]
                variance, width, factor = (
                    own[row, 0, first:last],
                    own[row, 1, first:last],
                    own[row, 2, first:last],
                )
                for i in range(len(out)):
                    # exp by squaring, which vectorises; good to 1% down to exp(-10).
                    y = max((out[i] - top) * np.float32(1 / 64), -one)
                    y = one + y * (one + y * (half + y * np.float32(1 / 6)))
                    for _ in range(6):
                        y *= y
                    square = (match[i] * variance[i]) ** 2
                    out[i] = (
                        y * factor[i] * (square + variance[i]) / (square + width[i]) ** 2
                        if c < channels
                        else y
                    )
                    total += out[i]
                table[window, c, columns[pattern]] += math.log(total + 1e-30)


@kernel
def weigh_random(
    adjusted: Array,
    counted: Array,
    own: Array,
    energy: Array,
    inside: Array,
    parts: Array,
    gains: Array,
    kinds: Array,
    settings: Array,
    log_onsets: Array,
    logs: Array,
) -> None:
    """Patterns without a fixed shape. Writes `logs` (n, channels + 1, kinds, duration), with onsets' weights.

    Arrays are (n, time, ...): `adjusted` has each channel in unit variance, and `counted` how much of it
    blanks leave; `own` has each variable that is a channel, unadjusted, on its channel's scale; `energy`
    is the sum of squares of all p white coordinates, then p. `inside` and `parts` add the spread inside
    subgroups. `settings` has each kind's typical size, smallest size and share of two-sided mixtures.
    """
    rows, channels, alone = adjusted.shape[1], adjusted.shape[2], own.shape[2]
    levels, costs, products = np.empty(4), np.empty(4), np.empty((2, 4))

    def scaling(a: float, b: float, n: float, log_size: float) -> float:
        """Noise times k. With r = 1 / k the log ratio is n log r - a (r² - 1) / 2 - b (r - 1)."""
        r = min(max((math.sqrt(b * b + 4 * a * n) - b) / (2 * a), 1e-9), 1 / _LEAST_SCALING)
        log_r = math.log(r)
        # A Cauchy prior on log k, times the width of the likelihood.
        prior = min(math.sqrt(math.pi / n), 1.2) / (math.pi * 0.4 * (1 + ((log_r + log_size) / 0.4) ** 2))
        return n * log_r - a * (r * r - 1) / 2 - b * (r - 1) + math.log(prior)

    for window in range(len(adjusted)):
        seen = counted[window % len(counted)]
        for kind in range(len(kinds)):
            size, floor, two_sided = settings[kind, 0], settings[kind, 1], settings[kind, 2]
            log_size = math.log(size)
            for c in range(channels):
                series, out = adjusted[window, :, c], logs[window, c, kind]
                if kinds[kind] == SWITCH:
                    # Each row is at the level or, as likely, at 0 or minus the level. The level is tried at
                    # four distances below the largest value, which noise has pushed above it.
                    high, low, total = series.max(), series.min(), 0.0
                    sign, scale = 1.0 if high >= -low else -1.0, gains[c] * size / 1.3
                    for i in range(4):
                        levels[i] = min(max(max(high, -low) - 0.4 - 0.7 * i, 1.0), 18.0)
                        costs[i], relative = math.exp(-(levels[i] ** 2) / 2), (levels[i] / scale) ** 2
                        weight = 1.4 / math.pi * relative / (1 + relative) ** 2 / scale
                        weight *= math.exp(-2 * min(max(floor * gains[c] - 0.35 - levels[i], 0.0), 10.0) ** 2)
                        products[0, i], products[1, i] = weight * (1 - two_sided), weight * 2 * two_sided
                    for back in range(rows):
                        share = seen[rows - 1 - back, c]
                        if share or not back:
                            value, step = min(max(sign * series[rows - 1 - back], -24.0), 24.0), 1e-300
                            for i in range(4):
                                pull = math.exp(levels[i] * value)
                                cost = costs[i] if share == 1 else costs[i] ** share
                                products[0, i] *= (cost * pull + 1) / 2
                                products[1, i] *= cost * (pull + 1 / pull) / 2
                                step += products[0, i] + products[1, i]
                            for i in range(4):
                                products[0, i] = max(products[0, i] / step, 1e-200)
                                products[1, i] = max(products[1, i] / step, 1e-200)
                            total += math.log(step)
                        out[back] = total + log_onsets[back]
                elif kinds[kind] == SCALE:
                    # More noise is added along the channel, or the variable's own noise is scaled up.
                    added = scaled = cross = n = 1e-9
                    for back in range(rows):
                        t = rows - 1 - back
                        extra, freedom = (
                            (inside[window, t, c], parts[window, t]) if inside.size else (0.0, 0.0)
                        )
                        added, n = added + series[t] ** 2 + extra, n + seen[t, c] + freedom
                        ratio = scaling(added, 0.0, n, log_size)
                        if c < alone and channels > 1:
                            scaled += own[window, t, c] ** 2 + extra
                            cross += own[window, t, c] * (series[t] - own[window, t, c])
                            ratio = max(ratio, scaling(scaled, cross, n, log_size)) - 0.3
                        out[back] = ratio + log_onsets[back]
                else:
                    # Each row follows the last, as an AR(1) of any size. It wins only where shapes misfit.
                    now = cross = last = n = 1e-9
                    for back in range(rows):
                        t = rows - 1 - back
                        before = series[t - 1] if t else 0.0
                        now, cross, last = now + series[t] ** 2, cross + series[t] * before, last + before**2
                        n += seen[t, c]
                        persistence = min(max(cross / last, 0.4), 1.0)
                        left = now - 2 * persistence * cross + persistence**2 * last
                        misfit = n * (1 + math.log(left / n)) if left > n else left
                        out[back] = (now - misfit) / 2 - math.log(n + 1) - 1 + log_onsets[back]
            out, added, n = logs[window, channels, kind], 1e-9, 1e-9
            out[:] = NEVER
            if kinds[kind] == SCALE:
                for back in range(rows):
                    added, n = (
                        added + energy[window, rows - 1 - back, 0],
                        n + energy[window, rows - 1 - back, 1],
                    )
                    out[back] = scaling(added, 0.0, n, log_size) + log_onsets[back]


@kernel
def add_up(logs: Array, columns: Array, shaped: Array, log_prior: Array, misfit: float, table: Array) -> None:
    """Sum `logs` over the durations into `table`; then apply the prior.

    A pattern of fixed shape may miss by the share `misfit` of the evidence, as real faults and a grid of
    periods do, and still be preferred to `unknown`, which is the last column.
    """
    for window in range(len(logs)):
        listed = NEVER
        for c in range(logs.shape[1]):
            for kind in range(len(columns)):
                top, total = logs[window, c, kind].max(), 0.0
                for value in logs[window, c, kind]:
                    if value > top - 12:
                        total += math.exp(value - top)
                table[window, c, columns[kind]] = math.log(total) + top
            for column in shaped:
                listed = max(listed, table[window, c, column])
        unknown = table[window, :, -1].max()
        discount = misfit * unknown if listed > (1 - misfit) * unknown > 0 else 0.0
        for c in range(logs.shape[1]):
            table[window, c, -1] -= discount
            for column in range(table.shape[2]):
                table[window, c, column] += log_prior[c, column]
