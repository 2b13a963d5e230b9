"""Watching the columns that were constant, or copies, in the baseline."""

import numpy as np

from assignable.arrays import Array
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
        gaps = values[..., p + index] - expected
        worst = np.take_along_axis(gaps, np.abs(np.nan_to_num(gaps)).argmax(axis=1)[:, None], axis=1)[:, 0]
        departures[:, index] = np.where(np.abs(worst) <= tie.tolerance, 0, worst)
    return departures
