"""Whether a variable was stable over its whole history, with no baseline to judge it by."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from assignable.arrays import Array
from assignable.charts.charting import chart
from assignable.charts.standards import usual_size
from assignable.constants import FALSE_VERDICTS
from assignable.process import subgroups
from assignable.tables.table import Table

FEWEST_ROWS = 8
_CHECKS = 4


class Instability(NamedTuple):
    """What happened, in words that a row's number can follow, and at which row, counted from 0."""

    words: str
    row: int


def instability(table: Table) -> Instability | None:
    """Of one variable, near to normal, in at least FEWEST_ROWS rows of which none is blank.

    It looks for a step in level or spread, and for points beyond the limits of the Phase I charts. Limits are
    set for the whole history, so that a long one is not unstable by chance. Autocorrelation, and variation
    between subgroups that is always there, are part of the process.
    """
    chance, sizes = FALSE_VERDICTS / _CHECKS, subgroups.sizes(table.values)[:, 0]
    means, usual = subgroups.means(table.values)[:, 0], usual_size(table.values)
    means = (means - means.mean()) * (np.sqrt(np.minimum(sizes / usual, 1)) if usual > 1 else 1)
    surprises = np.append(0, means[1:] - _persistence(means) * means[:-1])
    if (row := _step(surprises, chance)) is not None:
        return Instability("its level changed near", row)
    if (row := _outlier(means, chance)) is not None:
        return Instability("it is far from its usual level at", row)
    if (row := _step(np.sqrt(np.abs(surprises[1:])), chance)) is not None:
        return Instability("its spread changed near", row + 1)
    if usual > 1 and subgroups.deviations(table.values).any():
        spreads = chart("s", table, alpha=max(2 * chance / len(table), 1e-9))
        if (wide := spreads.statistic > spreads.upper).any():
            return Instability("its spread is above the limit of its S chart at", int(wide.argmax()))
    return None


def _persistence(centred: Array) -> float:
    """The lag-one correlation that no step explains. A short series understates it, so it is corrected."""
    rest = _likeliest_step(centred)[1]
    lag_one = float(rest[1:] @ rest[:-1] / (rest @ rest or 1))
    return min(max(lag_one + (2 + 6 * lag_one) / len(rest), 0), 0.99)


def _outlier(series: Array, chance: float) -> int | None:
    """The furthest point, if it is beyond the limits of an individuals chart of all the others."""
    n, row = len(series), int(np.abs(series).argmax())
    others = np.delete(series, row)
    t = abs(series[row] - others.mean()) / (others.std(ddof=1) or 1e-150) * math.sqrt((n - 1) / n)
    return row if 2 * stdtr(n - 2, -t) * n < chance else None


def _likeliest_step(centred: Array) -> tuple[int, Array]:
    """The first row after it, and the series less its two levels."""
    n, sums = len(centred), centred.cumsum()[:-1]
    before = np.arange(1.0, n)
    row = int((sums * sums / (before * (n - before))).argmax()) + 1
    return row, np.concatenate(
        [centred[:row] - sums[row - 1] / row, centred[row:] + sums[row - 1] / (n - row)]
    )


def _step(series: Array, chance: float) -> int | None:
    """Where the mean of independent values changes, by the largest t of all splits."""
    n, centred = len(series), series - series.mean()
    row, rest = _likeliest_step(centred)
    t = math.sqrt(max(centred @ centred - rest @ rest, 0) / (rest @ rest or 1e-300) * (n - 2))
    # Neighbouring splits are alike, so that they count as about log(n)² tests.
    return row if 2 * stdtr(n - 2, -t) * min(n, 1.5 * math.log(n) ** 2) < chance else None
