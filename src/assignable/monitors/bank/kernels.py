"""The bank's recursions. Series are (runs, q, time), NaN is a blank, and each loop advances its `state`.

The loops that weigh evidence add weight / chance to `odds` (runs, q, time), where the chance is that of so
large a statistic in control. A statistic within about two standard deviations adds nothing.
"""

import math

import numpy as np

from assignable.arrays import Array
from assignable.compiled import kernel
from assignable.constants import CLIP, MOST_DOUBT, RECOVERY, SPREAD_SPANS, STEP, WAVE_SPAN, WINDOWS
from assignable.process.views import WAVE_ANGLES

CEILING = 80.0
_NOTABLE = 2.5
_WINDOWS, _SPREAD_RATES = np.array(WINDOWS), 1 / np.array(SPREAD_SPANS)
MIDDLE = len(WINDOWS) // 2
_SPREADS, _WAVES = len(SPREAD_SPANS), len(WAVE_ANGLES)
# A window that is not yet full varies less. Allowing for most of that finds a fault in a stream's first rows
# as soon as any other; allowing for all would crowd false alarms into them.
_SUM_VARIANCES = _WINDOWS**2 * (1 - 0.85 * np.maximum(1 - np.arange(WINDOWS[-1] + 1)[:, None] / _WINDOWS, 0))
_COS, _SIN = (1 - 1 / WAVE_SPAN) * np.cos(WAVE_ANGLES), (1 - 1 / WAVE_SPAN) * np.sin(WAVE_ANGLES)


@kernel
def forecast_errors(levels: Array, weights: Array, deviation: Array, state: Array, surprises: Array) -> None:
    """`state` (runs, q, lags) has the last values, latest first; a forecast uses them up
    to the first blank."""
    order = state.shape[2]
    for run in range(levels.shape[0]):
        for c in range(levels.shape[1]):
            last, known = state[run, c], 0
            while known < order and last[known] == last[known]:
                known += 1
            for t in range(levels.shape[2]):
                value = error = levels[run, c, t]
                for lag in range(known):
                    error -= weights[known, lag, c] * last[lag]
                surprises[run, c, t] = error / deviation[known, c]
                for lag in range(order - 1, 0, -1):
                    last[lag] = last[lag - 1]
                # After a jump the earlier values mislead, whether it lasts or not, and would echo it.
                if abs(surprises[run, c, t]) > STEP:
                    last[1:], known = np.nan, 0
                last[0], known = value, min(known + 1, order) if value == value else 0


@kernel
def recoveries(levels: Array, clip: Array, stretch: Array, state: Array, over: Array) -> None:
    """Mark in `over` the rows at which a fault has gone; a row that is already marked counts as one.

    The test is a CUSUM of the baseline against the fault's own mean and variance. `state` has the fading mean
    and mean square; the mean and variance under test; and the sum.
    """
    for run in range(levels.shape[0]):
        for c in range(levels.shape[1]):
            mean, square, fault, spread, total = state[run, c]
            bound, pace = clip[c], 1 / min(max(stretch[c], 1.0), 8.0)
            for t in range(levels.shape[2]):
                value = levels[run, c, t]
                if value == value:
                    value = min(max(value, -bound), bound)
                    if total == 0:
                        fault, spread = mean, max(square - mean * mean, 1.0)
                    if (fault * fault + (spread - 1) / 3) * pace > 0.5:
                        gain = math.log(spread) + (value - fault) ** 2 / spread - value * value
                        total = max(total + gain / 2 * pace, 0.0)
                    mean += (value - mean) / 16
                    square += (value * value - square) / 16
                if total > RECOVERY or over[run, c, t]:
                    over[run, c, t], mean, square, total = True, 0.0, 1.0, 0.0
            state[run, c, 0], state[run, c, 1], state[run, c, 2] = mean, square, fault
            state[run, c, 3], state[run, c, 4] = spread, total


@kernel
def moving_means(
    levels: Array, over: Array, leverage: Array, table: Array, state: Array, odds: Array, middle: Array
) -> None:
    """The means of the last values, for each length of window, as Student's t; `middle` gets one squared t.

    A row of `table` has a series' clip, centre and stretch, then each window's weight, variance and freedom.
    `leverage` (runs, time) is more doubt about the mean. `state` has the last values, clipped.
    """
    longest = state.shape[2]
    sums = np.zeros(longest + 1 + levels.shape[2])
    for run in range(levels.shape[0]):
        for c in range(levels.shape[1]):
            bound, centre, stretch = table[c, :3]
            weight, variance, freedom = table[c, 3:].reshape(3, len(_WINDOWS))
            last, now, seen, sums[0] = state[run, c], longest, 0, 0.0
            for back in range(longest):
                seen += last[back] == last[back]
                sums[back + 1] = sums[back] + (last[back] if seen else 0.0)
            usual = variance * _SUM_VARIANCES[seen]
            for t in range(levels.shape[2]):
                value, doubt = levels[run, c, t], leverage[run, t] * stretch
                if over[run, c, t]:
                    sums[now - longest : now] = sums[now]
                elif value == value:
                    # A slow series may go far, but not in one row.
                    reach = min(bound, CLIP + abs(sums[now] - sums[now - 1]))
                    now += 1
                    sums[now] = sums[now - 1] + min(max(value, -reach), reach) - centre
                    if seen < longest:
                        seen += 1
                        for k in range(len(_WINDOWS)):
                            usual[k] = variance[k] * _SUM_VARIANCES[seen, k]
                for k in range(len(_WINDOWS)):
                    square = (sums[now] - sums[now - _WINDOWS[k]]) ** 2
                    if square > 2 * _NOTABLE * usual[k]:
                        square /= usual[k] + doubt * _WINDOWS[k] ** 2
                        evidence = freedom[k] / 2 * math.log1p(square / freedom[k])
                        odds[run, c, t] += weight[k] * math.exp(min(evidence, CEILING))
                square = (sums[now] - sums[now - _WINDOWS[MIDDLE]]) ** 2
                middle[run, c, t] = square / (usual[MIDDLE] + doubt * _WINDOWS[MIDDLE] ** 2)
            for back in range(longest - seen, longest):
                last[back] = sums[now - longest + back + 1] - sums[now - longest + back]


