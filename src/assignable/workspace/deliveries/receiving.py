"""Reads the files that are new, and adds their new rows to the journal."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables.read import read_like
from assignable.tables.table import Layout, Table, baseline_steps
from assignable.workspace.deliveries.files import oldest_first
from assignable.workspace.deliveries.journal import Delivery, Journal, Part, Stretch
from assignable.workspace.deliveries.overlap import repeated_rows, row_keys
from assignable.workspace.folder import Workspace
from assignable.workspace.stored_tables import joined, save_table

_LAST_ROWS = 5


def receive(workspace: Workspace, layout: Layout, present: dict[str, str], new: list[str]) -> list[Exception]:
    """Returns why files could not be read. `present` maps all incoming files to their MD5."""
    journal, tables, problems = Journal.of(workspace), {}, list[Exception]()
    for name in new:
        try:
            tables[name] = read_like(workspace.data / name, layout)
        except (InputError, OSError) as error:
            problems.append(error)
    if not tables:
        return problems
    names = _in_time_order(workspace, tables)
    earlier, fresh, origins = _earlier_keys(workspace, journal, layout, [*tables.values()]), [], []
    for number, name in enumerate(names, len(journal.deliveries)):
        if len(rows := np.flatnonzero(~repeated_rows(tables[name], earlier))):
            fresh.append(tables[name].take(rows))
            origins.append(np.column_stack([np.full(len(rows), number), rows + 1]))
            earlier = np.concatenate([earlier, row_keys(fresh[-1])])
    reached = _reached(journal, present)
    added = (Delivery(name, present[name], len(tables[name])) for name in names)
    journal = replace(journal, deliveries=(*journal.deliveries, *added))
    if fresh:
        journal = _with_rows(journal, fresh, np.concatenate(origins), reached)
    journal.save()
    return problems


def _in_time_order(workspace: Workspace, tables: dict[str, Table]) -> list[str]:
    """By their first date or number, where these tell the files apart."""
    paths = oldest_first([workspace.data / name for name in tables])
    names = [path.relative_to(workspace.data).as_posix() for path in paths]
    starts = {name: _start(table) for name, table in tables.items()}
    return names if None in starts.values() else sorted(names, key=lambda name: starts[name] or 0)


def _start(table: Table) -> float | None:
    if table.instants is not None:
        return float(table.instants[0])
    try:
        return float(table.time_at(0) or "")
    except ValueError:
        return None


def _earlier_keys(workspace: Workspace, journal: Journal, layout: Layout, tables: list[Table]) -> Array:
    """Of the baseline, with which a growing export begins, and of the parts that the tables may overlap."""
    data, keys = workspace.params.data, [np.zeros(0, dtype=np.uint64)]
    if data.baseline:
        # Training will say what is wrong with it. Watching goes on without.
        with suppress(InputError, OSError):
            baseline = read_like(workspace.data / data.baseline, layout)
            if data.baseline_each:
                baseline = baseline.take(baseline_steps(baseline, *data.part))
            keys.append(row_keys(baseline.head(data.baseline_rows or len(baseline))))
    since = min(-np.inf if table.instants is None else table.instants.min() for table in tables)
    for number, part in enumerate(journal.parts):
        if part.newest is None or part.newest >= since:
            with np.load(journal.path(number)) as arrays:
                keys.append(arrays["keys"])
    return np.concatenate(keys)


def _reached(journal: Journal, present: dict[str, str]) -> int | None:
    """The date before which a row is late. Removing a file that has wrong dates takes it back."""
    gone = journal.withdrawn(present)
    parts = (part for part in reversed(journal.parts) if part.stretches[-1].delivery not in gone)
    return next((part.reached for part in parts if not part.late), None)


def _with_rows(journal: Journal, tables: list[Table], origins: Array, reached: int | None) -> Journal:
    """`origins` has the delivery and the row in it, for each row of the tables."""
    whole, keys = joined(tables), np.concatenate([row_keys(table) for table in tables])
    order, late = np.arange(len(whole)), np.zeros(len(whole), dtype=bool)
    if len(dates := [table.instants for table in tables if table.instants is not None]) == len(tables):
        # Within a file the rows keep their order, also where its clock was set back.
        clock = np.concatenate([np.maximum.accumulate(each) for each in dates])
        order = np.argsort(clock, kind="stable")
        late = late if reached is None else clock[order] < reached
    for is_late in (True, False):
        if len(rows := order[late == is_late]):
            table = whole.take(rows)
            save_table(journal.path(len(journal.parts)), table, keys=keys[rows])
            journal = replace(journal, parts=(*journal.parts, _part(table, origins[rows], is_late)))
    return journal


def _part(table: Table, origins: Array, late: bool) -> Part:
    edges = np.flatnonzero(np.r_[True, (np.diff(origins, axis=0) != (0, 1)).any(axis=1), True])
    stretches = tuple(map(Stretch._make, np.column_stack([origins[edges[:-1]], np.diff(edges)]).tolist()))
    if (dates := table.instants) is None:
        return Part(stretches, late, None, None)
    # The median, so that one mistyped date does not make all later rows late.
    return Part(stretches, late, int(dates.max()), int(np.median(dates[-_LAST_ROWS:])))
