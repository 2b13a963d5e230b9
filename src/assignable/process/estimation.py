"""Estimating a Process from a baseline."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.process.dependence import choose_recipe, fit_dynamics, held_out_residuals
from assignable.process.doubt import estimated_views
from assignable.process.expectation.counts import Counting, Counts, baseline_scores, fit_counts
from assignable.process.expectation.model import Expectation, fit_expectation
from assignable.process.gauges import NEVER, frozen_after, gauge_steps, missing_after
from assignable.process.health import BaselineHealth
from assignable.process.innovations import subgroup_means
from assignable.process.linalg import power
from assignable.process.model import Process
from assignable.process.screening import (
    find_ties,
    robustly_standardised,
    surprising_rows,
    unstable_stretch,
    wild_cells,
)

FEWEST_ROWS = 8
_MOST_STRETCHES = 4
_MOST_RESIDUAL_ROWS = 20_000
_MOST_RESIDUAL_VALUES = 1_000_000


def estimate(
    values: Array,
    names: Sequence[str],
    keep: Iterable[int] = (),
    exclude: Iterable[int] = (),
    context: Sequence[str] = (),
    stamps: Array | None = None,
    counting: Counting | None = None,
) -> Process:
    """The in-control model of a baseline of shape (time, subgroup, variables).

    Outliers and unstable stretches are set aside and listed in `health`, except rows in `keep`.
    Rows in `exclude` are never used. Both count from 1. `context` names the columns that explain the others,
    and `stamps` says when each row was. With `counting`, a column of sizes is the last.
    """
    kept, excluded = row_mask(keep, len(values), "keep"), row_mask(exclude, len(values), "exclude")
    if (kept & excluded).any():
        raise InputError(f"Row {np.argmax(kept & excluded) + 1} is both kept and excluded.")
    place = {name: j for j, name in enumerate(names)}
    readings = subgroup_means(values[~excluded])[0]
    if len(names) > 1:
        # A row with no value at all is a gap in the record, and tells nothing of any gauge.
        readings = readings[np.isfinite(readings).any(axis=1)]
    sized = [counting.size] if counting and isinstance(counting.size, str) else []
    measured = [name for name in names if name not in (*context, *sized)]
    values = np.where(excluded[:, None, None], np.nan, values)
    expectation, values, present = foresee(values, names, context, stamps, counting, kept)
    sized = sized if expectation.counts else []
    ties = tuple(find_ties(values.reshape(-1, len(present)), present))
    tied = [tie.name for tie in ties]
    active = [name for name in present if name not in tied]
    if not active:
        raise InputError(f"Nothing varies in the baseline: {', '.join(present)} stays constant.")
    values = values[..., [present.index(name) for name in active]]
    outliers, stretches = _screen(values, kept)
    values[outliers] = np.nan
    for start, stop, _ in stretches:
        values[start:stop][~kept[start:stop]] = np.nan
    expectation = expectation.of_columns([present.index(name) for name in (*active, *tied)])
    process = _fit(values, tuple(active), expectation.counts.columns.tolist() if expectation.counts else [])
    health = replace(
        process.health,
        rows=len(values),
        outliers=tuple((np.flatnonzero(outliers) + 1).tolist()),
        unstable=tuple((start + 1, stop, active[j]) for start, stop, j in sorted(stretches)),
        excluded=tuple((np.flatnonzero(excluded) + 1).tolist()),
        constant=tuple(tie.name for tie in ties if tie.source is None),
        copies=tuple((tie.name, tie.source) for tie in ties if tie.source is not None),
        empty=tuple(name for name in measured if name not in present),
        totals=tuple((*active, *tied)[j] for j in expectation.totals),
        context=tuple(context),
        cycles=tuple(
            (
                cycle.period,
                tuple(
                    name
                    for name, swings in zip((*active, *tied), map(np.any, cycle.profile.T), strict=True)
                    if swings
                ),
            )
            for cycle in expectation.cycles
        ),
    )
    readings = readings[:, [place[name] for name in (*active, *tied, *context, *sized)]]
    frozen = np.append(frozen_after(readings[:, : len(present)]), np.full(len(context) + len(sized), NEVER))
    if expectation.counts:
        frozen[expectation.counts.columns] = NEVER  # A run of zeros is a fall in the rate.
    return replace(
        process,
        ties=ties,
        health=health,
        expectation=expectation,
        frozen_after=frozen,
        missing_after=missing_after(readings),
    )


def foresee(
    values: Array,
    names: Sequence[str],
    context: Sequence[str],
    stamps: Array | None,
    counting: Counting | None,
    kept: Array | None = None,
) -> tuple[Expectation, Array, list[str]]:
    """What can be foreseen of the variables that have enough values; their values less that; their names."""
    place = {name: j for j, name in enumerate(names)}
    sized = [counting.size] if counting and isinstance(counting.size, str) else []
    if not (measured := [name for name in names if name not in (*context, *sized)]):
        raise InputError("Every column is context, which leaves nothing to monitor.")
    if counting and sized:
        values = values.copy()
        for name in counting.columns:
            values[~(values[:, 0, -1] > 0), :, place[name]] = np.nan
    present = _with_enough_rows(np.isfinite(values)[..., [place[name] for name in measured]], measured)
    values, counts = values[..., [place[name] for name in (*present, *context, *sized)]], None
    if counting and not set(counting.columns).isdisjoint(present):
        counts, values = _scored(
            values, present, counting, np.zeros(len(values), bool) if kept is None else kept
        )
    expectation, values = fit_expectation(values[..., : len(present) + len(context)], tuple(context), stamps)
    if lacking := set(present) - set(_with_enough_rows(np.isfinite(values), present)):
        raise InputError(
            f"{min(lacking)} has fewer than {FEWEST_ROWS} baseline rows in which its context has values too."
        )
    return replace(expectation, counts=counts), values, present


def _scored(values: Array, names: list[str], counting: Counting, kept: Array) -> tuple[Counts, Array]:
    """The counts' model, from rows that will not be set aside, and the values with the counts as scores."""
    usable = np.ones(len(values), dtype=bool)
    counts = fit_counts(values, names, counting, usable)
    outliers, stretches = _screen(baseline_scores(counts, values)[:, None], kept)
    for start, stop, _ in stretches:
        outliers[start:stop] = ~kept[start:stop]
    if outliers.any():
        counts = fit_counts(values, names, counting, ~outliers)
    scored = values.copy()
    scored[:, 0, counts.columns] = baseline_scores(counts, values)
    return counts, scored


