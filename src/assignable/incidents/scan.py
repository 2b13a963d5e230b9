"""The row by row part of following faults: it runs until something happens that needs a decision."""

import math

import numpy as np

from assignable.arrays import Array
from assignable.compiled import kernel
from assignable.constants import (
    FALSE_VERDICTS,
    FAR,
    HYSTERESIS,
    MAJOR,
    PATIENCE,
    STEP,
    VERDICT_DECAY,
    VERDICT_ROWS,
)

STEP_ROWS = np.array([1, 2, 4, 8, 16])
"""A step is sought between the means of this many rows on each side."""
LOOK_BACK = 3 * int(STEP_ROWS[-1]) + 2
LARGE = 1.5 * MAJOR
"""A few rows this far out show a major fault; a minor one and noise would not get there."""
SAME_ONSET = 2
"""An onset within this many rows after an alarm is that alarm's."""
QUIET_ROWS = 3
"""A fault is given an end after this many quiet rows."""

# The columns of `progress`, which has a row for each variable. ALARM is 0 where no fault is being followed.
# LAST is the last row in alarm; PEAK and REAL the highest odds, and the highest over `chance_odds`; LEVEL and
# RELATION the highest of each view's own; NEXT_SIZE the size at which to look again, and SIZE the largest;
# STEPPED_FROM and STEPPED_BY the jump with which the fault began, if any.
ALARM, LAST, QUIET, PEAK, REAL, LEVEL, RELATION, NEXT_SIZE, SIZE, STEPPED_FROM, STEPPED_BY = range(11)
# The last row before a spell of quiet ones, and the first at which the odds were more than chance.
LULL, REAL_FROM = range(11, 13)
# The number and the sum of the squared moves from row to row, and of the squared steps of each length.
MOVES, MOVE_SUM, STEPS = range(13, 16)
STEP_SUM = STEPS + len(STEP_ROWS)
COLUMNS = STEP_SUM + len(STEP_ROWS)
# What can happen to a variable in a row. A step is reported as STEPPED plus its index in STEP_ROWS.
NOTHING, OVER, GREW, SPIKED, RELAPSED, STRUCK, STEPPED = range(7)
_HOT = math.exp(-HYSTERESIS)


def chance_odds(rows: Array, limit_odds: float, arl0: float, peers: int = 1) -> Array:
    """The odds that an incident must reach, this many rows into the data, to be more than chance.

    The false verdicts are spent over the rows by a power law, so that they stay within bounds in a file of
    any length, and no later row changes what was said of an earlier incident. They are shared among `peers`,
    the groups of one model.
    """
    rate = FALSE_VERDICTS * VERDICT_DECAY / VERDICT_ROWS * (1 + rows / VERDICT_ROWS) ** -(1 + VERDICT_DECAY)
    return limit_odds * np.maximum(peers / (arl0 * rate), 1)


@kernel
def next_alarm(alarm: Array, quiet: Array, start: int, stop: int, armed: Array) -> int:
    """The first row in alarm, or `stop`. `armed` says that the score has been quiet since the last alarm."""
    for t in range(start, stop):
        if alarm[t]:
            return t
        armed[0] = armed[0] or quiet[t]
    return stop


