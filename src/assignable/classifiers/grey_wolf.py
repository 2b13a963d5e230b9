"""The grey wolf optimiser (Mirjalili, Mirjalili and Lewis, 2014)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from assignable.arrays import Array

LEADERS = 3


def minimise(
    cost: Callable[[Array], float], lower: ArrayLike, upper: ArrayLike, wolves: int, hunts: int, seed: int = 0
) -> tuple[Array, list[float]]:
    """The best point found in a box, and the least cost after each round. Calls `cost` wolves × hunts times.

    Each wolf X moves to the mean of L - A |C L - X| over the three best points L so far, with C uniform on
    (0, 2) and A on (-a, a). As a falls from 2 to 0 the pack turns from searching to closing in.
    """
    rng = np.random.default_rng(seed)
    low, high = np.asarray(lower, dtype=float), np.asarray(upper, dtype=float)
    # The step grows with the distance from the origin, so the pack hunts in a box that is centred on it.
    centre, half = (high + low) / 2, (high - low) / 2
    pack = rng.uniform(-1, 1, (wolves, len(low)))
    leaders, costs, history = pack[:0], np.zeros(0), []
    for hunt in range(hunts):
        leaders = np.concatenate([leaders, pack])
        costs = np.concatenate([costs, [cost(centre + half * wolf) for wolf in pack]])
        best = np.argsort(costs, kind="stable")[:LEADERS]
        leaders, costs = leaders[best], costs[best]
        history.append(float(costs[0]))
        a, shape = 2 * (1 - hunt / hunts), (len(leaders), *pack.shape)
        distances = np.abs(rng.uniform(0, 2, shape) * leaders[:, None] - pack)
        pack = np.clip((leaders[:, None] - rng.uniform(-a, a, shape) * distances).mean(axis=0), -1, 1)
    return centre + half * leaders[0], history
