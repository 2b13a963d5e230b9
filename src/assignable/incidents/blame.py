"""Which variables the monitor's evidence is against."""

import math

import numpy as np

from assignable.arrays import Array
from assignable.compiled import kernel
from assignable.constants import CHANCE_SQUARE, LEAK, LEAK_SPAN


def start(variables: int) -> Array:
    return np.tile([0.0, 1.0], (variables, 1))


@kernel
def clear_relations(
    levels: Array, odds: Array, relation: Array, partial: Array, limit: float, state: Array, cleared: Array
) -> None:
    """Mark in `cleared` (p, time) where a variable's relation is off only because other variables are.

    A fault in one variable moves the relations of all that depend on it, but its own the most. So a relation
    is cleared by those that are further off, and by variables whose own level passes `limit`.
    """
    p = len(relation)
    departure = np.zeros(p)
    for t in range(levels.shape[1]):
        suspects = False
        for j in range(p):
            value = levels[relation[j], t]
            if relation[j] >= p and value == value:
                state[j, 0] += (value - state[j, 0]) / LEAK_SPAN
                state[j, 1] += (value * value - state[j, 1]) / LEAK_SPAN
                suspects |= odds[relation[j], t] * 100 > limit
        if not suspects:
            continue
        for j in range(p):
            departure[j] = math.sqrt(max(state[j, 0] ** 2, state[j, 1] - CHANCE_SQUARE))
        for j in range(p):
            if (
                relation[j] >= p
                and odds[relation[j], t] * 100 > limit
                and not math.isnan(levels[relation[j], t])
            ):
                leak = 0.0
                for k in range(p):
                    if departure[k] > departure[j] or odds[k, t] > limit:
                        leak += partial[j, k] * departure[k]
                cleared[j, t] = leak > LEAK * departure[j]
