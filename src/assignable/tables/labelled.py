"""A user's labelled windows: one window to a row, or in long form with one row to a time step."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables.cells import Sheet, as_list, filled_down, paired
from assignable.tables.formats.margins import drop_spacers
from assignable.tables.limits import check_variables
from assignable.tables.measurements import checked, numbers_in
from assignable.tables.names import NameIndex, fold, quoted, tidy
from assignable.tables.read import load_sheet, naming
from assignable.tables.roles import EMPTY, MEASUREMENT, NO_NAME, TEXT, Role, roles_of
from assignable.tables.subgroups import Subgroups, across_columns, by_label, is_numbered, run_sizes
from assignable.tables.table import ONE_TO_A_ROW, Layout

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
    with naming(source):
        # No column is a variable of its own yet, so the limit on those does not apply.
        sheet = load_sheet(source, replace(layout, subgroup=ONE_TO_A_ROW))
        window_column, roles = _find(sheet, window, _WINDOW_NAMES), roles_of(sheet, layout)
        label = _find(sheet, label, _LABEL_NAMES) or _only_text(roles)
        sheet = drop_spacers(sheet, [name for name in sheet.index.names if name != label])
        labels = np.array(list(map(tidy, as_list(sheet[label]))), dtype=object)
        roles = [each for each in roles if each.name not in (label, window_column)]
        if window_column and _is_long(sheet, window_column, named=window is not None):
            return _long_form(sheet, labels, roles, window_column, layout)
        return _one_to_a_row(sheet, labels, roles, layout)


def _find(sheet: Sheet, given: str | None, usual: Sequence[str]) -> str | None:
    found = [given] if given is not None else [name for name in usual if name in sheet]
    return sheet.index.spelt(found[:1])[0] if found else None


def _only_text(roles: list[Role]) -> str:
    texts = [each.name for each in roles if each.role == TEXT and fold(each.name) not in _WINDOW_NAMES]
    if len(texts) != 1:
        raise InputError("it is not clear which column holds each window's class. Call that column 'label'.")
    return texts[0]


def _is_long(sheet: Sheet, window: str, named: bool) -> bool:
    """Ids that recur mark long form. But beside many numbered columns, a mere 'id' may be a machine's."""
    if (
        not named
        and not fold(window).startswith("window")
        and sum(map(is_numbered, sheet.index.names)) >= _FEWEST_STEPS
    ):
        return False
    return len(by_label(sheet[window].codes, window).sizes) < len(sheet)


def _numbers(sheet: Sheet, names: Sequence[str], layout: Layout) -> Array:
    if not names:
        raise InputError("no column holds measurements.")
    layout = replace(layout, columns=tuple(names), subgroup=ONE_TO_A_ROW)
    return checked(numbers_in(sheet, layout), layout)[0]


def _require_labels(labels: Array, rows: Array) -> Array:
    if len(unlabelled := rows[labels[rows] == ""]):
        raise InputError(f"row {unlabelled[0] + 1} has no label.")
    return labels[rows].astype(str)


def _one_to_a_row(sheet: Sheet, labels: Array, roles: list[Role], layout: Layout) -> Windows:
    steps = [
        each.name for each in roles if is_numbered(each.name) and each.role not in (TEXT, EMPTY, NO_NAME)
    ]
    if len(steps) < 2:
        raise InputError(
            "it holds no windows. Give numbered columns (label,t1,t2,...), or a column 'window' "
            "that is the same in all rows of one window."
        )
    names, places = across_columns(steps)
    if len(names) == 1 and len(layout.columns) <= 1:
        names = layout.columns or ("value" if names == ("t",) else names[0],)
    elif layout.columns:
        names, places = layout.columns, places[:, NameIndex(names).require(layout.columns)]
    check_variables(len(names))
    windows = _numbers(sheet, steps, layout)[:, places][:, :, None, :]
    return Windows(windows, _require_labels(labels, np.arange(len(labels))), names)


def _long_form(sheet: Sheet, labels: Array, roles: list[Role], window: str, layout: Layout) -> Windows:
    subgroup = sheet.index.spelt([layout.subgroup])[0] if isinstance(layout.subgroup, str) else None
    names = layout.columns or tuple(
        each.name for each in roles if each.role == MEASUREMENT and each.name != subgroup
    )
    check_variables(len(names))
    grouping = by_label(sheet[window].codes, window)
    sizes, first_rows = grouping.sizes, grouping.first_rows

    def window_name(number: int) -> str:
        return f"window {quoted(sheet[window].text(first_rows[number]))}"

    if len(odd := np.flatnonzero(sizes != sizes[0])):
        raise InputError(
            f"{window_name(odd[0])} has {sizes[odd[0]]} rows, but {window_name(0)} has {sizes[0]}. "
            "All windows must be equally long, each with its rows together."
        )
    given = grouping.arrange(labels[:, None])[:, :, 0]
    if len(mixed := np.flatnonzero(((given != given[:, :1]) & (given != "")).any(axis=1))):
        raise InputError(f"{window_name(mixed[0])} needs one label, given in its first row or in every row.")
    size = _subgroup_size(sheet, subgroup, grouping, layout)
    windows = grouping.arrange(_numbers(sheet, names, layout)).reshape(len(sizes), -1, size, len(names))
    return Windows(windows, _require_labels(labels, first_rows), names)


def _subgroup_size(sheet: Sheet, subgroup: str | None, windows: Subgroups, layout: Layout) -> int:
    if subgroup is None:
        sizes = {int(layout.subgroup or 1)}
    else:
        sizes = set(run_sizes(paired(windows.numbers, filled_down(sheet[subgroup].codes))).tolist())
    if len(sizes) > 1 or windows.sizes[0] % min(sizes):
        raise InputError("its windows do not divide into subgroups of one size.")
    return min(sizes)
