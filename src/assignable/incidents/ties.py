"""Watching the columns that were constant, or copies, in the baseline."""

from __future__ import annotations

import numpy as np

from assignable.arrays import Array
from assignable.incidents.incident import Finding
from assignable.process.model import Process


def tie_departures(process: Process, values: Array) -> Array:
    """How far each tied column is from where it should be, shape (time, ties); 0 within its tolerance.

    `values` (time, subgroup, columns) has the process's variables and then its tied columns.
    """
    p = len(process.names)
    departures = np.zeros((len(values), len(process.ties)))
    for index, tie in enumerate(process.ties):
        expected = tie.intercept + (
            tie.slope * values[..., process.names.index(tie.source)] if tie.source else 0
        )
        gaps = np.nan_to_num(values[..., p + index] - expected)
        worst = np.take_along_axis(gaps, np.abs(gaps).argmax(axis=1)[:, None], axis=1)[:, 0]
        departures[:, index] = np.where(np.abs(worst) > tie.tolerance, worst, 0)
    return departures


def tie_findings(process: Process, values: Array, first_row: int, ended: bool) -> list[Finding]:
    """A finding for each tied column that moved in these rows."""
    findings = []
    for tie, gaps in zip(process.ties, tie_departures(process, values).T, strict=True):
        moved = np.flatnonzero(gaps)
        if len(moved):
            once = len(moved) == 1 and (ended or moved[0] < len(gaps) - 1)
            size = float(gaps[moved[np.argsort(gaps[moved])[len(moved) // 2]]])
            sigma = abs(tie.slope) * process.sigma[process.names.index(tie.source)] if tie.source else None
            findings.append(
                Finding(
                    tie.name,
                    "spike" if once else "shift",
                    "up" if size > 0 else "down",
                    sigma and float(abs(size) / sigma),
                    abs(size),
                    first_row + int(moved[0]),
                )
            )
    return findings
