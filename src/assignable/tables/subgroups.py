"""Arranges rows of measurements (rows, variables) as subgroups (time, subgroup, variables)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables.cells import Sheet, filled_down, occurrences, paired
from assignable.tables.limits import MAX_CELLS, check_limit
from assignable.tables.names import counted, listed, quoted, rows_named
from assignable.tables.table import ONE_TO_A_ROW, Layout

_NUMBERED = re.compile(r"(.*?)(?:[\s_.-]+t|[\s_.#(\[-]*)(\d{1,9})[)\]]?")
# Short subgroups are padded to the longest. Beyond a small table, that may multiply its size only so far.
_FREE_CELLS = 1_000_000
_MOST_PADDING = 10


@dataclass(frozen=True)
class Subgroups:
    """Each row's subgroup, numbered in the order of their first rows."""

    numbers: Array

    @property
    def sizes(self) -> Array:
        return np.bincount(self.numbers)

    @property
    def first_rows(self) -> Array:
        return np.flatnonzero(np.diff(np.maximum.accumulate(self.numbers), prepend=-1))

    def arrange(self, values: Array) -> Array:
        if (np.diff(self.numbers) < 0).any():
            values = values[np.argsort(self.numbers, kind="stable")]
        sizes = self.sizes
        shape = (len(sizes), int(sizes.max()), values.shape[1])
        if sizes.min() == shape[1]:
            return values.reshape(shape)
        largest = f"Subgroup {sizes.argmax() + 1} has {shape[1]:,} rows: check --subgroup."
        limit = min(MAX_CELLS, max(_FREE_CELLS, _MOST_PADDING * values.size))
        check_limit(shape[0] * shape[1] * shape[2], limit, "cells once its subgroups are made equal", largest)
        arranged = np.full(shape, np.nan)
        arranged[np.arange(shape[1]) < sizes[:, None]] = values
        return arranged

    def notes(self, by: str | int | None) -> list[str]:
        sizes, origin = self.sizes, "consecutive rows" if isinstance(by, int) else f"from column {quoted(by)}"
        usual = int(np.bincount(sizes).argmax()) if len(sizes) > 2 else int(sizes.max())
        notes = [
            f"Took {counted(len(sizes), 'subgroup')} of {usual} {origin}; a row in the results is a subgroup."
        ]
        if len(odd := np.flatnonzero(sizes != usual)):
            which = rows_named(odd, "subgroup")
            notes.append(f"Of another size than {usual}: {which} (of size {listed(sizes[odd].tolist(), 5)}).")
        return notes


def run_sizes(labels: Array) -> Array:
    return np.diff(np.flatnonzero(np.diff(filled_down(labels), prepend=-2)), append=len(labels))


def subgroups_of(
    sheet: Sheet | None, rows: int, layout: Layout, groups: Array | None = None
) -> Subgroups | None:
    if isinstance(layout.subgroup, int) and layout.subgroup > 1:
        size = min(layout.subgroup, rows)
        return Subgroups(
            np.arange(rows) // size if groups is None else paired(groups, occurrences(groups) // size)
        )
    if sheet is not None and isinstance(layout.subgroup, str) and layout.subgroup != ONE_TO_A_ROW:
        return by_label(sheet[layout.subgroup].codes, layout.subgroup, groups)
    return None


def by_label(labels: Array, name: str, groups: Array | None = None) -> Subgroups:
    """A label that comes back later, such as a shift's, starts a new subgroup. But where no label ever
    repeats in the next row (1, 2, 3, 1, 2, 3), the subgroups were stacked piece by piece."""
    if labels[0] < 0:
        raise InputError(f"row 1, column {quoted(name)}: it names no subgroup.")
    groups = 0 * labels if groups is None else groups
    labels, order = paired(groups, filled_down(labels)), np.argsort(groups, kind="stable")
    runs = np.empty_like(labels)
    runs[order] = np.cumsum(np.diff(labels[order], prepend=-1) != 0)
    stacked = runs.max() == len(labels) and not groups.any()
    return Subgroups(labels if stacked else paired(groups, runs))


def is_numbered(name: str) -> bool:
    return bool(_NUMBERED.fullmatch(name))


def across_columns(names: Sequence[str]) -> tuple[tuple[str, ...], Array]:
    """The variables in columns such as a_1, a_2, b_1, b_2, and those columns' positions (repeat, variable).

    Columns that are not numbered, such as left, middle and right, are repeats of one variable.
    """
    stems: dict[str, list[tuple[int, int]]] = {}
    for position, name in enumerate(names):
        if not (match := _NUMBERED.fullmatch(name)):
            return ("value",), np.arange(len(names))[:, None]
        stems.setdefault(match[1] or "value", []).append((int(match[2]), position))
    if len({len(members) for members in stems.values()}) > 1:
        counts = listed([f"{len(members)} of {quoted(stem)}" for stem, members in stems.items()])
        raise InputError(f"each variable needs as many columns, but there are {counts}. Give --columns.")
    positions = [[position for _, position in sorted(members)] for members in stems.values()]
    return tuple(stems), np.array(positions).T
