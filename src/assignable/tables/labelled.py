"""A user's labelled windows: one window to a row, or in long form with one row to a time step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables.assemble import checked, measurements
from assignable.tables.limits import check_variables
from assignable.tables.margins import drop_spacers
from assignable.tables.names import NameIndex, fold, quoted, tidy
from assignable.tables.read import load_sheet, source_name
from assignable.tables.roles import EMPTY, MEASUREMENT, TEXT, role_of
from assignable.tables.sheet import Sheet
from assignable.tables.subgroups import Grouping, across_columns, by_label, is_numbered, run_starts
from assignable.tables.table import Layout, stamp_text

_LABEL_NAMES = ("label", "pattern", "class", "category", "target")
_WINDOW_NAMES = ("window", "windowid", "incident", "incidentid", "case", "caseid", "series", "seriesid", "id")
_FEWEST_STEPS = 8


class Windows(NamedTuple):
    windows: Array  # (windows, time, subgroup, variables)
    labels: Array  # (windows,) of text, as the user wrote it
    names: tuple[str, ...]


def read_windows(
    source: Any,
    columns: Sequence[str] | None = None,
    label: str | None = None,
    window: str | None = None,
    subgroup: str | int | None = None,
    **options: Any,
) -> Windows:
    """Reads `label,t1,t2,...` (or `label,a_1,a_2,...,b_1,b_2,...`), or `window,label,a,b`.

    Args:
        columns: the variables, in the order wanted. A lone variable in one-to-a-row form takes this name.
        label, window: those columns' names, if they are not the usual ones.
        subgroup: in long form, a column or a size that groups a window's rows.
        options: as for `read_table`.
    """
    layout = Layout().with_options(columns=columns, subgroup=subgroup, **options)
    try:
        sheet = load_sheet(source, layout)
        label_at = _label_column(sheet, label, layout)
        window_at = _find(sheet, window, _WINDOW_NAMES)
        sheet = drop_spacers(sheet, [at for at in range(len(sheet.columns)) if at != label_at])
        labels = np.array(
            [tidy(stamp_text(cell) or "") for cell in sheet.columns[label_at].cells], dtype=object
        )
        if window_at is not None and _is_long(sheet, window_at, named=window is not None):
            return _long_form(sheet, labels, label_at, window_at, layout)
        return _one_to_a_row(sheet, labels, {label_at, window_at}, layout)
    except InputError as error:
        raise InputError(f"{source_name(source)}: {error}") from error.__cause__


def _find(sheet: Sheet, given: str | None, usual: Sequence[str]) -> int | None:
    if given is not None:
        return sheet.index.require([given])[0]
    return next((at for name in usual if (at := sheet.index.find(name)) is not None), None)


def _label_column(sheet: Sheet, given: str | None, layout: Layout) -> int:
    if (at := _find(sheet, given, _LABEL_NAMES)) is not None:
        return at
    texts = [
        at
        for at, column in enumerate(sheet.columns)
        if fold(column.name) not in _WINDOW_NAMES and role_of(column, layout) == TEXT
    ]
    if len(texts) != 1:
        raise InputError("it is not clear which column holds each window's class. Call that column 'label'.")
    return texts[0]


def _is_long(sheet: Sheet, window_at: int, named: bool) -> bool:
    """Ids that recur mark long form. But beside many numbered columns, a mere 'id' may be a machine's."""
    ids = sheet.columns[window_at]
    steps = sum(is_numbered(column.name) for column in sheet.columns)
    if not named and not fold(ids.name).startswith("window") and steps >= _FEWEST_STEPS:
        return False
    return len(by_label(ids.cells, ids.name).starts) < len(sheet)


def _numbers(sheet: Sheet, positions: list[int], layout: Layout) -> Array:
    if not positions:
        raise InputError("no column holds measurements.")
    names = tuple(sheet.columns[at].name for at in positions)
    sheet.index.require(names)
    return checked(measurements(sheet, positions, layout), replace(layout, columns=names))[0]


def _require_labels(labels: Array, rows: Array) -> Array:
    if len(unlabelled := rows[labels[rows] == ""]):
        raise InputError(f"row {unlabelled[0] + 1} has no label.")
    return labels[rows].astype(str)


def _one_to_a_row(sheet: Sheet, labels: Array, taken: set[int | None], layout: Layout) -> Windows:
    positions = [
        at
        for at, column in enumerate(sheet.columns)
        if at not in taken
        and is_numbered(column.name)
        and role_of(column, layout) not in (TEXT, EMPTY, "no name")
    ]
    if len(positions) < 2:
        raise InputError(
            "it holds no windows. Give numbered columns (label,t1,t2,...), or a column 'window' "
            "that is the same in all rows of one window."
        )
    names, places = across_columns([sheet.columns[at].name for at in positions])
    if len(names) == 1 and len(layout.columns) <= 1:
        names = layout.columns or ("value" if names == ("t",) else names[0],)
    elif layout.columns:
        names, places = layout.columns, places[:, NameIndex(names).require(layout.columns)]
    check_variables(len(names))
    windows = _numbers(sheet, positions, layout)[:, places][:, :, None, :]
    return Windows(windows, _require_labels(labels, np.arange(len(labels))), names)


def _long_form(sheet: Sheet, labels: Array, label_at: int, window_at: int, layout: Layout) -> Windows:
    subgroup_at = sheet.index.require([layout.subgroup])[0] if isinstance(layout.subgroup, str) else None
    positions = sheet.index.require(layout.columns) or [
        at
        for at, column in enumerate(sheet.columns)
        if at not in (label_at, window_at, subgroup_at) and role_of(column, layout) == MEASUREMENT
    ]
    check_variables(len(positions))
    ids = sheet.columns[window_at]
    grouping = by_label(ids.cells, ids.name)
    sizes, first_rows = grouping.sizes, grouping.first_rows

    def window_name(number: int) -> str:
        return f"window {quoted(stamp_text(ids.cells[first_rows[number]]))}"

    if len(odd := np.flatnonzero(sizes != sizes[0])):
        raise InputError(
            f"{window_name(odd[0])} has {sizes[odd[0]]} rows, but {window_name(0)} has {sizes[0]}. "
            "All windows must be equally long, each with its rows together."
        )
    given = grouping.arrange(labels[:, None])[:, :, 0]
    if len(mixed := np.flatnonzero(((given != given[:, :1]) & (given != "")).any(axis=1))):
        raise InputError(f"{window_name(mixed[0])} needs one label, given in its first row or in every row.")
    size = _subgroup_size(sheet, subgroup_at, grouping, layout)
    windows = grouping.arrange(_numbers(sheet, positions, layout)).reshape(
        len(sizes), -1, size, len(positions)
    )
    names = layout.columns or tuple(sheet.columns[at].name for at in positions)
    return Windows(windows, _require_labels(labels, first_rows), names)


def _subgroup_size(sheet: Sheet, subgroup_at: int | None, windows: Grouping, layout: Layout) -> int:
    if subgroup_at is None:
        sizes = {int(layout.subgroup or 1)}
    else:
        starts = np.union1d(run_starts(sheet.columns[subgroup_at].cells), windows.starts)
        sizes = set(Grouping(starts, len(sheet)).sizes.tolist())
    if len(sizes) > 1 or windows.sizes[0] % min(sizes):
        raise InputError("its windows do not divide into subgroups of one size.")
    return min(sizes)
