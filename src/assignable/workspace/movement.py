"""Whether a baseline has moved from the one that a person accepted."""

import numpy as np
from scipy import special

from assignable.arrays import Array
from assignable.process.groups import Processes
from assignable.process.model import Process
from assignable.tables.names import named_groups
from assignable.tables.table import group_key
from assignable.workspace.params import Retraining

STANDARD_ERRORS = 3


def movement_of_any(reference: Processes, new: Processes, limits: Retraining) -> str | None:
    """`movement` of each group, with chance allowed for in all of them."""
    if not (reference.groups or new.groups):
        return movement(reference.largest, new.largest, limits)
    before, now = ({group_key(name): name for name in each.groups} for each in (reference, new))
    for words, names, others in (("gained", now, before), ("lost", before, now)):
        if odd := [name for key, name in names.items() if key not in others]:
            return f"it has {words} the {named_groups(odd, 12)}"
    for key, name in now.items():
        if move := movement(reference.groups[before[key]], new.groups[name], limits, len(now)):
            return f"in group {name}, {move}"
    return None


def movement(reference: Process, new: Process, limits: Retraining, peers: int = 1) -> str | None:
    """In words, how `new` differs from `reference` by more than the limits and the reference's own error."""
    if new.names != reference.names:
        return f"its variables are {', '.join(new.names)}, not {', '.join(reference.names)}"
    shifts, ratios = reference.standardise(new.mean), new.sigma / reference.sigma
    mean_error, (least, most) = _reference_error(reference, new, peers)
    if move := _of_rates(reference, new, mean_error, limits):
        return move
    for name, shift, error in zip(new.names, shifts, mean_error, strict=True):
        if abs(shift) > max(limits.max_shift, error):
            return f"the mean of {name} is {abs(shift):.2f} sigma {'higher' if shift > 0 else 'lower'}"
    for name, ratio, low, high in zip(new.names, ratios, least, most, strict=True):
        if not min(1 / limits.max_spread, low) <= ratio <= max(limits.max_spread, high):
            return f"the sigma of {name} is {ratio:.2f} times what it was"
    return None


def _of_rates(reference: Process, new: Process, error: Array, limits: Retraining) -> str | None:
    """A count's score has its baseline's rate taken out. And a rare defect may double in a small shift."""
    (before, sigma_before), (now, sigma_now) = reference.as_measured, new.as_measured
    for j, name in enumerate(new.names):
        if None in (counted := [each.expectation.count_at(j) for each in (reference, new)]):
            if counted != [None, None]:
                return f"{name} is judged as a count in only one of the two"
            continue
        shift, ratio = abs(now[j] - before[j]) / max(sigma_before[j], sigma_now[j]), now[j] / before[j]
        if shift > error[j] and (shift > limits.max_shift or max(ratio, 1 / ratio) > limits.max_spread):
            return f"the rate of {name} is {ratio:.2f} times what it was"
    return None


def _reference_error(reference: Process, new: Process, peers: int) -> tuple[Array, Array]:
    """How far off each of its means may be by chance, and between which factors each of its sigmas.

    Rows that depend on each other count for less, and so do rows with heavy tails, which `new` shows better.
    """
    views, p = reference.views, len(reference.names)
    if not reference.rows:
        return np.zeros(p), np.ones((2, p))
    chance = special.ndtr(-STANDARD_ERRORS) / (p * peers)
    freedom = np.where(views.reflection.any(axis=0), views.freedom[3], views.freedom[0])[:p]
    mean = -special.stdtrit(freedom, chance) * np.sqrt(views.mean_doubt[:p]) * views.scale[:p]
    if new.rows:
        squares = new.views.surprises[:, :p].astype(float) ** 2
        freedom = freedom / np.maximum(np.nanvar(squares, axis=0) / np.nanmean(squares, axis=0) ** 2 / 2, 1)
    return mean, np.sqrt(freedom / special.chdtri(freedom, [[chance], [1 - chance]]))
