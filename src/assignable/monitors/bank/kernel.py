"""The likelihood bank's recursions."""

from __future__ import annotations

import math

import numpy as np

from assignable.arrays import Array
from assignable.compiled import finite_kernel

LEVELS = 6  # Shifts of 1, 2 and 4 steps, up and down.
WAVE_MEMORY = 0.9
FREQUENCIES = np.concatenate([np.linspace(0.22, 1.6, 11), np.linspace(1.8, math.pi, 5)])
WAVES = len(FREQUENCIES)
SMOOTHING = 0.1
CEILING = 100.0
BLANK = 1e100
# A fall this far from its peak, in log likelihood, shows that a fault has gone: all evidence is dropped.
RECOVERY = 14.0
# Sums stop growing well below the ceiling, so that the score drops as soon as a huge fault is over.
_TOP = math.exp(80.0)
_ESTABLISHED = math.exp(20.0)
_MOST_PASSING = 40.0
_MOST_SPREAD_GAIN = 3.0

# Rows of the table of constants, which has one column per channel.
TABLE_ROWS = 8
CLIP, CENTRE, LEVEL_SCALE, STEP, TAIL, TAIL_SCALE, SHARE, USUAL_SPREAD = range(TABLE_ROWS)
# Positions in the vector of weights.
WEIGHTS = 9
W_LEVEL, W_SPREAD, W_WAVE, W_SPIKE, W_ANY_LEVEL, W_ANY_SPREAD, SPREAD_RATIO, ANY_FIT, ANY_USUAL = range(
    WEIGHTS
)


