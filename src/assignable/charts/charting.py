"""`assignable.chart`: a classical control chart of a user's table."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from assignable.arrays import Array
from assignable.charts.base import Chart, check_between
from assignable.charts.counting import count_standards, counted_column, counts_and_sizes
from assignable.charts.groups import GroupCharts, chart_groups
from assignable.charts.kinds.counts import CountChart
from assignable.charts.limits import ChartDesign, wanted_arl0
from assignable.charts.notes import chart_notes
from assignable.charts.registry import chart_class
from assignable.charts.result import Baseline, ChartResult
from assignable.charts.rules import Rule, RuleChoice, chosen_rules
from assignable.charts.standards import Standards, find_standards, usual_size
from assignable.errors import InputError
from assignable.options import READING, USUAL_ARL0, given
from assignable.process import subgroups
from assignable.process.estimation import row_mask
from assignable.tables.read import as_rereadable, read_like, read_table
from assignable.tables.table import NONE, Layout, Table, baseline_steps


def chart(
    kind: str,
    data: Any,
    baseline: Any = None,
    *,
    baseline_rows: int | None = None,
    baseline_each: int | None = None,
    stage: str | None = None,
    exclude: Iterable[int] | int = (),
    mean: ArrayLike | None = None,
    sigma: ArrayLike | None = None,
    covariance: ArrayLike | None = None,
    estimator: str | None = None,
    limit: float | None = None,
    alpha: float | None = None,
    arl0: float | None = None,
    rules: RuleChoice | None = None,
    **options: Any,
) -> ChartResult | GroupCharts:
    """Chart `data` against a baseline (Phase II) or, without one, against itself (Phase I).

    Args:
        kind: individuals, mr, xbar, r, s, ewma, cusum, t2, mewma, mcusum, gv, p, np, c or u.
        data, baseline: anything that `read_table` takes.
        baseline_rows: take the first rows of `data` as the baseline; only later ones can signal.
        baseline_each: the same for each group. A table with groups gives a chart for each.
        stage: a column that names your own stages. Each is its own baseline, and has its own limits.
        exclude: baseline rows, counted from 1, to leave out of the estimates.
        mean, sigma, covariance: known in-control values of single measurements; the rest is estimated.
            A dict, Series or DataFrame is matched by name.
        estimator: of sigma; moving_range, range, sd, pooled or overall.
        limit: the textbook's L, h or H. Or give `alpha` for one row, or `arl0`, and get the limit for it.
        rules: run rules and sets of them, such as "nelson" or "western_electric,same_side=7".
        options: the chart's own settings, such as `smoothing`, and those of `read_table`, such as `columns`.

    >>> chart("individuals", np.array([10.2, 30.0]), baseline=np.array([10, 11, 9, 10, 12, 8])).signals
    [2]
    """
    chart_type = chart_class(kind)
    _at_most_one(baseline=baseline, baseline_rows=baseline_rows, baseline_each=baseline_each, stage=stage)
    _at_most_one(sigma=sigma, covariance=covariance)
    _at_most_one(limit=limit, alpha=alpha, arl0=arl0)
    settings = {name: options.pop(name) for name in chart_type.setting_names() if name in options}
    if strays := sorted(set(options) - set(Layout.__dataclass_fields__)):
        own = ", ".join(chart_type.setting_names()) or "none"
        raise InputError(f"The {kind} chart has no setting {strays[0]!r}. Its own settings: {own}.")

    wanted = wanted_arl0(alpha, arl0)
    if limit is not None:
        check_between("limit", limit, 0.001, 1e6)
        limit = float(limit)
    elif wanted is None:
        limit = chart_type.usual_limit
        wanted = float(USUAL_ARL0) if limit is None else None

    known = {"mean": mean, "sigma": sigma, "covariance": covariance, "estimator": estimator}
    if mean is not None:
        options.setdefault("by", NONE)  # One given mean is of one process.
    table, reference = _read(
        chart_type, data, baseline, baseline_rows, baseline_each, options | {"stage": stage}
    )
    excluded = row_mask(exclude if isinstance(exclude, Iterable) else [exclude], len(reference), "exclude")
    drawn = _Request(kind, settings, known, limit, wanted, rules, apart=baseline is not None).draw
    if table.groups is None and stage is None:
        return drawn(table, reference, excluded, int(baseline_rows or 0))
    table = table if stage else replace(table, stages=None)
    silent = baseline_steps(table, baseline_rows, baseline_each)
    return chart_groups(kind, table, reference if baseline is not None else None, silent, excluded, drawn)


@dataclass(frozen=True, eq=False)
class _Request:
    """What was asked for. `apart` says that the baseline is another table."""

    kind: str
    settings: dict[str, Any]
    known: dict[str, Any]
    limit: float | None
    wanted: float | None
    rules: RuleChoice | None
    apart: bool

    def draw(self, table: Table, reference: Table, excluded: Array, silent: int) -> ChartResult:
        kind, stated = self.kind, {name for name, value in self.known.items() if value is not None}
        counts = chart_class(kind).reads == "counts"
        if stated <= {"estimator"} and not counts:
            table, reference = _without_empty_columns(table, reference)
        values = _charted(kind, table)
        learned = _charted(kind, reference) if self.apart else values[: len(reference)]
        if excluded.any():
            learned = np.where(excluded[:, None, None], np.nan, learned)
        with _refusing_overflow():
            standards, monitor = self._standards(table, values, learned, stated)
            if standards.redundant:
                values = values[..., np.isin(table.names, standards.process.names)]
            trace = monitor.whole_trace(values)
        design = ChartDesign(monitor, _rules(kind, monitor, self.rules, self.wanted), self.limit, self.wanted)
        estimated = "mean" not in stated or (not counts and stated.isdisjoint({"sigma", "covariance"}))
        source = Baseline(
            reference, learned, excluded, len(reference) if estimated and not self.apart else 0, silent
        )
        limits = design.limits(trace, in_baseline=source.shown > source.silent)
        return ChartResult(kind, design, standards, source, table, values, trace, limits, chart_notes)

    def _standards(
        self, table: Table, values: Array, learned: Array, stated: set[str]
    ) -> tuple[Standards, Chart]:
        chart_type = chart_class(self.kind)
        if issubclass(chart_type, CountChart):
            if strays := stated - {"mean"}:
                raise InputError(
                    f"The {self.kind} chart takes no {min(strays)}: a count's spread follows from its mean."
                )
            laney, sizes = bool(self.settings.get("laney")), values[values[:, 0, 1] > 0, 0, 1]
            standards = count_standards(chart_type, learned, counted_column(table), self.known["mean"], laney)
            return standards, chart_type(
                standards.process, sizes if len(sizes) else np.ones(1), **self.settings
            )
        if chart_type.reads == "subgroups" and max(usual_size(values), usual_size(learned)) == 1:
            raise InputError(
                f"The {self.kind} chart needs subgroups of 2 or more. Give subgroup: a column or a size."
            )
        standards = find_standards(chart_type, learned, table.names, **self.known)
        return standards, chart_type(standards.process, **self.settings)


@contextmanager
def _refusing_overflow() -> Iterator[None]:
    try:
        with np.errstate(over="raise"):
            yield
    except (FloatingPointError, OverflowError) as error:
        raise InputError(
            "Some values are too large to square. If they stand for no value, list them as missing."
        ) from error


def _at_most_one(**arguments: Any) -> None:
    if len(names := [name for name, value in arguments.items() if value is not None]) > 1:
        raise InputError(f"Give {names[0]} or {names[1]}, not both.")


def _read(
    kind: type[Chart], data: Any, baseline: Any, rows: int | None, each: int | None, options: dict[str, Any]
) -> tuple[Table, Table]:
    """The table to chart, and the one that the estimates come from."""
    if not (rows is None or (isinstance(rows, Integral) and rows >= 1)):
        raise InputError(f"baseline_rows must be a whole number of at least 1, not {rows!r}.")
    if kind.reads != "counts" and (options.get("counts") or options.get("size")):
        raise InputError("counts and size are for the p, np, c and u charts.")
    read: Callable[..., Table] = partial(
        read_table,
        as_rereadable(data if baseline is None else baseline),
        baseline_rows=rows,
        baseline_each=each,
    )
    table = read(**options | ({} if kind.reads == "counts" else {"counts": NONE}))
    if kind.reads == "counts" and not table.layout.counts:
        table = read(**options | {"counts": counted_column(table), "subgroup": 1})
    if baseline is not None:
        return read_like(data, table.layout, **given(READING, options)), table
    if each and table.groups is None:
        raise InputError(
            f"baseline_each needs groups, and {table.source} has none. Name their column with by."
        )
    if (rows or 0) > len(table):
        raise InputError(
            f"baseline_rows is {rows:,}, but {table.source} has only {len(table):,} rows (or subgroups)."
        )
    return table, table.head(rows or len(table))


def _without_empty_columns(table: Table, reference: Table) -> tuple[Table, Table]:
    """A column without a value in the baseline would leave no complete row to estimate from."""
    suspects = np.flatnonzero(np.isnan(reference.values[0, 0]))
    empty = [table.names[j] for j in suspects if np.isnan(reference.values[..., j]).all()]
    if not 0 < len(empty) < len(table.names):
        return table, reference
    rest = [name for name in table.names if name not in empty]
    note = f"Set aside, having no value in the baseline: {', '.join(empty)}."
    return replace(read_table(table, rest), notes=(*table.notes, note)), read_table(reference, rest)


def _charted(kind: str, table: Table) -> Array:
    chart_type = chart_class(kind)
    if issubclass(chart_type, CountChart):
        return counts_and_sizes(chart_type, table)
    if not chart_type.multivariate and len(table.names) > 1:
        raise InputError(
            f"The {kind} chart shows one variable, but {table.source} has {len(table.names)}: "
            f"{', '.join(table.names[:12])}. Choose one with columns, or use t2 or mewma for all."
        )
    if chart_type.reads == "individuals":
        return subgroups.means(table.values)[:, None]
    # NumPy sums over small subgroups much faster when time is the axis that is contiguous.
    return table.values if chart_type.multivariate else np.asfortranarray(table.values)


def _rules(kind: str, monitor: Chart, choice: RuleChoice | None, wanted: float | None) -> tuple[Rule, ...]:
    # The usual rules alone raise more false alarms than most would ask for, so a wanted rate turns them off.
    usual = monitor.usual_rules if wanted is None else None
    rules = chosen_rules((usual or "none") if choice is None else choice)
    if rules and monitor.usual_rules is None:
        raise InputError(
            f"Run rules do not apply to the {kind} chart: it has no zones of independent points."
        )
    return rules
