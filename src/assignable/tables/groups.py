"""Groups: the products, machines or cavities that share a table, each a process of its own."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

import numpy as np

from assignable.arrays import Array
from assignable.tables import vocabulary as said
from assignable.tables.cells import Column, Sheet, as_list, filled_down, first_places, occurrences, paired
from assignable.tables.names import tidy, words
from assignable.tables.subgroups import subgroups_of
from assignable.tables.table import Layout
from assignable.tables.timeline import Timeline

UNLABELLED, BETWEEN_LABELS = "(blank)", " / "

# Two levels this many standard deviations apart show as two bands in a plot.
_CLEARLY_APART = 2.0
_CHANCE = 1e-4
_VALLEY = 0.6
_MOST_COLUMNS, _MOST_VALUES = 3, 2_000_000


def group_codes(column: Column) -> Array:
    """Where most cells are blank, each label stands for the rows under it, as in merged cells."""
    codes = column.codes
    return filled_down(codes) if codes[0] >= 0 and 2 * np.count_nonzero(codes < 0) >= len(codes) else codes


def read_groups(columns: Sequence[Column]) -> tuple[Array, Array]:
    """A code for each row's group, and the name of each code."""
    each = list(map(group_codes, columns))
    codes = reduce(paired, each, 0 * each[0])
    first = first_places(codes)
    # A label is spelt as in its first row.
    cells = (
        column[np.append(first_places(own), -1)[own[first]]]
        for column, own in zip(columns, each, strict=True)
    )
    labels = [[tidy(cell) or UNLABELLED for cell in as_list(column)] for column in cells]
    return codes, np.array(list(map(BETWEEN_LABELS.join, zip(*labels, strict=True))), dtype=object)


def labels_of(name: str, by: Sequence[str]) -> dict[str, str]:
    """The cells that a row of that group has."""
    return dict(zip(by, name.split(BETWEEN_LABELS, len(by) - 1), strict=True))


def baseline_groups(
    sheet: Sheet,
    layout: Layout,
    names: list[str],
    values: Array,
    timeline: Timeline | None,
    rows: int | None,
    each: int | None,
    pooled: bool,
) -> tuple[str, ...]:
    """The columns that the baseline shows to be groups. With `pooled`, the user has chosen the subgroups."""
    labels = {
        name: group_codes(sheet[name]) for name in names if may_be_a_group(name) and names.count(name) == 1
    }
    labels = {name: codes for name, codes in labels.items() if 0 < codes.max() < len(codes) / 1.5}
    if not labels:
        return ()
    steps = np.arange(len(values))
    if subgroups := subgroups_of(sheet, len(values), layout):
        steps, first = subgroups.numbers, subgroups.first_rows[subgroups.numbers]
        labels = {
            name: codes for name, codes in labels.items() if not pooled or (codes == codes[first]).all()
        }
    order = (
        np.arange(len(values))
        if timeline is None or timeline.instants is None
        else np.argsort(timeline.instants, kind="stable")
    )
    if layout.counts:
        values = np.array(values)
        counts = [layout.columns.index(name) for name in layout.counts]
        values[:, counts] /= np.maximum(values[:, -1:], 1e-9) if isinstance(layout.size, str) else 1
        values = values[:, :-1] if isinstance(layout.size, str) else values
    if each:
        baselines = {name: order[occurrences(codes)[order] < each] for name, codes in labels.items()}
        found = [
            name for name, part in baselines.items() if find_groups({name: labels[name][part]}, values[part])
        ]
        return tuple(found[:1])
    order = order[steps[order] < rows] if rows else order
    return find_groups({name: codes[order] for name, codes in labels.items()}, values[order])


def may_be_a_group(name: str) -> bool:
    return said.VERDICT.isdisjoint(words(name)) and said.CLOCK.isdisjoint(words(name))


def find_groups(labels: dict[str, Array], values: Array) -> tuple[str, ...]:
    """The labels that take turns at clearly different levels, in rows (time, variables) that are in order."""
    rows = max(_MOST_VALUES // values.shape[1], 20_000)
    values, found, within = values[:rows], list[str](), np.zeros(len(values[:rows]), dtype=np.intp)
    while len(found) < _MOST_COLUMNS:
        apart = {
            name: _apart(codes[:rows], within, values, said.core(name) in said.GROUP)
            for name, codes in labels.items()
            if name not in found
        }
        if not apart or max(apart.values()) < _CLEARLY_APART:
            break
        found.append(max(apart, key=apart.__getitem__))
        within = paired(within, labels[found[-1]][:rows])
    return tuple(name for name in labels if name in found)


def _apart(codes: Array, within: Array, values: Array, named: bool) -> float:
    """How far apart the labels' levels are inside the groups so far, in standard deviations; 0 within chance.

    The test is an analysis of variance of the turns, not of the rows: a drift sets any two stretches apart.
    Labels that are `named` as products or machines are groups even so.
    """
    cells = paired(within, codes)
    count, known = cells.max() + 1, within.max() + 1
    order = np.argsort(within, kind="stable")
    turns = np.empty(len(cells), dtype=np.intp)
    turns[order] = np.cumsum((np.diff(cells[order], prepend=-1) != 0) | named) - 1
    if count == known or turns.max() + 1 < 1.5 * count:
        return 0.0
    from scipy.special import fdtrc

    best, parent = 0.0, within[first_places(cells)]
    for column in values.T:
        if (seen := np.isfinite(column)).sum() < 1.5 * count:
            continue
        x, cell = column[seen] - column[seen][0], cells[seen]
        turn = np.unique(turns[seen], return_inverse=True)[1]
        sizes, means = np.bincount(cell, minlength=count), _means(cell, x, count)
        deviation = np.sqrt(np.sum((x - means[cell]) ** 2) / max(len(x) - np.count_nonzero(sizes), 1))
        offsets = (means - _means(within[seen], x, known)[parent])[sizes > 0]
        if (
            not deviation
            or np.ptp(offsets) < max(_CLEARLY_APART, best) * deviation
            or _are_bins(x, cell, deviation)
        ):
            continue
        level, of = _means(turn, x, 0), cell[first_places(turn)]
        own, shared = _means(of, level, count)[of], _means(parent[of], level, known)[parent[of]]
        freedom = len(np.unique(of)) - len(np.unique(parent[of])), len(level) - len(np.unique(of))
        if min(freedom) > 0:
            # A turn's mean is at least as uncertain as independent rows would make it.
            noise = max(np.sum((level - own) ** 2) / freedom[1], deviation**2 * len(level) / len(x))
            if fdtrc(*freedom, np.sum((own - shared) ** 2) / freedom[0] / noise) < _CHANCE / values.shape[1]:
                best = float(np.ptp(offsets) / deviation)
    return best


def _means(codes: Array, values: Array, count: int) -> Array:
    return np.bincount(codes, values, count) / np.maximum(np.bincount(codes, minlength=count), 1)


def _are_bins(values: Array, codes: Array, deviation: float) -> bool:
    """Whether the labels only cut one range of values into classes, such as small and large.

    Values then crowd up to each cut, whereas a histogram has a valley between two groups.
    """
    order = np.argsort(values, kind="stable")
    if len(edges := np.flatnonzero(np.diff(codes[order])) + 1) >= len(np.unique(codes)):
        return False
    for low, high in pairwise(np.split(values[order], edges)):
        places = (low[-1] + high[0]) / 2, np.median(low), np.median(high)
        at_cut, *inside = (np.count_nonzero(np.abs(values - place) < 0.6 * deviation) for place in places)
        if at_cut < _VALLEY * min(inside):
            return False
    return True
