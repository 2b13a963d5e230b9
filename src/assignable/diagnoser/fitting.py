"""From a baseline to a Diagnoser."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.diagnoser.groups.model import GroupedDiagnoser
from assignable.diagnoser.model import Diagnoser
from assignable.errors import InputError
from assignable.faults.patterns import chosen_patterns
from assignable.incidents.causes import read_causes
from assignable.monitors.calibration import check_arl0
from assignable.options import USUAL_ARL0
from assignable.process.estimation import estimate, row_mask
from assignable.process.expectation.counts import Counting
from assignable.process.groups import Processes, estimate_groups
from assignable.process.model import Process
from assignable.specifications.sources import given_specs, with_stated
from assignable.tables.counts import counts_units
from assignable.tables.limits import MAX_GROUPS, check_limit
from assignable.tables.names import NameIndex
from assignable.tables.read import naming, read_table
from assignable.tables.table import Layout, Table, as_names, baseline_steps, only_baseline


def fit(
    baseline: Any,
    arl0: float = USUAL_ARL0,
    columns: Sequence[str] | None = None,
    time: str | None = None,
    subgroup: str | int | None = None,
    patterns: Iterable[str] | None = None,
    *,
    baseline_rows: int | None = None,
    baseline_each: int | None = None,
    context: Sequence[str] | str | None = (),
    keep: Iterable[int] = (),
    exclude: Iterable[int] = (),
    causes: Any = None,
    monitor: str = "bank",
    seed: int = 0,
    spec: Any = None,
    specs: Any = None,
    **reader_options: Any,
) -> Diagnoser:
    """Learn how a process behaves in control, and set the alarm limit.

    Args:
        baseline: measurements from a time when all was well: a path, a DataFrame or an array.
        arl0: the average number of rows between false alarms.
        columns, time, subgroup: the variables to monitor, the column that says when, and the subgroups
            (a column, a size or "rows"). Worked out from the table if not given.
        patterns: the faults to look for, such as ["shift"]; all by default.
        baseline_rows, baseline_each: learn only from the table's first rows, or from each group's.
        context: columns that explain the others, such as a load or a set point, and are not judged.
        keep, exclude: baseline rows, counted from 1, to use even if they look wrong, or never to use.
        causes: a site's table of likely causes.
        monitor: what scores the rows.
        spec, specs: specification limits, as in {"width": (7.9, 8.1), "runout": (None, 0.05)}, where a third
            number is the target; and a table of them. Otherwise those in the baseline's rows LSL and USL.
        reader_options: for files that need them, such as `by="cavity"`, `counts="scrap"` or `decimal=","`.
    """
    check_arl0(arl0)
    faults, causes = chosen_patterns(patterns), read_causes(causes)
    part: dict[str, Any] = {"baseline_rows": baseline_rows, "baseline_each": baseline_each}
    table = read_table(baseline, columns, time, subgroup, context=context, **part, **reader_options)
    limits = with_stated(given_specs(spec, specs, table.names, table.layout.by), table)
    if baseline_rows or baseline_each:
        table = only_baseline(table, baseline_steps(table, baseline_rows, baseline_each))
    processes = estimate_table(table, keep, exclude, context)
    found = calibrated(processes, table.layout, arl0, faults, causes=causes, monitor=monitor, seed=seed)
    return found.specified(limits) if limits.lines else found


def counting_of(layout: Layout) -> Counting | None:
    return (
        Counting({name: counts_units(name) for name in layout.counts}, layout.size) if layout.counts else None
    )


def explaining_columns(table: Table, context: Sequence[str] | str | None) -> tuple[str, ...]:
    """The context, as the table spells it."""
    layout, index = table.layout, NameIndex(table.names)
    for name in as_names(context):
        if index.find(name) is None or index.spelt([name])[0] in (*(layout.counts or ()), layout.size):
            raise InputError(f"{name!r} cannot be context: it is not a measurement of its own.")
    return tuple(dict.fromkeys(index.spelt([name])[0] for name in as_names(context)))


def estimate_table(
    table: Table,
    keep: Iterable[int] = (),
    exclude: Iterable[int] = (),
    context: Sequence[str] | str | None = (),
) -> Processes:
    counting = counting_of(table.layout)
    with naming(table):
        explaining = explaining_columns(table, context)
        if table.groups is None:
            return Processes(
                estimate(table.values, table.names, keep, exclude, explaining, table.stamps, counting)
            )
        check_limit(len(table.members), MAX_GROUPS, "groups", "Check --by.")
        masks = row_mask(keep, len(table), "keep"), row_mask(exclude, len(table), "exclude")
        present = np.asarray(~np.isnan(table.values).all(axis=(1, 2)))

        def one(rows: Array) -> Process:
            own, (kept, excluded) = table.take(rows), (np.flatnonzero(mask[rows]) + 1 for mask in masks)
            return estimate(own.values, own.names, kept, excluded, explaining, own.stamps, counting)

        # Blank rows before a group's first value and after its last are no part of its baseline.
        spans = {name: np.flatnonzero(present[rows]) for name, rows in table.members.items()}
        members = {name: table.members[name][at[0] : at[-1] + 1] for name, at in spans.items() if len(at)}
        return estimate_groups(members or table.members, one)


def calibrated(processes: Processes, layout: Layout, *settings: Any, **named: Any) -> Diagnoser:
    """`Diagnoser.for_process`, for one process or for each group."""
    if not processes.groups:
        return Diagnoser.for_process(processes.largest, *settings, layout=layout, **named)
    seed, peers = named.pop("seed", 0), len(processes.groups)
    members = {
        # With the same draws, all limits would be off in the same direction.
        name: Diagnoser.for_process(process, *settings, **named, seed=seed + 2**32 * number, peers=peers)
        for number, (name, process) in enumerate(processes.groups.items())
    }
    return GroupedDiagnoser.of(members, processes.left_out, layout)
