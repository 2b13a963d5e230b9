"""Puts the readings of tags that were logged at different moments, or rates, into shared rows.

Every reading is used once, and none is made up: a value that was carried forward would look like a frozen
gauge, and an interpolated one like less variation.
"""

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables.cells import codes_of, first_places, occurrences, paired
from assignable.tables.dates import DAY
from assignable.tables.names import listed, quoted
from assignable.tables.table import rows_by_code
from assignable.tables.timeline import Timeline


def rows_by_time(timeline: Timeline, tags: Array, groups: Array, names: list[str]) -> tuple[Array, list[str]]:
    """Each line's row, oldest first, and in words how the lines were matched."""
    times, name = _as_numbers(timeline, paired(groups, tags)), quoted(timeline.name)
    if np.isnan(times).any():
        raise InputError(
            f"a line of {quoted(names[tags[np.isnan(times).argmax()]])} has no readable time in "
            f"column {name}, so it cannot be matched with the other tags."
        )
    moved = times.copy()
    for lines in rows_by_code(groups):
        moved[lines] = _aligned(times[lines], tags[lines])
    keys = paired(groups, codes_of(moved))
    # Readings of one tag that share a time are rows of their own, in their order.
    cells = paired(keys, tags)
    rows = keys if cells[-1] == len(cells) - 1 else paired(keys, occurrences(cells))
    rank = np.argsort(np.argsort(moved[first_places(rows)], kind="stable"))
    notes, counts = [f"one for each time in {name}"], np.bincount(tags, minlength=len(names))
    if len(shifted := np.unique(tags[moved != times])):
        notes.append(
            f"The tags are not logged together. Each reading of {listed([names[at] for at in shifted])} is "
            f"in the nearest row of {names[leading_tag(counts)]}, or in one of its own."
        )
    if len(slow := np.flatnonzero((counts > 0) & (counts < 0.75 * len(rank)))):
        notes.append(f"Logged less often, and blank in between: {listed([names[at] for at in slow])}.")
    return rank[rows], notes


def leading_tag(lines: Array) -> int:
    """The first of those with about the most lines, so that it does not depend on where a file was cut."""
    return int(np.argmax(lines >= min(0.9 * lines.max(), max(lines.max() - 1, 1))))


def _as_numbers(timeline: Timeline, series: Array) -> Array:
    assert timeline.instants is not None
    if timeline.instants.dtype.kind == "M":
        return (timeline.instants - np.datetime64(0, "s")) / np.timedelta64(1, "us")
    times = timeline.instants.copy()
    if timeline.stamps.dtype == object:
        # Times of day alone: where one series follows another, each passes midnight by itself.
        for lines in rows_by_code(series):
            clock = times[lines] % DAY
            times[lines] = clock + DAY * np.cumsum(np.diff(clock, prepend=np.nan) < -DAY / 2)
    return times


def _aligned(times: Array, tags: Array) -> Array:
    """The time of each line's row. The leading tag sets the rows; others add where they must."""
    others = rows_by_code(tags)
    fastest = others.pop(leading_tag(np.array(list(map(len, others)))))
    others.sort(key=len, reverse=True)
    grid, moved = np.unique(times[fastest]), times.copy()
    if len(grid) < 2:
        # One round of readings, as a stream may send.
        return moved if len(np.unique(tags)) < len(tags) else np.full(len(times), grid[0])
    step = np.median(np.diff(grid))
    for lines in others:
        if np.array_equal(own := times[lines], grid):
            continue
        before = grid[np.maximum(grid.searchsorted(own, "right") - 1, 0)]
        if (before == own).all():
            continue
        # With its usual lag left in, a tag half a step behind would fall now to one side, now to the other.
        turn = np.exp(2j * np.pi * (own - before) / step).mean()
        wanted = own - step * (np.angle(turn * np.exp(-0.2j)) + 0.2) / (2 * np.pi) * (abs(turn) > 0.5)
        nearest = grid[((grid[1:] + grid[:-1]) / 2).searchsorted(wanted)]
        distance = np.abs(nearest - wanted)
        order = np.lexsort((distance, nearest))
        fits = np.empty(len(own), dtype=bool)
        fits[order] = np.diff(nearest[order], prepend=-np.inf) > 0
        fits &= distance <= 0.75 * step
        moved[lines] = np.where(fits, nearest, own)
        grid = grid if fits.all() else np.union1d(grid, own[~fits])
    return moved
