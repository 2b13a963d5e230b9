"""`assignable.review`: a history with no baseline."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from assignable.arrays import Array
from assignable.diagnoser.fitting import counting_of, explaining_columns
from assignable.diagnoser.review.baseline import recommend
from assignable.diagnoser.review.part import Part, review_part
from assignable.diagnoser.review.result import Review
from assignable.errors import InputError
from assignable.incidents.causes import read_causes
from assignable.options import LAYOUT, given
from assignable.process.estimation import FEWEST_ROWS, row_mask
from assignable.specifications.sources import given_specs, with_stated
from assignable.specifications.specs import Specs
from assignable.tables.read import naming, read_table
from assignable.tables.stages import parts_of
from assignable.tables.table import Table


def review(
    data: Any,
    columns: Sequence[str] | None = None,
    time: str | None = None,
    subgroup: str | int | None = None,
    *,
    stage: str | None = None,
    context: Sequence[str] | str | None = (),
    exclude: Iterable[int] = (),
    causes: Any = None,
    spec: Any = None,
    specs: Any = None,
    **reader_options: Any,
) -> Review:
    """Split a history into stages, say what changed between them, and recommend a baseline.

    Args:
        data: measurements of which nobody knows which part was good: a path, a DataFrame or an array.
        stage: a column that names your own stages. Each is reviewed by itself, with limits of its own.
        exclude: rows, counted from 1, to leave out.
        others: as for `fit`.

    >>> import numpy as np
    >>> rows = np.random.default_rng(0).standard_normal(200) + 4 * (np.arange(200) >= 120)
    >>> [(stage.first_row, stage.last_row) for stage in review(rows).stages]
    [(1, 120), (121, 200)]
    """
    if strays := {"baseline_rows", "baseline_each"} & set(reader_options):
        raise InputError(f"A review has no baseline, so it takes no {min(strays)}. Use fit and diagnose.")
    asked = given(LAYOUT, {"columns": columns, "time": time, "subgroup": subgroup, **reader_options})
    table = read_table(data, context=context, stage=stage, **reader_options | asked)
    limits = with_stated(given_specs(spec, specs, table.names, table.layout.by), table)
    table_of_causes, excluded = read_causes(causes), row_mask(exclude, len(table), "exclude")
    with naming(table):
        explaining = explaining_columns(table, context)
        parts = tuple(_parts(table, excluded, explaining, table_of_causes, limits))
        if not any(part.checked for part in parts):
            raise InputError(
                f"a review needs at least {FEWEST_ROWS} rows (or subgroups) with values that vary."
            )
    reading = asked | ({"context": explaining} if explaining else {})
    # A part of the file, read without its stages, must give the same variables and groups as the whole.
    if table.layout.by or stage is not None:
        reading["by"] = table.layout.by or ()
    if stage is not None:
        reading["columns"] = [
            name for name in table.layout.columns if name not in (*explaining, table.layout.size)
        ]
    file = os.fspath(data) if isinstance(data, str | os.PathLike) else "FILE"
    return Review(table, parts, recommend(parts, excluded, reading), limits, file)


def _parts(
    table: Table, excluded: Array, context: tuple[str, ...], causes: Any, specs: Specs
) -> Iterator[Part]:
    found, counting = parts_of(table), counting_of(table.layout)
    peers = len(found) * (len(table.names) - len(context) - isinstance(table.layout.size, str))
    for group, name, rows in found:
        own = table if len(rows) == len(table) else table.take(rows)
        yield Part(
            own,
            rows + 1,
            *review_part(own, excluded[rows], context, counting, peers),
            causes,
            group,
            name,
            specs.in_force(group),
        )