def _with_enough_rows(seen: Array, names: list[str]) -> list[str]:
    counts = seen.any(axis=1).sum(axis=0)
    if counts.max() < FEWEST_ROWS:
        raise InputError(
            f"A baseline needs at least {FEWEST_ROWS} rows (or subgroups) with values; "
            f"this one has {counts.max()}."
        )
    return [name for name, count in zip(names, counts, strict=True) if count >= FEWEST_ROWS]


def row_mask(rows: Iterable[int], length: int, purpose: str) -> Array:
    mask = np.zeros(length, dtype=bool)
    for row in rows:
        if not (isinstance(row, int | np.integer) and 1 <= row <= length):
            raise InputError(f"Cannot {purpose} row {row}: the baseline has rows 1 to {length}.")
        mask[row - 1] = True
    return mask


def _screen(values: Array, kept: Array) -> tuple[Array, list[tuple[int, int, int]]]:
    """Outlying rows, and unstable stretches as (start, stop, variable)."""
    means = subgroup_means(values)[0]
    series = robustly_standardised(means)
    whole, outliers = series.copy(), np.zeros(len(series), dtype=bool)
    stretches: list[tuple[int, int, int]] = []

    def set_aside(rows: Array) -> bool:
        """Take rows out of the series, unless too little of some variable would be left."""
        left = np.where((rows & ~kept)[:, None], np.nan, series)
        counts, raw = np.isfinite(left).sum(axis=0), np.where(np.isnan(left), np.nan, means)
        if (
            not (rows & ~kept).any()
            or (counts < np.maximum(np.isfinite(whole).sum(axis=0) / 2, FEWEST_ROWS)).any()
        ):
            return False
        if (np.nanmax(raw, axis=0) == np.nanmin(raw, axis=0)).any():
            return False
        series[:] = left
        return True

    wild = np.asarray(wild_cells(series).any(axis=1))
    if values.shape[1] > 1:
        parts = robustly_standardised(values.reshape(-1, values.shape[2]))
        wild |= wild_cells(parts).reshape(len(values), -1).any(axis=1)
    # A run of wild rows is a stretch, and is better named as one.
    while len(stretches) < _MOST_STRETCHES and (stretch := unstable_stretch(series)):
        rows = np.arange(len(series))
        if not set_aside((rows >= stretch[0]) & (rows < stretch[1])):
            break
        stretches.append(stretch)
        wild[stretch[0] : stretch[1]] = False
    if set_aside(wild):
        outliers |= wild
    if set_aside(wild := surprising_rows(series)):
        outliers |= wild
    return outliers & ~kept, stretches


