"""Arithmetic on rows (time, variables) in which NaN marks a blank."""

from collections.abc import Iterator

import numpy as np

from assignable.arrays import Array


def arrangements(blank: Array) -> Iterator[tuple[Array, list[int]]]:
    """Each arrangement of blanks that occurs: its columns, and the rows that have it."""
    groups: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(blank.any(axis=1)).tolist():
        groups.setdefault(blank[row].tobytes(), []).append(row)
    return ((np.flatnonzero(blank[rows[0]]), rows) for rows in groups.values())


def filled(values: Array, precision: Array) -> Array:
    """Each blank as what the rest of its row implies. The work grows with the blanks, not the variables."""
    blank = np.isnan(values)
    values = np.where(blank, 0.0, values)
    pull = values @ precision
    for columns, rows in arrangements(blank):
        cells = np.array(rows)[:, None], columns
        values[cells] = -np.linalg.solve(precision[columns[:, None], columns], pull[cells].T).T
    return values


def pairwise_correlation(centred: Array) -> Array:
    """Each pair's from the rows that have both, made positive semidefinite."""
    seen = np.isfinite(centred)
    values = np.where(seen, centred, 0.0).astype(float)
    scatter = values.T @ values
    if not (seen == seen[:, :1]).all():
        shared = (values**2).T @ seen
        spread, axes = np.linalg.eigh(scatter / np.sqrt(shared * shared.T + 1e-300))
        scatter = (axes * np.abs(spread)) @ axes.T
    scale = np.sqrt(np.maximum(scatter.diagonal(), 1e-20))
    correlation = scatter / np.outer(scale, scale)
    np.fill_diagonal(correlation, 1.0)
    return correlation


def run_lengths(flags: Array, before: Array | int = 0) -> Array:
    """For flags (time, columns): how many in a row are true up to each, with `before` of them earlier."""
    rows = np.arange(1, len(flags) + 1)[:, None]
    return rows - np.maximum.accumulate(np.where(flags, -np.asarray(before), rows), axis=0)


def runs_of(flags: Array, least: int = 1) -> list[tuple[int, int]]:
    """The start and stop of each run of at least that many true values."""
    starts, stops = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).T
    long = stops - starts >= least
    return list(zip(starts[long].tolist(), stops[long].tolist(), strict=True))
