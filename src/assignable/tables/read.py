"""The one reader behind the command, the library, the pipeline and the endpoint."""

from __future__ import annotations

import io
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from assignable.errors import InputError
from assignable.tables.assemble import assemble
from assignable.tables.formats.files import Upload, file_sheet
from assignable.tables.formats.memory import memory_sheet
from assignable.tables.margins import drop_spacers, trim_margins
from assignable.tables.names import UNNAMED, NameIndex, listed, quoted
from assignable.tables.plain import array_table, as_array, is_array, name_array, plain_table, shape_like
from assignable.tables.roles import Roles, guess_roles, hints, holds_repeats
from assignable.tables.sheet import Sheet
from assignable.tables.subgroups import across_columns, is_numbered
from assignable.tables.table import ONE_TO_A_ROW, Layout, Table

__all__ = ["Upload", "load_sheet", "read_like", "read_table", "source_name"]

_SUBGROUP_FORMS = f" --subgroup takes a column, a size or {ONE_TO_A_ROW!r}."


def read_table(
    source: Any,
    columns: Sequence[str] | str | None = None,
    time: str | None = None,
    subgroup: str | int | None = None,
    **options: Any,
) -> Table:
    """Reads measurements, and works out whatever is not given.

    Args:
        source: a path, an open file, an Upload, a DataFrame, an array, a list of rows, one row, or a Table.
        columns: the variables to monitor. By default, every column that holds measurements.
        time: the column that says when.
        subgroup: the column that names each row's subgroup, a fixed size, or "rows" for one to a row.
        options: the other fields of Layout.

    >>> table = read_table([{"sample": 1, "width": 7.94}, {"sample": 2, "width": 7.95}])
    >>> table.names, table.values.shape
    (('width',), (2, 1, 1))
    """
    layout = Layout().with_options(columns=columns, time=time, subgroup=subgroup, **options)
    name = source_name(source)
    try:
        if isinstance(source, Table):
            return (
                _select(source, layout.columns)
                if layout.columns not in ((), source.layout.columns)
                else source
            )
        if is_array(source):
            return array_table(*name_array(as_array(source, layout), layout), name)
        sheet = load_sheet(source, layout, monitor_all=not layout.columns and subgroup != ONE_TO_A_ROW)
        return _first_table(sheet, layout, name)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error.__cause__


def read_like(source: Any, layout: Layout, **options: Any) -> Table:
    """Reads more of the data that `layout` came from.

    Columns are matched by name, in any order and letter case. Others are ignored; the time may be absent.
    """
    if options:
        layout = layout.with_options(**options)
    name = source_name(source)
    try:
        if (table := plain_table(source, layout, name)) is not None:
            return table
        if isinstance(source, Table):
            by_row = layout.subgroup == ONE_TO_A_ROW
            return _select(source, across_columns(layout.columns)[0] if by_row else layout.columns)
        if is_array(source):
            return array_table(*shape_like(as_array(source, layout), layout), name)
        return _later_table(load_sheet(source, layout), layout, name, time_required="time" in options)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error.__cause__


def source_name(source: Any) -> str:
    """A file's name without its folders, which have no place in a report that is passed on."""
    if isinstance(source, Table):
        return source.source
    if isinstance(source, Upload):
        return source.name
    return Path(source).name or str(source) if isinstance(source, str | os.PathLike) else "the data"


def load_sheet(source: Any, layout: Layout, monitor_all: bool = False) -> Sheet:
    if isinstance(source, io.IOBase):
        content = source.read()
        source = Upload(source_name(source), content.encode() if isinstance(content, str) else content)
    if isinstance(source, Upload | str | os.PathLike):
        sheet = trim_margins(replace(file_sheet(source, layout, monitor_all), from_file=True))
    else:
        sheet = memory_sheet(source)
    if not len(sheet):
        raise InputError("it has no rows of data.")
    return sheet


def _select(table: Table, names: tuple[str, ...]) -> Table:
    if names == table.names:
        return table
    values = table.values[:, :, NameIndex(table.names).require(names)]
    return replace(table, values=values, names=names, layout=replace(table.layout, columns=names))


def _subgroup_column(sheet: Sheet, layout: Layout) -> int | None:
    if not isinstance(layout.subgroup, str) or layout.subgroup == ONE_TO_A_ROW:
        return None
    return sheet.index.require([layout.subgroup], _SUBGROUP_FORMS)[0]


def _first_table(sheet: Sheet, layout: Layout, source: str) -> Table:
    time = None if layout.time is None else sheet.index.require([str(layout.time)])[0]
    roles = guess_roles(sheet, layout, time, _subgroup_column(sheet, layout))
    names = sheet.index.names
    if layout.subgroup is None and roles.subgroup is None and holds_repeats(sheet, roles):
        layout = replace(layout, subgroup=ONE_TO_A_ROW)
    if layout.subgroup == ONE_TO_A_ROW and not layout.columns:
        roles = _numbered_only(roles, names)
    if not roles.measurements:
        others = listed([f"{quoted(names[at])} ({reason})" for at, reason in roles.left_out.items()])
        raise InputError(
            f"no column holds measurements{others and ': ' + others}. Name them with --columns, "
            "or check --delimiter and --header-row."
        )
    if layout.order == "time" and roles.time is None:
        raise InputError("--order time needs a time column. Name one with --time.")
    layout = replace(
        layout,
        columns=tuple(names[at] for at in roles.measurements),
        time=None if roles.time is None else names[roles.time],
        subgroup=layout.subgroup if roles.subgroup is None else names[roles.subgroup],
    )
    sheet.index.require(layout.columns)  # Later tables are matched by name, so none may stand twice.
    sheet = sheet.noting(*hints(sheet, roles, layout))
    return assemble(drop_spacers(sheet, roles.measurements), _without_padding(roles, sheet), layout, source)


def _numbered_only(roles: Roles, names: Sequence[str]) -> Roles:
    """Beside x1 to x5, a worksheet often has their mean and range."""
    repeats = [at for at in roles.measurements if is_numbered(names[at])]
    if len(repeats) < 2:
        return roles
    others = {at: "not numbered like the others" for at in roles.measurements if at not in repeats}
    return replace(roles, measurements=repeats, left_out=roles.left_out | others)


def _without_padding(roles: Roles, sheet: Sheet) -> Roles:
    """A column with neither a name nor a value, as a delimiter at the end of each line makes, is no news."""
    left_out = {
        at: reason
        for at, reason in roles.left_out.items()
        if not (sheet.columns[at].name.startswith(UNNAMED) and sheet.columns[at].kind() == "blank")
    }
    return replace(roles, left_out=left_out)


def _later_table(sheet: Sheet, layout: Layout, source: str, time_required: bool) -> Table:
    measurements, subgroup = sheet.index.require(layout.columns), _subgroup_column(sheet, layout)
    if time_required:
        sheet.index.require([str(layout.time)])
    time = None if layout.time is None else sheet.index.find(layout.time)
    return assemble(drop_spacers(sheet, measurements), Roles(measurements, time, subgroup), layout, source)
