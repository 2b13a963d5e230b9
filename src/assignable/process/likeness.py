"""Whether what a classifier has learned of one process holds for another."""

import numpy as np

from assignable.arrays import Array
from assignable.process.model import Process

_NOTICEABLE = 0.2


def alike(one: Process, other: Process) -> bool:
    """Whether no correlation, between variables or from row to row, differs noticeably and beyond chance."""
    forms = {(each.columns, each.subgroup, each.order > 0) for each in (one, other)}
    if len(forms) > 1:
        return False
    ours, theirs = _correlations(one), _correlations(other)
    error = np.sqrt(sum(1 / (each.rows - 3) for each in (one, other) if each.rows))
    # The largest of many errors is this many standard errors, and rarely two and a half more.
    chance = (np.sqrt(2 * np.log(len(ours))) + 2.5) * error
    fisher = np.arctanh(np.clip([ours, theirs], -0.999, 0.999))
    return not ((np.abs(ours - theirs) > _NOTICEABLE) & (np.abs(fisher[0] - fisher[1]) > chance)).any()


def _correlations(process: Process) -> Array:
    p = len(process.names)
    lagged = process.stationary
    serial = np.diag(lagged[:p, p : 2 * p]) / np.diag(lagged)[:p] if process.order else np.zeros(p)
    return np.append(process.correlation[np.triu_indices(p, 1)], serial)
