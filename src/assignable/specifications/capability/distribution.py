"""The distribution of one variable's values: normal, unless another family fits clearly better.

Families are fitted by the likelihood of the counts in a few dozen cells. That is exact for rounded values,
costs the same for any number of them, and gives one wild value no more weight than any other in the tail.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.specifications.capability.families import FAMILIES, NORMAL

FEWEST_FOR_A_SHAPE, _TELLING = 20, 5000
PILE = 0.15
"""The share of the values at one end that makes a pile."""
FURTHEST_SCORE = 4.0
"""A fit has finite values out to this normal score."""
_EDGES, _IN_A_TAIL, _TAIL_SHARE = 41, 3, 0.001
# In standard errors. Where skewness and kurtosis are within this, no other family is tried.
_PLAINLY_NORMAL = 2.0
# In deviance. The normal gives the figures that a customer will work out, so it is not left lightly.
_HEAD_START = 2.0
# Kolmogorov's distance, times the root of the number of values, that chance gives a fitted family 1 in 100.
_MISFIT, _HARMLESS_MISFIT = 1.03, 0.02


@dataclass(frozen=True, eq=False)
class Distribution:
    """A family's member. Values, or their logarithms, are standardised by `centre` and `scale`.

    Attributes:
        parameters: a location, the logarithm of a scale, and the family's shapes.
        doubt: a root of their covariance, if the values were independent.
        misfit: the largest distance between its cumulative shares and those of the values.
    """

    family: str
    centre: float
    scale: float
    parameters: Array
    doubt: Array | None = None
    deviance: float = 0.0
    misfit: float = 0.0

    @property
    def plain(self) -> bool:
        """Whether it is the normal with the values' own mean and sigma."""
        return self.doubt is None

    def score(self, values: Array) -> Array:
        family = FAMILIES[self.family]
        with np.errstate(all="ignore"):
            plain = np.log(np.maximum(values, 0)) if family.of_logarithms else values
            return _score(self.family, (plain - self.centre) / self.scale, self.parameters)

    def value(self, scores: Array) -> Array:
        family, (location, spread, *shapes) = FAMILIES[self.family], self.parameters
        with np.errstate(all="ignore"):
            plain = self.centre + self.scale * (location + np.exp(spread) * family.value(scores, *shapes))
            return np.exp(plain) if family.of_logarithms else plain

    def fits_badly(self, independent: float) -> bool:
        return self.misfit > max(_MISFIT / math.sqrt(independent), _HARMLESS_MISFIT)


def _score(family: str, standardised: Array, parameters: Array) -> Array:
    location, spread, *shapes = parameters
    return FAMILIES[family].score((standardised - location) * np.exp(-spread), *shapes)


def moments(values: Array, normal: Distribution) -> tuple[float, float]:
    """The skewness and the excess kurtosis."""
    squares = (plain := (values - normal.centre) / normal.scale) * plain
    return float(squares @ plain) / len(values), float(squares @ squares) / len(values) - 3


def lognormal_rival(values: Array, normal: Distribution) -> Distribution | None:
    """The lognormal, if it is the likelier of the two: a few values may not show their skew clearly."""
    if len(values) > _TELLING or values.min() <= 0:
        return None
    logs = np.log(values)
    centre, scale = float(logs.mean()), float(logs.std(ddof=1))
    likelier = 0 < scale * math.exp(centre) < normal.scale
    return Distribution("lognormal", centre, scale, np.zeros(2)) if likelier else None


