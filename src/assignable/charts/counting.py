"""From a user's table to a chart of counts."""

from dataclasses import replace
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.charts.base import check_between
from assignable.charts.kinds.counts import C, CountChart
from assignable.charts.sigma import estimate_sigma
from assignable.charts.standards import Standards
from assignable.errors import InputError
from assignable.process.model import Process
from assignable.tables.counts import could_be_a_size
from assignable.tables.names import listed
from assignable.tables.table import Table


def counted_column(table: Table) -> str:
    """The one column that a chart of counts shows."""
    names = table.layout.counts or [name for name in table.names if not could_be_a_size(name)] or table.names
    if len(names) > 1:
        raise InputError(
            f"A chart shows one count, but {table.source} has {listed(names)}. Choose with --counts."
        )
    return names[0]


def counts_and_sizes(kind: type[CountChart], table: Table) -> Array:
    """(time, 1, 2)."""
    counts, size = table.values[:, 0, table.names.index(counted_column(table))], table.layout.size
    if size is None and kind is not C and (not kind.defectives or np.nanmax(counts, initial=0) > 1):
        raise InputError(f"The {kind.title} needs the sample size. Give --size: a column, or a number.")
    sizes = table.values[:, 0, -1] if isinstance(size, str) else np.full(len(table), size or 1.0)
    if kind.defectives and (over := counts > sizes).any():
        row = int(over.argmax())
        raise InputError(
            f"{table.source}: row {row + 1} has {counts[row]:g} defectives out of {sizes[row]:g}. "
            "For defects, of which a unit may have several, use the u chart."
        )
    return np.column_stack([counts, np.ones(len(table)) if kind is C else sizes])[:, None]


def count_standards(kind: type[CountChart], baseline: Array, name: str, rate: Any, laney: bool) -> Standards:
    """From counts and sizes (time, 1, 2). `rate` is given, or None."""
    counts, sizes = baseline[:, 0, 0], np.where(baseline[:, 0, 1] > 0, baseline[:, 0, 1], np.nan)
    seen, given = np.isfinite(counts + sizes), rate is not None
    if given:
        check_between(
            "mean", rate := np.ravel(rate).tolist()[0], 1e-12, 1 - 1e-12 if kind.defectives else 1e12
        )
    elif not (rate := counts[seen].sum() / max(sizes[seen].sum(), 1e-300)) or (kind.defectives and rate == 1):
        raise InputError(
            f"{name} shows no variation in the baseline, so it has no limits. Give mean, or more rows."
        )
    sigma, words = (
        np.sqrt(rate * (1 - rate * kind.defectives)),
        f"of one unit, {'binomial' if kind.defectives else 'Poisson'}",
    )
    if laney:
        extra = estimate_sigma(
            ((counts / sizes - rate) * np.sqrt(sizes) / sigma)[:, None, None], "moving_range"
        )
        if not extra > 1e-9:
            raise InputError(
                f"The rate of {name} does not move in the baseline, so Laney's limits have no width."
            )
        sigma, words = sigma * extra, f"{words}, times Laney's sigma z of {extra:.4g}"
    process, rows = Process.given([rate], [[sigma**2]], [name]), int(seen.sum()) * (not given)
    return Standards(replace(process, rows=rows, freedom=max(rows - 1, 0)), words)
