"""The one reader behind the command, the library, the pipeline and the endpoint.

It makes one pass: from bytes to a sheet, from the sheet to the roles of its columns, and on to measurements.
"""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables import roles
from assignable.tables.arrays import first_array, is_array, later_array
from assignable.tables.cells import Sheet
from assignable.tables.counts import settle_counts
from assignable.tables.formats.files import Upload, file_sheet
from assignable.tables.formats.margins import drop_spacers
from assignable.tables.formats.memory import memory_sheet, ready_numbers
from assignable.tables.groups import baseline_groups
from assignable.tables.long_form import settle_long_form, widen
from assignable.tables.measurements import MOST_NAMES_SHOWN, arranged, checked, numbers_in
from assignable.tables.names import NameIndex, listed, quoted
from assignable.tables.subgroups import across_columns
from assignable.tables.table import ONE_TO_A_ROW, Layout, Table, as_names
from assignable.tables.timeline import Timeline, order_in_time, read_timeline

__all__ = ["Upload", "as_rereadable", "load_sheet", "naming", "read_like", "read_table"]


def read_table(
    source: Any,
    columns: Sequence[str] | str | None = None,
    time: str | None = None,
    subgroup: str | int | None = None,
    *,
    context: Sequence[str] | str | None = None,
    stage: str | None = None,
    baseline_rows: int | None = None,
    baseline_each: int | None = None,
    **options: Any,
) -> Table:
    """Reads measurements, and works out whatever is not given.

    Args:
        source: a path, an open file, an Upload, a DataFrame, an array, a list of rows, one row, or a Table.
        columns: the variables to monitor. By default, every column that holds measurements.
        time: the column that says when.
        subgroup: the column that names each row's subgroup, a fixed size, or "rows" for one to a row.
        context: columns to read even if `columns` leaves them out, or if they would pass for labels.
        stage: the column that names the user's own stages. It is taken for nothing else.
        baseline_rows, baseline_each: the rows in which groups are looked for; all by default.
        options: the other fields of Layout.

    >>> table = read_table([{"sample": 1, "width": 7.94}, {"sample": 2, "width": 7.95}])
    >>> table.names, table.values.shape
    (('width',), (2, 1, 1))
    """
    layout = Layout().with_options(columns=columns, time=time, subgroup=subgroup, **options)
    with naming(source) as name:
        _require_stages(source, stage)
        if isinstance(source, Table):
            return (
                source if layout.columns in ((), source.layout.columns) else _select(source, layout.columns)
            )
        if is_array(source):
            return first_array(source, layout, name)
        sheet, chosen = _staged(load_sheet(source, layout), stage, layout), bool(layout.columns)
        if (layout := settle_long_form(sheet, layout)).long:
            sheet = widen(sheet, layout, first=True)
        layout, others = roles.settle_columns(sheet, layout)
        explaining = sheet.index.spelt(tuple(dict.fromkeys(as_names(context))))
        layout = replace(layout, columns=tuple(dict.fromkeys((*layout.columns, *explaining))))
        layout, others = settle_counts(
            sheet, layout, [each for each in others if each.name not in explaining], chosen
        )
        roles.require_measurements(layout, others)
        if layout.order == "time" and layout.time is None:
            raise InputError("--order time needs a time column. Name one with --time.")
        layout = replace(layout, one_mark=_has_one_mark(sheet, layout))
        ready = None if layout.long else ready_numbers(source, layout.columns)
        sheet, values, timeline = _in_order(drop_spacers(sheet, layout.columns), layout, layout.time, ready)
        notes = [] if layout.time is None else [f"Time: {layout.time}."]
        if layout.by is None:
            labels = [each.name for each in others if each.role in roles.LABELS]
            by = baseline_groups(
                sheet, layout, labels, values, timeline, baseline_rows, baseline_each, subgroup is not None
            )
            layout, others = replace(layout, by=by), [each for each in others if each.name not in by]
            if by:
                notes.append(
                    f"The values of {' and '.join(map(quoted, by))} take turns in the baseline at clearly "
                    "different levels, so each is taken as a process of its own. --by none pools them."
                )
        if left_out := roles.left_out(others):
            notes.append(f"Not monitored: {listed(left_out, MOST_NAMES_SHOWN)}.")
        return arranged(
            values, layout, name, [*notes, *roles.hints(layout, others), *sheet.notes], sheet, timeline
        )