def _fit(values: Array, names: tuple[str, ...], counted: list[int]) -> Process:
    p = len(names)
    means, counts = subgroup_means(values)
    used = np.isfinite(means).any(axis=1)
    size = 1 if values.shape[1] == 1 else int(np.median(counts[used].max(axis=1)) + 0.5)
    mean, sigma = np.nanmean(values, axis=(0, 1)), np.nanstd(values, axis=(0, 1), ddof=1)
    series = (means - mean) / sigma * np.sqrt(np.minimum(counts / size, 1))
    recipe = choose_recipe(series)
    model = fit_dynamics(series, recipe)
    pool = _pool(series, held_out_residuals(series, recipe))
    parts = ((values - mean) / sigma).reshape(-1, p)
    correlation = _scatter(parts, recipe.shrinkage)
    rows = int(np.median(np.isfinite(means).sum(axis=0)))
    health = BaselineHealth(
        used=int(used.sum()),
        dependence=str(recipe),
        estimator="sample standard deviation of the baseline's measurements",
        shrinkage=recipe.shrinkage * (p > 1),
        unit="rows" if size == 1 else "subgroups",
    )
    process = Process(
        names=names,
        mean=mean,
        covariance=correlation * np.outer(sigma, sigma),
        ar=model.ar,
        innovation=model.innovation,
        within=correlation,
        residuals=pool,
        steps=gauge_steps(parts),
        subgroup=size,
        block=_block_length(pool),
        rows=rows,
        freedom=max(rows - 1 - recipe.order, 4),
        health=health,
    )
    if size > 1:
        process = _with_subgroups(process, (values - means[:, None]) / sigma, counts)
    latest = np.flatnonzero(used)[-_most_rows(p) :]
    inside = process.inside(values[None, latest[0] :])
    pooled = (size**-0.5, process.freedom) if process.freedom > rows else None
    views = estimated_views(series[latest[0] :], inside and (inside[0][0], inside[1][0]), pooled, counted)
    wandering = tuple(name for name, wanders in zip(names, views.wanders, strict=False) if wanders)
    return replace(process, estimated=views, health=replace(health, wandering=wandering))


def _most_rows(variables: int) -> int:
    return min(_MOST_RESIDUAL_ROWS, max(_MOST_RESIDUAL_VALUES // variables, 4 * variables))


def _scatter(centred: Array, shrinkage: float) -> Array:
    """The correlation of centred rows with blanks, kept positive definite."""
    filled = np.nan_to_num(centred)
    filled /= np.maximum(np.linalg.norm(filled, axis=0), 1e-300)
    shrinkage = max(shrinkage if len(filled) < 10 * filled.shape[1] else 0.0, 1e-9)
    scatter = (1 - shrinkage) * filled.T @ filled
    np.fill_diagonal(scatter, 1.0)
    return scatter


def _with_subgroups(process: Process, deviations: Array, counts: Array) -> Process:
    """Add the variation inside subgroups. If it explains the variation between them, pool the two."""
    p, size = len(process.names), process.subgroup
    freedom = np.maximum(np.maximum(counts - 1, 0).sum(axis=0), 1)
    # A variable that is measured once per subgroup has no spread inside it.
    spread = np.sqrt(np.maximum(np.nansum(deviations**2, axis=(0, 1)) / freedom, 1e-12))
    within = _scatter(
        deviations.reshape(-1, p), max(p / freedom.max(), 0.01) ** 0.5 / 2 if freedom.max() > p else 0.7
    )
    within *= np.outer(spread, spread)
    whiten = power(within, -0.5)
    full = deviations[(counts == size).all(axis=1)][: _MOST_RESIDUAL_VALUES // (size * p)]
    parts = (
        full[np.isfinite(full)].reshape(-1, size, p) @ whiten if _aligned(full) else np.zeros((0, size, p))
    )
    process = replace(process, within=within, parts=parts)
    ratios = np.linalg.eigvalsh(whiten @ process.innovation @ whiten * size)
    chance = np.sqrt(p / process.rows) + np.sqrt(p / freedom.min()) / 2 + 0.5 / np.sqrt(process.rows)
    if process.order or ratios[-1] > (1 + chance) ** 2 or ratios[0] < max(1 - chance, 0) ** 2 / 2:
        return process
    return replace(
        process,
        innovation=process.correlation / size,
        residuals=process.residuals / _rms(process.residuals),
        freedom=int(freedom.min()) + process.rows - 1,
    )


def _rms(residuals: Array) -> Array:
    return np.sqrt(np.mean(residuals**2, axis=0))


def _aligned(subgroups: Array) -> bool:
    """Whether each part is either measured in all variables or absent."""
    seen = np.isfinite(subgroups)
    return bool((seen == seen[..., :1]).all())


def _pool(series: Array, residuals: Array) -> Array:
    """The residuals to resample: the latest rows, with noise in place of blanks."""
    rows = np.flatnonzero(np.isfinite(residuals).all(axis=1))
    rows = rows[-_most_rows(series.shape[1]) :]
    noise = np.random.default_rng(0).standard_normal((len(rows), series.shape[1]))
    return np.where(np.isnan(series[rows]), noise, residuals[rows])


def _block_length(pool: Array) -> int:
    """1 if the residuals look independent; else long enough to carry their runs and bursts along."""
    rows = len(pool)
    if rows < 100:
        return 1
    clipped = np.clip(pool, -3, 3)
    both = np.hstack([clipped, np.abs(clipped), np.abs(clipped).mean(axis=1, keepdims=True)])
    both = (both - both.mean(axis=0)) / np.maximum(both.std(axis=0), 1e-12)
    lags = np.array([np.mean(both[k:] * both[:-k], axis=0) for k in range(1, 11)])
    ljung_box = rows * (lags**2).sum(axis=0)
    return int(min(np.sqrt(rows), 40)) if ljung_box.max() > 28 + 2.7 * np.log(len(ljung_box)) else 1
