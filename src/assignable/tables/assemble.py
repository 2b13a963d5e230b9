"""From a sheet and the roles of its columns to a Table."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables.limits import check_variables
from assignable.tables.names import counted, listed, quoted, rows_named
from assignable.tables.numbers import read_numbers, reading
from assignable.tables.roles import Roles
from assignable.tables.sheet import Sheet
from assignable.tables.subgroups import Grouping, across_columns, by_label, by_size
from assignable.tables.table import ONE_TO_A_ROW, Layout, Table
from assignable.tables.timeline import check_order, read_timeline, sorted_by_time

_MOST_NAMES_SHOWN = 60
_MOST_BLANK_COLUMNS_SHOWN = 5

# Sums of squares of anything larger would overflow.
LARGEST = 1e100


def assemble(sheet: Sheet, roles: Roles, layout: Layout, source: str) -> Table:
    """`layout.columns` name `roles.measurements`, in the spelling that results will use."""
    if layout.subgroup != ONE_TO_A_ROW:
        check_variables(len(roles.measurements))
    values, value_notes = checked(measurements(sheet, roles.measurements, layout), layout)
    labels = None if roles.subgroup is None else sheet.columns[roles.subgroup].cells
    timeline = None if roles.time is None else read_timeline(sheet, roles.time, layout)
    if layout.order == "time" and timeline is not None:
        timeline, order = sorted_by_time(timeline)
        values, labels = values[order], None if labels is None else labels[order]

    values, names, grouping, subgroup_notes = in_subgroups(values, layout, labels)
    notes = [monitored_note(names), *_role_notes(sheet, roles), *subgroup_notes, *sheet.notes, *value_notes]
    stamps = None
    if timeline is not None:
        rows = None if grouping is None else grouping.first_rows
        notes += [*timeline.notes, *check_order(timeline, rows, accept_any=layout.order == "file")]
        stamps = timeline.stamps if rows is None else timeline.stamps[rows]
    return Table(values, names, layout, tuple(notes), source, stamps)


def measurements(sheet: Sheet, positions: list[int], layout: Layout) -> Array:
    """Those columns as (rows, columns) of floats."""
    if sheet.block is not None and (block := sheet.block(positions)) is not None:
        return block
    values = np.empty((len(positions), len(sheet)))
    for place, at in zip(values, positions, strict=True):
        column = sheet.columns[at]
        place[:] = read_numbers(column.part(None, None), column.name, layout, sheet.decimal)
    return values.T


def checked(values: Array, layout: Layout) -> tuple[Array, list[str]]:
    """Values (rows, ..., columns) with the user's codes for 'missing' blanked, and notes on the blanks."""
    if codes := [each.value(".") for word in layout.missing if (each := reading(word))]:
        values = np.where(
            np.isin(values, codes + [-code for code in codes if np.isinf(code)]), np.nan, values
        )
    if values.max(initial=0) <= LARGEST and values.min(initial=0) >= -LARGEST:
        return values, []
    if (beyond := (values > LARGEST) | (values < -LARGEST)).any():
        row, *_, column = place = np.unravel_index(beyond.argmax(), values.shape)
        fault, code = ("infinite", "inf") if np.isinf(values[place]) else ("too large", values[place])
        raise InputError(
            f"row {row + 1}, column {quoted(layout.columns[column])}: the value is {fault}. "
            f"Correct it, or take it as a blank with --missing {code}."
        )
    blank = np.asarray(np.isnan(values).reshape(len(values), -1, values.shape[-1]).any(axis=1))
    columns = np.flatnonzero(blank.any(axis=0))
    places = [
        f"{quoted(layout.columns[at])} in {rows_named(np.flatnonzero(blank[:, at]))}"
        for at in columns[:_MOST_BLANK_COLUMNS_SHOWN]
    ]
    if len(columns) > len(places):
        places.append(f"and in {counted(len(columns) - len(places), 'more column')}")
    return values, [f"Blank (missing) values keep their place in time: {'; '.join(places)}."]


def in_subgroups(
    values: Array, layout: Layout, labels: Array | None = None
) -> tuple[Array, tuple[str, ...], Grouping | None, list[str]]:
    """Rows (rows, columns) as (time, subgroup, variables), the variables' names, the grouping and notes."""
    if labels is not None:
        grouping, origin = by_label(labels, str(layout.subgroup)), f"from column {quoted(layout.subgroup)}"
    elif layout.subgroup == ONE_TO_A_ROW:
        names, positions = across_columns(layout.columns)
        check_variables(len(names))
        note = f"Each row is a subgroup of {len(positions)}, from columns {listed(layout.columns)}."
        return values[:, positions], names, None, [note]
    elif isinstance(layout.subgroup, int) and layout.subgroup > 1:
        grouping, origin = by_size(len(values), layout.subgroup), "consecutive rows"
    else:
        return values[:, None, :], layout.columns, None, []
    return grouping.arrange(values), layout.columns, grouping, grouping.notes(origin)


@lru_cache(maxsize=16)
def monitored_note(names: Sequence[str]) -> str:
    return f"Monitored: {listed(names, _MOST_NAMES_SHOWN)}."


def _role_notes(sheet: Sheet, roles: Roles) -> list[str]:
    notes = [] if roles.time is None else [f"Time: {sheet.columns[roles.time].name}."]
    if left_out := [f"{sheet.columns[at].name} ({reason})" for at, reason in roles.left_out.items()]:
        notes.append(f"Not monitored: {listed(left_out, _MOST_NAMES_SHOWN)}.")
    return notes
