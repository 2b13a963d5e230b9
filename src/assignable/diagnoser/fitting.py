"""From a baseline to a Diagnoser."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from assignable.diagnoser.model import Diagnoser
from assignable.errors import InputError
from assignable.faults.patterns import chosen_patterns
from assignable.incidents.causes import read_causes
from assignable.monitors.calibration import check_arl0
from assignable.options import USUAL_ARL0
from assignable.process.estimation import estimate
from assignable.tables.context import read_with_context


def fit(
    baseline: Any,
    arl0: float = USUAL_ARL0,
    columns: Sequence[str] | None = None,
    time: str | None = None,
    subgroup: str | int | None = None,
    patterns: Iterable[str] | None = None,
    *,
    context: Sequence[str] | str | None = (),
    keep: Iterable[int] = (),
    exclude: Iterable[int] = (),
    causes: Any = None,
    monitor: str = "bank",
    seed: int = 0,
    **reader_options: Any,
) -> Diagnoser:
    """Learn how a process behaves in control, and set the alarm limit.

    Args:
        baseline: measurements from a time when all was well: a path, a DataFrame or an array.
        arl0: the average number of rows between false alarms.
        columns, time, subgroup: the variables to monitor, the column that says when, and the subgroups
            (a column, a size or "rows"). Worked out from the table if not given.
        patterns: the faults to look for, such as ["shift"]; all by default.
        context: columns that explain the others, such as a load or a set point, and are not judged.
        keep, exclude: baseline rows, counted from 1, to use even if they look wrong, or never to use.
        causes: a site's table of likely causes.
        monitor: what scores the rows.
        reader_options: for files that need them, such as `decimal=","` or `sheet="Line 2"`.
    """
    check_arl0(arl0)
    faults, causes = chosen_patterns(patterns), read_causes(causes)
    table, explaining = read_with_context(baseline, context, columns, time, subgroup, **reader_options)
    try:
        process = estimate(table.values, table.names, keep, exclude, explaining, table.stamps)
    except InputError as error:
        raise InputError(f"{table.source}: {error}") from error
    return Diagnoser.for_process(
        process, arl0, faults, layout=table.layout, causes=causes, monitor=monitor, seed=seed
    )
