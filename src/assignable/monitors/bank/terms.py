"""The bank's terms for one process: their weights and constants, as the loops take them."""

from dataclasses import dataclass

import numpy as np

from assignable.arrays import Array
from assignable.constants import FINEST, LEVEL_SHARE, SHARES, SPREAD_SPANS, WAVE_SPAN, WINDOWS
from assignable.faults.patterns import PATTERNS
from assignable.monitors.bank.kernels import MIDDLE
from assignable.process.autoregression import predictors
from assignable.process.model import Process
from assignable.process.views import COMMON, Views


@dataclass(frozen=True, eq=False)
class Together:
    """A mean of one statistic over several series, as a chi-square: small changes in many variables add up.

    Attributes:
        mix: (q,); weights that give the mean a usual value of 1.
    """

    weight: float
    mix: Array
    freedom: float


@dataclass(frozen=True, eq=False)
class Terms:
    """Each array has a row for each series; `kernels` says what the rows hold."""

    visible: Array
    means: Array
    distance_unit: Array
    distance_weights: Array
    spreads: Array
    wave_gains: Array
    wave_freedom: Array
    wave_weights: Array
    spike_weights: Array
    together: Together

    @classmethod
    def of(cls, process: Process, patterns: tuple[str, ...]) -> Terms:
        views, p = process.views, len(process.names)
        wanted = {term for name in patterns for term in PATTERNS[name].detectors}
        weight = {term: share * (term in wanted) for term, share in SHARES.items()}
        sharpest = np.isin(np.arange(len(views)), views.relation)
        share = np.where(sharpest, 1.0, LEVEL_SHARE) / p
        share[views.variable == COMMON] = max(0.15, 1 / p)
        known = views.spread_rows
        squares_known = known * views.square_freedom[-1] / (2 * SPREAD_SPANS[-1] - 1)
        gains = 1 / (views.wave_power.T * WAVE_SPAN**2 / (2 * WAVE_SPAN - 1))
        gains[:, -1] /= 2  # At two rows a period the sum is real, and so twice as variable.
        # A slow average crosses a line seldom, and stays there, so it raises fewer alarms for its weight.
        slower = np.array(WINDOWS) ** 0.3
        steady = sharpest & ~views.wanders
        freedom, many = _independent(views, steady), SHARES["together"] * (steady.sum() > 1)
        mix = steady / max(int(steady.sum()), 1)
        # What is far too small for any plot or gauge to show counts for less.
        surprise = views.scale * predictors(views.reflection)[1][-1]
        variance = views.variance + (FINEST / 2 / views.scale) ** 2
        # Small counts' scores vary less than normal ones, so calm says nothing where they have a part.
        counts = process.expectation.counts
        measured = (
            np.ones(len(views), dtype=bool) if counts is None else ~views.weights[counts.columns].any(axis=0)
        )
        return cls(
            visible=(surprise / np.hypot(surprise, 2 * FINEST))[:, None],
            means=np.vstack(
                [
                    views.clip,
                    views.centre,
                    views.stretch,
                    np.outer(slower / slower.sum(), share * weight["average"]),
                    variance,
                    views.freedom,
                ]
            ).T.copy(),
            distance_unit=process.usual / views.scale,
            distance_weights=share,
            spreads=np.vstack(
                [
                    share * weight["spread"] / len(SPREAD_SPANS),
                    share * weight["calm"] * measured,
                    squares_known,
                    views.square_freedom,
                ]
            ).T.copy(),
            wave_gains=np.ascontiguousarray(gains),
            wave_freedom=known,
            wave_weights=share * weight["wave"] / gains.shape[1],
            spike_weights=share * (weight["spike"] + weight["first row"]),
            together=Together(
                many * ("average" in wanted),
                mix * (1 - 2 / views.freedom[MIDDLE]),
                freedom / (1 + 8 * mix @ (1 / views.freedom[MIDDLE])),
            ),
        )


def _independent(views: Views, chosen: Array) -> float:
    """As how many independent series the chosen ones vary (Satterthwaite)."""
    p = len(views.weights)
    weights = views.weights[:, chosen] * views.scale[:p, None]
    covariance = weights.T @ np.linalg.solve(views.precision, weights)
    root = np.sqrt(covariance.diagonal())
    return float(chosen.sum() ** 2 / max(np.sum((covariance / np.outer(root, root)) ** 2), 1))