@kernel
def next_decision(
    odds: Array, shared: Array, alarm: Array, quiet: Array, bar: Array, limit: float,
    first_row: int, start: int, stop: int, series: Array, usual: Array, step_variance: Array,
    sums: Array, progress: Array, armed: Array, happened: Array,
) -> tuple[int, bool]:  # fmt: skip
    """Advance `progress` until a followed variable has something in `happened`, or a new one is to blame.

    Returns that row's index, or `stop`, and whether one is to blame. `series` begins LOOK_BACK rows before
    the other arrays. `sums` (2, sum and count, variables, rows) is scratch for running sums of medians of
    three.
    """
    summed = np.zeros(len(progress), dtype=np.int64)
    for t in range(start, stop):
        row, now, total, free, top, top_free = first_row + t, t + LOOK_BACK, 0.0, 0.0, -1.0, False
        for j in range(len(progress)):
            own = odds[0, j, t] + odds[1, j, t]
            total, free = total + own, free + own * (progress[j, ALARM] == 0)
            if own > top:
                top, top_free = own, progress[j, ALARM] == 0
        decide = False
        for j in range(len(progress)):
            track, level = progress[j], series[0, j]
            happened[j] = NOTHING
            if track[ALARM] == 0 or level[now] != level[now]:
                continue
            for view in range(2):
                begin = max(summed[j], now - LOOK_BACK + 2)
                if begin > summed[j]:
                    sums[view, :, j, begin - 1] = 0.0
                for u in range(begin, now + 1):
                    a, b, c = series[view, j, u - 2], series[view, j, u - 1], series[view, j, u]
                    seen = a + b + c == a + b + c
                    sums[view, 0, j, u] = sums[view, 0, j, u - 1] + (
                        max(min(a, b), min(max(a, b), c)) if seen else 0.0
                    )
                    sums[view, 1, j, u] = sums[view, 1, j, u - 1] + seen
            summed[j] = now + 1
            lately, age = sums[:, :, j, now] - sums[:, :, j, now - 3], row - track[ALARM]
            size = abs(lately[0, 0]) / max(lately[0, 1], 1) / usual[0, j]

            own = odds[0, j, t] + odds[1, j, t] + (shared[t] if shared[t] > total else 0.0)
            longer = abs(sums[0, 0, j, now] - sums[0, 0, j, now - 16]) / 16 / usual[0, j]
            if age >= 16 and min(size, longer) > FAR:
                own = max(own, 2 * bar[t])
            if not track[REAL_FROM] and own > bar[t]:
                track[REAL_FROM] = row
            track[PEAK], track[REAL] = max(track[PEAK], own), max(track[REAL], own / bar[t])
            track[LEVEL], track[RELATION] = (
                max(track[LEVEL], odds[0, j, t]),
                max(track[RELATION], odds[1, j, t]),
            )
            # After a step, a slow variable's doubt may hide its new level; but it has not stepped back.
            away = track[STEPPED_BY] and (level[now] - track[STEPPED_FROM]) / track[STEPPED_BY] > 0.5
            away = away and track[QUIET] == 0 and abs(level[now]) > MAJOR / 2 * usual[0, j]
            if age > PATIENCE and track[REAL] > 1 and track[SIZE] > LARGE:
                # Nor is a large fault over while the level stays far out.
                away = away or min(size, longer) > 0.75 * MAJOR
            if own > limit * _HOT or away:
                track[LAST], track[QUIET] = row, 0
            else:
                track[QUIET] += 1
            size = max(size, abs(lately[1, 0]) / max(lately[1, 1], 1) / usual[1, j])
            track[SIZE] = max(track[SIZE], size)
            if size > track[NEXT_SIZE]:
                track[NEXT_SIZE], happened[j] = 1.5 * size, GREW

            move = max(track[MOVE_SUM] / max(track[MOVES], 1), step_variance[0, j])
            up, down = level[now - 1] - level[now - 2], level[now - 1] - level[now]
            if track[MOVES] >= 8 and up * down > 0 and min(up * up, down * down) > STEP**2 * move:
                happened[j] = SPIKED
            earlier = (level[now - 2] - level[now - 3]) ** 2
            if age >= 3 and earlier == earlier:
                track[MOVE_SUM] += min(earlier, STEP**2 * move) if track[MOVES] >= 8 else earlier
                track[MOVES] += 1
            for k in range(len(STEP_ROWS) - 1, -1, -1):
                rows = STEP_ROWS[k]
                if age <= 3 * rows or sums[0, 1, j, now] - sums[0, 1, j, now - 3 * rows] < 3 * rows:
                    continue
                ends = sums[0, 0, j, now - 3 * rows : now + 1 : rows]
                step, earlier = (
                    (ends[3] - 2 * ends[2] + ends[1]) / rows,
                    (ends[2] - 2 * ends[1] + ends[0]) / rows,
                )
                track[STEPS + k] += 1
                track[STEP_SUM + k] += earlier * earlier
                chance = max(
                    track[STEP_SUM + k] / track[STEPS + k] * (1 + 4 * rows / track[STEPS + k]),
                    step_variance[k, j],
                    move / rows,
                )
                if track[MOVES] >= 8 and step * step > STEP**2 * chance and abs(step) > MAJOR * usual[0, j]:
                    happened[j] = STEPPED + k

            if track[QUIET] == QUIET_ROWS and not track[LULL] and age < PATIENCE:
                track[LULL] = track[LAST]
            if track[LULL] and alarm[t] and own > limit:
                happened[j] = RELAPSED
            jumped = down * down > STEP**2 / 4 * move and abs(level[now]) > (STEP - 1) * usual[0, j]
            if jumped and age > SAME_ONSET and track[REAL_FROM] == row:
                happened[j] = STRUCK
            if track[QUIET] >= min(max((track[LAST] - track[ALARM]) / 2, PATIENCE / 2), PATIENCE):
                happened[j] = OVER
            decide = decide or happened[j] != NOTHING
        blamed = alarm[t] and (free > limit or (armed[0] and top_free))
        armed[0] = quiet[t] or (armed[0] and not alarm[t])
        if decide or blamed:
            return t, blamed
    return stop, False
