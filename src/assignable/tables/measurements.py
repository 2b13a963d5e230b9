"""From columns whose roles are settled to a Table."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables.cells import Sheet, column_of
from assignable.tables.counts import check_counts, counts_note
from assignable.tables.groups import read_groups
from assignable.tables.limits import check_variables
from assignable.tables.names import counted, listed, quoted, rows_named
from assignable.tables.numbers import marks_of, read_numbers, rough_numbers
from assignable.tables.stated import stated_in
from assignable.tables.subgroups import across_columns, subgroups_of
from assignable.tables.table import ONE_TO_A_ROW, Layout, Table
from assignable.tables.timeline import Timeline, check_order

MOST_NAMES_SHOWN = 60
_MOST_BLANK_COLUMNS_SHOWN = 5

# Sums of squares of anything larger would overflow.
LARGEST = 1e100


def numbers_in(sheet: Sheet, layout: Layout) -> Array:
    """The layout's columns, as (rows, columns) of floats."""
    values = np.empty((len(layout.columns), len(sheet)))
    for place, at in zip(values, sheet.index.require(layout.columns), strict=True):
        place[:] = read_numbers(sheet.columns[at], sheet.index.names[at], layout, sheet.decimal)
    return values.T


def checked(values: Array, layout: Layout) -> tuple[Array, list[str]]:
    """Values (rows, ..., columns) with the user's codes for 'missing' blanked, and notes on the blanks."""
    if layout.subgroup != ONE_TO_A_ROW:
        check_variables(values.shape[-1])
    if codes := list(filter(marks_of, layout.missing)):
        numbers = rough_numbers(column_of(codes))
        values = np.where(np.isin(values, np.append(numbers, -numbers[np.isinf(numbers)])), np.nan, values)
    complete = values.max(initial=0) <= LARGEST and values.min(initial=0) >= -LARGEST
    if not complete and (beyond := np.abs(values) > LARGEST).any():
        row, *_, column = place = np.unravel_index(beyond.argmax(), values.shape)
        fault, code = ("infinite", "inf") if np.isinf(values[place]) else ("too large", values[place])
        raise InputError(
            f"row {row + 1}, column {quoted(layout.columns[column])}: the value is {fault}. "
            f"Correct it, or take it as a blank with --missing {code}."
        )
    if layout.counts:
        check_counts(values.reshape(-1, values.shape[-1]), layout)
    if complete:
        return values, []
    blank = np.asarray(np.isnan(values).reshape(len(values), -1, values.shape[-1]).any(axis=1))
    columns = np.flatnonzero(blank.any(axis=0))
    places = [
        f"{quoted(layout.columns[at])} in {rows_named(np.flatnonzero(blank[:, at]))}"
        for at in columns[:_MOST_BLANK_COLUMNS_SHOWN]
    ]
    if len(columns) > len(places):
        places.append(f"and in {counted(len(columns) - len(places), 'more column')}")
    return values, [f"Blank (missing) values keep their place in time: {'; '.join(places)}."]


def arranged(
    values: Array,
    layout: Layout,
    source: str,
    notes: Sequence[str],
    sheet: Sheet | None = None,
    timeline: Timeline | None = None,
) -> Table:
    """Of checked values in time order: (rows, columns), or already (time, subgroup, variables)."""
    names, rows, notes = layout.columns, np.arange(len(values)), list(notes)
    positions = np.arange(len(names))[None]  # (repeat, variable): the columns that hold each variable
    codes = groups = stamps = stages = stated = None
    if layout.by and sheet is not None:
        codes, groups = read_groups([sheet[name] for name in layout.by])
    if values.ndim == 2 and layout.subgroup == ONE_TO_A_ROW:
        names, positions = across_columns(layout.columns)
        check_variables(len(names))
        values = values[:, positions]
        notes.append(f"Each row is a subgroup of {len(positions)}, from columns {listed(layout.columns)}.")
    elif values.ndim == 2 and (subgroups := subgroups_of(sheet, len(values), layout, codes)):
        values, rows = subgroups.arrange(values), subgroups.first_rows
        notes += subgroups.notes(layout.subgroup)
    if codes is not None and groups is not None:
        codes, groups = codes[rows], groups[codes[rows]]
    if sheet is not None and sheet.asides:
        columns = {
            name: [layout.columns[at] for at in own] for name, own in zip(names, positions.T, strict=True)
        }
        stated, doubts = stated_in(sheet, columns, layout)
        notes += doubts
    if sheet is not None and sheet.stage:
        stage, labels = read_groups([sheet[sheet.stage]])
        stages = labels[stage[rows]]
        notes.append(f"Stages: {sheet.stage}.")
    if timeline is not None:
        stamps = timeline.stamps[rows]
        notes += [*timeline.notes, *check_order(timeline, rows, codes, accept_any=layout.order == "file")]
    monitored = _monitored(names[:-1] if isinstance(layout.size, str) else names)
    said = (monitored, *([counts_note(layout)] if layout.counts else ()), *notes)
    values = values if values.ndim == 3 else values[:, None]
    return Table(values, names, layout, said, source, stamps, groups, stages, stated or {})


@lru_cache(maxsize=16)
def _monitored(names: Sequence[str]) -> str:
    return f"Monitored: {listed(names, MOST_NAMES_SHOWN)}."