@kernel
def distances(levels: Array, over: Array, unit: Array, weights: Array, state: Array, odds: Array) -> None:
    """The fading distance from the mean. Doubt gives the other terms wide tails; this
    one bounds the doubt."""
    for run in range(levels.shape[0]):
        for c in range(levels.shape[1]):
            distance, scale = state[run, c, 0], 1 / unit[c]
            for t in range(levels.shape[2]):
                value = levels[run, c, t]
                if over[run, c, t]:
                    distance = 0.0
                elif value == value:
                    distance += (min(abs(value) * scale, 12.0) - distance) / 8
                if distance > 2 * MOST_DOUBT:
                    odds[run, c, t] += weights[c] * math.exp((distance / MOST_DOUBT) ** 2 / 2)
            state[run, c, 0] = distance


@kernel
def moving_spreads(squares: Array, over: Array, table: Array, state: Array, odds: Array) -> None:
    """Exponentially weighted mean squares, whose usual value is 1, as F ratios.

    A row of `table` has a series' weights for a rise and a fall, the baseline's degrees of freedom, then
    each span's.
    """
    for run in range(squares.shape[0]):
        for c in range(squares.shape[1]):
            rise, fall, known = table[c, :3]
            freedom, averages = table[c, 3:], state[run, c]
            for t in range(squares.shape[2]):
                value = squares[run, c, t]
                if over[run, c, t]:
                    averages[:] = 1.0
                elif value == value:
                    for k in range(_SPREADS):
                        averages[k] += _SPREAD_RATES[k] * (value - averages[k])
                for k in range(_SPREADS):
                    ratio, n = max(averages[k], 1e-3), freedom[k]
                    if n * (ratio - 1) ** 2 > 4 * _NOTABLE * ratio and (ratio > 1 or k):
                        evidence = (n + known) * math.log1p(n * (ratio - 1) / (n + known)) - n * math.log(
                            ratio
                        )
                        odds[run, c, t] += (rise if ratio > 1 else fall) * math.exp(
                            min(evidence / 2, CEILING)
                        )


@kernel
def waves(
    surprises: Array, over: Array, gains: Array, freedom: Array, weights: Array, state: Array, odds: Array
) -> None:
    """The strongest of the fading Fourier sums. `gains` (q, angles) make each one's usual power 1."""
    for run in range(surprises.shape[0]):
        for c in range(surprises.shape[1]):
            if not weights[c]:
                continue
            real, imaginary, gain = (
                state[run, c, :_WAVES].copy(),
                state[run, c, _WAVES:].copy(),
                gains[c].copy(),
            )
            for t in range(surprises.shape[2]):
                value, notable = surprises[run, c, t], 0
                value = value if value == value else 0.0
                if over[run, c, t]:
                    real[:], imaginary[:] = 0.0, 0.0
                for f in range(_WAVES):
                    x = _COS[f] * real[f] - _SIN[f] * imaginary[f] + value
                    y = _SIN[f] * real[f] + _COS[f] * imaginary[f]
                    real[f], imaginary[f] = x, y
                    notable += (x * x + y * y) * gain[f] > 2 * _NOTABLE
                if notable:
                    power = 0.0
                    for f in range(_WAVES):
                        power = max(power, (real[f] ** 2 + imaginary[f] ** 2) * gain[f])
                    evidence = freedom[c] / 2 * math.log1p(2 * power / freedom[c])
                    odds[run, c, t] += weights[c] * math.exp(min(evidence, CEILING))
            state[run, c, :_WAVES], state[run, c, _WAVES:] = real, imaginary


@kernel
def spikes(surprises: Array, tail: Array, scale: Array, weights: Array, odds: Array) -> None:
    """Each surprise under its own side's tail."""
    for run in range(surprises.shape[0]):
        for c in range(surprises.shape[1]):
            for t in range(surprises.shape[2]):
                value = surprises[run, c, t]
                if value * value > 2 * _NOTABLE:
                    side = 0 if value > 0 else 1
                    evidence = tail[side, c] / 2 * math.log1p((value / scale[side, c]) ** 2 / tail[side, c])
                    odds[run, c, t] += weights[c] * math.exp(min(evidence, CEILING))
