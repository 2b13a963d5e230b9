"""Every pattern of fixed shape at every onset (and period), as rows of one matrix."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from assignable.arrays import Array
from assignable.faults.patterns import PATTERNS, departure

SHORTEST_PERIOD, LONGEST_PERIOD = 3.0, 48.0
_MOST_PERIODS = 64
# A cycle that starts in the window starts from the mean; one under way may be at any phase.
_PHASES = ((0.0, 0.8), (np.pi / 2, 0.2))


@dataclass(frozen=True, eq=False)
class Templates:
    """Shapes that end at the window's last row, sorted by pattern.

    Attributes:
        starts: the first template of each pattern, then their number.
        duration: rows from the onset to the end of the window.
        log_weight: the log probability of the period and phase.
        lagged: (templates, lags²); sum over t of shape[t - k] * shape[t - l].
    """

    shapes: Array
    starts: Array
    duration: Array
    period: Array
    phase: Array
    log_weight: Array
    lagged: Array


@lru_cache(32)
def templates(
    patterns: tuple[str, ...], rows: int, order: int, expected: tuple[float, ...] = ()
) -> Templates:
    """`expected` are periods that get most of the weight."""
    tables, shapes = [], []
    for name in patterns:
        table = np.vstack(
            [_variants(PATTERNS[name].periodic, length, expected) for length in range(1, rows + 1)]
        )
        duration, period, phase, _ = table.T[:, :, None]
        shapes.append(departure(name, np.arange(1, rows + 1) - rows + duration, period, phase))
        tables.append(table)
    matrix = np.vstack([*shapes, np.zeros((0, rows))])
    duration, period, phase, weight = np.vstack([*tables, np.zeros((0, 4))]).T
    lagged = np.empty((len(matrix), order + 1, order + 1))
    for k in range(order + 1):
        for j in range(k + 1):
            overlap = np.einsum("nt,nt->n", matrix[:, : rows - k], matrix[:, k - j : rows - j])
            lagged[:, k, j] = lagged[:, j, k] = overlap
    starts = np.cumsum([0, *map(len, tables)])
    flat = lagged.reshape(len(matrix), (order + 1) ** 2)
    return Templates(
        matrix.astype(np.float32),
        starts,
        duration.astype(int),
        period,
        phase,
        np.log(weight).astype(np.float32),
        flat,
    )


@lru_cache(1024)
def _variants(periodic: bool, duration: int, expected: tuple[float, ...]) -> Array:
    """Rows of (duration, period, phase, weight). A longer stretch can tell more periods apart."""
    if not periodic:
        return np.array([[duration, 1.0, 0.0, 1.0]])
    count = min(2 + duration, _MOST_PERIODS)
    slowest = min(max(1.5 * duration, 12), LONGEST_PERIOD)
    periods = 1 / np.linspace(1 / slowest, 1 / SHORTEST_PERIOD, count)
    broad = 0.05 if expected else 1.0
    # Slow cycles are the more common.
    weights = broad * np.sqrt(periods) / np.sqrt(periods).sum()
    rows = [
        (duration, period, phase, weight * share)
        for period, weight in zip(periods, weights, strict=True)
        for phase, share in _PHASES
    ]
    return np.array(rows + [(duration, period, 0.0, (1 - broad) / len(expected)) for period in expected])