@finite_kernel
def likelihood_bank(
    channels: Array,
    white: Array,
    inside: Array,
    parts: Array,
    table: Array,
    white_table: Array,
    wave_gain: Array,
    weights: Array,
    sums: Array,
    waves: Array,
    smooth: Array,
    peaks: Array,
    scores: Array,
) -> None:
    """Advance the state (sums, waves, smooth, peaks) over the rows, and write log(weighted ratios).

    `sums` holds Shiryaev-Roberts statistics, R <- (R + 1) * likelihood ratio: per channel six for level and
    one for spread, then one for the spread of all. `waves` and `smooth` hold exponentially weighted sums:
    in `smooth`, of each white coordinate and then of each channel's square.
    `inside` is each channel's sum of squares within the subgroup, on `parts` degrees of freedom.
    """
    count, p = channels.shape[2], white.shape[2]
    angles = FREQUENCIES[np.arange(count * WAVES) % WAVES]
    cos, sin, gains = WAVE_MEMORY * np.cos(angles), WAVE_MEMORY * np.sin(angles), wave_gain.ravel()
    pushes, powers = np.zeros(count * WAVES), np.empty(count * WAVES)
    cost = np.empty((3, count))
    for size in range(3):
        for c in range(count):
            cost[size, c] = math.exp(-((table[STEP, c] * 2.0**size) ** 2) / 2)
    ratio, fit = weights[SPREAD_RATIO], weights[ANY_FIT]
    all_gain, all_cost = (1 - 1 / ratio) / 2, p * math.log(ratio) / 2
    all_cost = max(all_cost, all_gain * weights[ANY_USUAL])
    any_gain, any_cost = fit * (2 - SMOOTHING) / SMOOTHING / 2, -p * math.log(1 - fit) / 2
    for run in range(channels.shape[0]):
        r, z, peak = sums[run], smooth[run], peaks[run]
        real, imaginary = waves[run, 0].ravel(), waves[run, 1].ravel()
        for t in range(channels.shape[1]):
            lasting = passing = sudden = 0.0
            fastest_recovery = 1.0
            for c in range(count):
                value, share, at = channels[run, t, c], table[SHARE, c], c * (LEVELS + 1)
                if value >= BLANK:
                    for i in range(LEVELS):
                        lasting += share * weights[W_LEVEL] * r[at + i]
                    lasting += share * weights[W_SPREAD] * r[at + LEVELS]
                    for f in range(WAVES):
                        pushes[c * WAVES + f] = 0.0
                    continue
                if abs(value) > 2.5:
                    tail = table[TAIL, c]
                    surprise = tail / 2 * math.log1p((value / table[TAIL_SCALE, c]) ** 2 / tail)
                    sudden += share * math.exp(min(surprise, CEILING))
                value = min(max(value, -table[CLIP, c]), table[CLIP, c]) - table[CENTRE, c]
                up = math.exp(table[STEP, c] * value * table[LEVEL_SCALE, c])
                down, level = 1 / up, 0.0
                for size in range(3):
                    r[at + size] = (r[at + size] + 1) * up * cost[size, c]
                    r[at + 3 + size] = (r[at + 3 + size] + 1) * down * cost[size, c]
                    level += r[at + size] + r[at + 3 + size]
                    up, down = up * up, down * down
                lasting += share * weights[W_LEVEL] * level
                if weights[W_SPREAD] > 0:
                    squares, freedom = value * value, 1.0
                    if inside.size:
                        squares, freedom = squares + inside[run, t, c], 1 + parts[run, t]
                    gain = 0.375 * squares - max(math.log(2.0), 0.375 * table[USUAL_SPREAD, c]) * freedom
                    gain = min(gain, _MOST_SPREAD_GAIN * freedom, CEILING)
                    # After a large rise in spread, a calm row says more than it does against a mere doubling.
                    z[p + c] += 0.05 * (squares / freedom - z[p + c])
                    if r[at + LEVELS] > _ESTABLISHED:
                        recovery_rate = min(max(z[p + c] / max(3.0, 1.5 * table[USUAL_SPREAD, c]), 1.0), 3.0)
                        gain, fastest_recovery = (
                            min(gain, recovery_rate * gain),
                            max(recovery_rate, fastest_recovery),
                        )
                    r[at + LEVELS] = (r[at + LEVELS] + 1) * math.exp(gain)
                    lasting += share * weights[W_SPREAD] * r[at + LEVELS]
                for f in range(WAVES):
                    pushes[c * WAVES + f] = value
            if weights[W_WAVE] > 0:
                for i in range(count * WAVES):
                    x = cos[i] * real[i] - sin[i] * imaginary[i] + pushes[i]
                    y = sin[i] * real[i] + cos[i] * imaginary[i]
                    real[i], imaginary[i], powers[i] = x, y, (x * x + y * y) * gains[i]
                for c in range(count):
                    strongest = 0.0
                    for f in range(WAVES):
                        strongest = max(strongest, powers[c * WAVES + f])
                    if strongest > 3.0:
                        passing += table[SHARE, c] * weights[W_WAVE] * math.exp(min(strongest, _MOST_PASSING))
                    if strongest > _MOST_PASSING:
                        for i in range(c * WAVES, (c + 1) * WAVES):
                            real[i] *= math.sqrt(_MOST_PASSING / strongest)
                            imaginary[i] *= math.sqrt(_MOST_PASSING / strongest)
            if p > 1:
                distance = squares = 0.0
                for j in range(p):
                    value = min(max(white[run, t, j], -white_table[CLIP, j]), white_table[CLIP, j])
                    value -= white_table[CENTRE, j]
                    z[j] += SMOOTHING * (value * white_table[LEVEL_SCALE, j] - z[j])
                    distance += z[j] * z[j]
                    squares += value * value / white_table[USUAL_SPREAD, j]
                if any_gain * distance - any_cost > _MOST_PASSING:
                    for j in range(p):
                        z[j] *= math.sqrt((_MOST_PASSING + any_cost) / (any_gain * distance))
                passing += weights[W_ANY_LEVEL] * math.exp(min(any_gain * distance - any_cost, _MOST_PASSING))
                if weights[W_ANY_SPREAD] > 0:
                    gain = min(all_gain * squares - all_cost, _MOST_SPREAD_GAIN)
                    r[-1] = (r[-1] + 1) * math.exp(min(gain, fastest_recovery * gain))
                    lasting += weights[W_ANY_SPREAD] * r[-1]
            if lasting > _TOP:
                for i in range(len(r)):
                    r[i] *= _TOP / lasting
                lasting = _TOP
            peak[0], peak[1] = max(peak[0], lasting), max(peak[1], passing)
            if lasting * math.exp(RECOVERY) < peak[0] > 1e7 and passing * passing < max(peak[1], 1e4):
                r[:] = 0.0
                z[:] = 0.0
                waves[run] = 0.0
                peak[:] = 0.0
                lasting = passing = 0.0
            scores[run, t] = min(math.log(1 + lasting + passing + weights[W_SPIKE] * sudden), CEILING)