def candidates(
    values: Array, normal: Distribution, shape: tuple[float, float], independent: float, family: str | None
) -> list[Distribution]:
    """The chosen distribution, and after it any others that were tried.

    Args:
        shape: the values' `moments`.
        independent: how many independent values they are worth.
        family: the one that was asked for; otherwise Schwarz's criterion chooses.
    """
    departure = max(abs(shape[0]) / math.sqrt(6), abs(shape[1]) / math.sqrt(24)) * math.sqrt(independent)
    if family in (None, NORMAL) and (departure < _PLAINLY_NORMAL or len(values) < FEWEST_FOR_A_SHAPE):
        return [normal]
    edges, counts = _cells(ordered := np.sort(values))
    names = [name for name in FAMILIES if ordered[0] >= 0 or not FAMILIES[name].of_logarithms]
    if family and family not in names:
        raise InputError(f"it has values below 0, which a {FAMILIES[family].words} distribution cannot have.")
    fits = list(filter(None, (_fit(name, edges, counts) for name in ([family] if family else names))))
    if not fits and family not in (None, NORMAL):
        raise InputError(f"its values are too few, or too unlike it, to fit a {family} distribution.")

    def criterion(fit: Distribution) -> float:
        penalty = len(fit.parameters) * math.log(max(independent, 8)) - _HEAD_START * (fit.family == NORMAL)
        return fit.deviance * independent / len(values) + penalty

    fits.sort(key=criterion)
    if not fits:
        return [normal]
    # Values that pile up at one end, as at the limit of a gauge, have a sigma too small for the other.
    piled = (
        max(counts[0], counts[-1]) > PILE * len(values)
        and np.diff(fits[0].value(np.arange(2.0))) > 1.1 * normal.scale
    )
    return (
        fits
        if fits[0].family != NORMAL or (piled and not family)
        else [replace(normal, misfit=fits[0].misfit)]
    )


def _cells(ordered: Array) -> tuple[Array, Array]:
    """Edges between distinct values, about evenly spaced in normal scores, and the counts that they part."""
    n = len(ordered)
    tail = max(min(_IN_A_TAIL, n // 10), _TAIL_SHARE * n, 1)
    ranks = np.rint(n * ndtr(ndtri(tail / n) * np.linspace(1, -1, _EDGES))).astype(int)
    low, high = ranks[ranks <= n / 2], ranks[ranks > n / 2]
    cuts = np.union1d(ordered.searchsorted(ordered[low - 1], "right"), ordered.searchsorted(ordered[high]))
    cuts = cuts[(cuts > 0) & (cuts < n)]
    return (ordered[cuts - 1] + ordered[cuts]) / 2, np.diff(cuts, prepend=0, append=n)


def _fit(family: str, edges: Array, counts: Array) -> Distribution | None:
    """None if the cells are too few for it, or it has no finite percentiles."""
    from scipy.optimize import leastsq

    size, total = 2 + FAMILIES[family].shapes, counts.sum()
    if len(edges) <= size:
        return None
    plain, shares = np.log(edges) if FAMILIES[family].of_logarithms else edges, counts.cumsum()[:-1] / total
    scores, cumulative = ndtri(shares), np.append(np.zeros(len(counts)), 1.0)
    centre, scale = float(np.interp(0, scores, plain)), float(np.ptp(plain) / np.ptp(scores))

    def residuals(shifted: Array) -> Array:
        """Their squares sum to the deviance. Parameters are shifted by 1: steps are relative to them."""
        cumulative[1:-1] = ndtr(_score(family, (plain - centre) / scale, shifted - 1))
        ratio = np.fmax(total * (cumulative[1:] - cumulative[:-1]) / counts, 1e-100)
        return np.copysign(np.sqrt(2 * counts * np.abs(ratio - 1 - np.log(ratio))), ratio - 1)

    with np.errstate(all="ignore"):
        best = leastsq(residuals, np.ones(size), full_output=True, ftol=1e-5, maxfev=40 * size, epsfcn=1e-12)[
            0
        ]
        least, misfit = residuals(best), float(np.abs(cumulative[1:-1] - shares).max())
        slopes = np.array([residuals(best + step) - least for step in 1e-5 * np.eye(size)]).T / 1e-5
    if not np.isfinite(slopes).all():
        return None
    doubt = np.linalg.pinv(np.linalg.qr(slopes, mode="r"), rcond=1e-5)
    found = Distribution(family, centre, scale, best - 1, doubt, float(least @ least), misfit)
    reach = found.value(np.array([-FURTHEST_SCORE, -3, 0, 3, FURTHEST_SCORE]))
    return found if np.isfinite(reach).all() and reach[1] < reach[2] < reach[3] else None
