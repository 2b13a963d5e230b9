"""`assignable.capability`: whether a process was stable, and whether it can hold its specifications."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.charts.sigma import ESTIMATORS
from assignable.diagnoser.capability.result import Capability
from assignable.diagnoser.capability.stability import judged
from assignable.errors import InputError, one_of
from assignable.options import USUAL_PPK
from assignable.process.estimation import row_mask
from assignable.specifications.capability.counts import study_count
from assignable.specifications.capability.families import FAMILIES
from assignable.specifications.capability.measurements import study_measurements
from assignable.specifications.capability.study import Method, Study
from assignable.specifications.sources import given_specs, with_stated
from assignable.specifications.specs import Spec, Specs
from assignable.tables.names import listed
from assignable.tables.read import naming, read_table
from assignable.tables.stages import groups_of
from assignable.tables.table import Table, baseline_steps


def capability(
    data: Any,
    spec: Any = None,
    *,
    specs: Any = None,
    required: float = USUAL_PPK,
    distribution: str | None = None,
    estimator: str | None = None,
    intervals: str | None = None,
    baseline_rows: int | None = None,
    baseline_each: int | None = None,
    exclude: Iterable[int] = (),
    **reader_options: Any,
) -> Capability:
    """Study each variable that has specification limits, and each count, in each group.

    Args:
        data: anything that `read_table` takes.
        spec, specs: the limits, as `fit` takes them; `specs` may also be a model's. Otherwise the data's own.
        required: the Ppk that a capable process has.
        distribution: a family, such as "normal" or "lognormal". By default, the one that fits.
        estimator: of the sigma within; moving_range, range, sd, pooled or overall.
        intervals: "textbook" takes all values as independent, and every sigma as their standard deviation;
            "adjusted" never does. By default only equal, independent subgroups get the textbook's.
        baseline_rows, baseline_each: study only the table's first rows, or each group's.
        exclude: rows, counted from 1, to leave out.
        reader_options: such as `subgroup=5` or `by="cavity"`.

    >>> widths = {"width": [8.02, 7.98, 8.01, 7.99, 8.0, 8.03, 7.97, 8.0]}
    >>> round(capability(widths, {"width": (7.9, 8.1)})["width"].pp.value, 2)
    1.67
    """
    if not (isinstance(required, Real) and 0 < required < np.inf):
        raise InputError(f"required must be a Ppk above 0, such as {USUAL_PPK}, not {required!r}.")
    method = Method(
        distribution and one_of(FAMILIES, distribution, "distribution"),
        estimator and one_of(ESTIMATORS, estimator, "sigma estimator"),
        intervals and one_of(("adjusted", "textbook"), intervals, "kind of intervals"),
    )
    table = read_table(data, baseline_rows=baseline_rows, baseline_each=baseline_each, **reader_options)
    limits = with_stated(given_specs(spec, specs, table.names, table.layout.by), table)
    used = ~row_mask(exclude, len(table), "exclude")
    if baseline_rows or baseline_each:
        used &= baseline_steps(table, baseline_rows, baseline_each)
    with naming(table):
        studies = [
            study
            for group, rows in groups_of(table)
            for study in _studies(table, group, rows[used[rows]], limits, method)
        ]
        if not studies:
            raise InputError(
                f"there are no specification limits for {listed(table.names)}. "
                "Give --spec NAME=LOW:HIGH or --specs FILE, or put rows LSL and USL in the file."
            )
        if not any(study.count for study in studies):
            raise InputError("there are no values to study: all are blank or left out.")
    notes = (*table.notes, *limits.notes, *_left_out(table, studies))
    return Capability(table, int(used.sum()), tuple(studies), float(required), method.textbook, notes)


def _studies(table: Table, group: str | None, rows: Array, specs: Specs, method: Method) -> Iterable[Study]:
    own, size = specs.in_force(group), table.layout.size
    peers = (len(own) + len(table.layout.counts or ())) * (1 if table.groups is None else len(table.members))
    judge = partial(judged, peers=max(peers, 1))
    chosen = slice(None) if len(rows) == len(table) else rows
    for j, name in enumerate(table.names):
        if name in (table.layout.counts or ()):
            sizes = table.values[chosen, 0, -1] if isinstance(size, str) else size
            found = study_count(name, own.get(name, Spec(name)), rows + 1, table.values[chosen, 0, j], sizes)
            yield replace(judge(found), group=group)
        elif name in own:
            values = np.ascontiguousarray(table.values[chosen, :, j])
            try:
                found = study_measurements(name, own[name], rows + 1, values, method, judge)
            except InputError as error:
                raise InputError(f"{name}{'' if group is None else f' in group {group}'}: {error}") from error
            yield replace(found, group=group)


def _left_out(table: Table, studies: list[Study]) -> Iterable[str]:
    studied = {study.name for study in studies} | {table.layout.size}
    if others := [name for name in table.names if name not in studied]:
        yield f"Not studied, having no specification: {listed(others)}."
    groups = {study.group for study in studies}
    if unstudied := [group for group, _ in groups_of(table) if group not in groups]:
        yield f"Groups that are not studied, having no specification: {listed(unstudied)}."