def read_like(source: Any, layout: Layout, *, stage: str | None = None, **options: Any) -> Table:
    """Reads more of the data that `layout` came from.

    Columns are matched by name, in any order and letter case. Others are ignored; the time may be absent.
    """
    if options:
        layout = layout.with_options(**options, one_mark=layout.one_mark and "decimal" not in options)
    with naming(source) as name:
        _require_stages(source, stage)
        if isinstance(source, Table):
            if layout.by and source.groups is None:
                raise InputError(f"it was read without its groups, {listed(layout.by)}.")
            by_row = layout.subgroup == ONE_TO_A_ROW
            return _select(source, across_columns(layout.columns)[0] if by_row else layout.columns)
        if is_array(source):
            return later_array(source, layout, name)
        ready = ready_numbers(source, layout.columns)
        if ready is not None and stage is None and _holds_no_more(source, layout):
            values, notes = checked(ready, layout)
            return arranged(values, layout, name, notes)
        sheet = load_sheet(source, layout) if ready is None else memory_sheet(source, set(layout.columns))
        sheet = _staged(sheet, stage, layout)
        if ready is None:
            sheet = drop_spacers(_wide(sheet, layout), layout.columns)
        if known := "time" in options or layout.time in sheet:
            time = layout.time
        else:
            # The baseline had no such column, but this table's order must still be right.
            time = roles.time_among(roles.roles_of(sheet, layout, layout.columns)) if len(sheet) > 1 else None
        if time is None and options.get("order") == "time" and len(sheet) > 1:
            raise InputError("--order time needs a time column. Name one with --time.")
        sheet, values, timeline = _in_order(sheet, layout, time, ready)
        notes = [] if timeline is None else [f"Time: {timeline.name}."]
        table = arranged(values, layout, name, [*notes, *sheet.notes], sheet, timeline)
        # A cycle that was learned by rows must not be followed by a clock.
        return table if known else replace(table, stamps=None)


@contextmanager
def naming(source: Any) -> Iterator[str]:
    """Gives the source's name, and begins errors with it. Folders have no place in a report."""
    name = source.source if isinstance(source, Table) else "the data"
    if isinstance(source, Upload):
        name = source.name
    elif isinstance(source, str | os.PathLike):
        name = Path(source).name or str(source)
    try:
        yield name
    except InputError as error:
        raise InputError(f"{name}: {error}") from error.__cause__


def as_rereadable(source: Any) -> Any:
    """An open file gives its content once."""
    if not isinstance(source, io.IOBase):
        return source
    content = source.read()
    return Upload("the data", content.encode() if isinstance(content, str) else content)


def load_sheet(source: Any, layout: Layout) -> Sheet:
    source = as_rereadable(source)
    sheet = (
        file_sheet(source, layout) if isinstance(source, Upload | str | os.PathLike) else memory_sheet(source)
    )
    if not len(sheet):
        raise InputError("it has no rows of data.")
    return sheet


def _require_stages(source: Any, stage: str | None) -> None:
    if stage is not None and isinstance(source, Table) and source.stages is None:
        raise InputError(f"it was read without its stages, {stage}.")
    if stage is not None and is_array(source):
        raise InputError("an array has no column of stages. Give a DataFrame.")


def _staged(sheet: Sheet, stage: str | None, layout: Layout) -> Sheet:
    if stage is None:
        return sheet
    if NameIndex(list({*layout.columns, *(layout.counts or ())})).find(stage := str(stage)) is not None:
        raise InputError(f"column {quoted(stage)} cannot be monitored and name the stages too.")
    return replace(sheet, stage=sheet.index.spelt([stage])[0])


def _select(table: Table, names: tuple[str, ...]) -> Table:
    if names == table.names:
        return table
    places = NameIndex(table.names).require(names)
    own = zip(names, (table.names[at] for at in places), strict=True)
    stated = {name: table.stated[was] for name, was in own if was in table.stated}
    layout = replace(table.layout, columns=names)
    return replace(table, values=table.values[:, :, places], names=names, layout=layout, stated=stated)


def _holds_no_more(source: Any, layout: Layout) -> bool:
    """Whether these are rows of the layout's numbers, and nothing else is there or needed."""
    rows = [source] if type(source) is dict else source
    labelled = layout.by or (isinstance(layout.subgroup, str) and layout.subgroup != ONE_TO_A_ROW)
    return not labelled and type(rows) is list and all(len(row) == len(layout.columns) for row in rows)


def _wide(sheet: Sheet, layout: Layout) -> Sheet:
    """A later table may be long or wide, whichever the first was."""
    if all(name in sheet for name in layout.columns):
        return sheet
    known = layout.long and all(name in sheet for name in layout.long[:2])
    time = layout.time if layout.time in sheet else None
    long = tuple(name for name in layout.long or () if name in sheet) if known else None
    layout = replace(layout, long=long, time=time, by=layout.by or ())
    if not (long and time):
        layout = settle_long_form(sheet, layout)
    return widen(sheet, layout, first=False) if layout.long else sheet


def _has_one_mark(sheet: Sheet, layout: Layout) -> bool:
    if layout.decimal is None:
        return False
    other = "[.]" if layout.decimal == "," else ","
    return not any(sheet[name].matching(other).any() for name in layout.columns)


def _in_order(
    sheet: Sheet, layout: Layout, time: str | None, ready: Array | None
) -> tuple[Sheet, Array, Timeline | None]:
    """The sheet, its checked numbers and its times, sorted if that was asked for."""
    values, notes = checked(numbers_in(sheet, layout) if ready is None else ready, layout)
    sheet, timeline = sheet.noting(*notes), None if time is None else read_timeline(sheet, time, layout)
    if timeline is None or layout.order != "time" or (np.diff(order := order_in_time(timeline)) > 0).all():
        return sheet, values, timeline
    note = f"Sorted by {quoted(timeline.name)}; rows in the results count in that order."
    return sheet.take(order).noting(note), values[order], timeline.take(order)
