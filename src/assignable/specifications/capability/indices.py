"""Cp, Cpk, Cpm, Pp and Ppk, with 95% intervals.

    Pp = (USL - LSL) / (X99.865 - X0.135)
    Ppk = min((USL - X50) / (X99.865 - X50), (X50 - LSL) / (X50 - X0.135))

where X are the distribution's percentiles: for a normal one, its mean and three sigmas to either side. Cp and
Cpk take the spread within subgroups in place of the overall one. Cpm adds the distance from the target to it.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, ndtri, softmax

from assignable.arrays import Array
from assignable.specifications.capability.distribution import Distribution
from assignable.specifications.specs import Spec

CONFIDENCE = 0.95
TAILS = np.array([1 - CONFIDENCE, 1 + CONFIDENCE]) / 2
INDICES = ("cp", "cpk", "cpm", "pp", "ppk")
_Z, _DRAWS = float(ndtri(TAILS[1])), 4000


class Estimate(NamedTuple):
    value: float
    lower: float
    upper: float

    def stretched(self, other: float) -> Estimate:
        """With an interval that would do for that value too."""
        step = other - self.value
        return Estimate(self.value, self.lower + min(step, 0), self.upper + max(step, 0))

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.lower:.2f} to {self.upper:.2f})"


class Spread(NamedTuple):
    """A sigma, with the degrees of freedom of its estimate."""

    sigma: float
    freedom: float


def indices(spec: Spec, centre: Array, overall: Array, within: Array | None) -> dict[str, Array]:
    """Those that the limits allow. `overall` and `within` hold the reach below the centre and that above."""
    low, high = spec.bounds
    found = {
        name: np.minimum((centre - low) / reach[0], (high - centre) / reach[1])
        for name, reach in (("cpk", within), ("ppk", overall))
        if reach is not None
    }
    if spec.lower is None or spec.upper is None:
        return found
    widths = {"pp": overall[0] + overall[1]}
    if within is not None:
        widths |= {
            "cp": (width := within[0] + within[1]),
            "cpm": np.hypot(width, 6 * (centre - target_of(spec))),
        }
    return found | {name: (high - low) / width for name, width in widths.items()}


def target_of(spec: Spec) -> float:
    return sum(spec.bounds) / 2 if spec.target is None else spec.target


def normal_indices(
    spec: Spec, mean: float, independent: float, overall: Spread, within: Spread | None, textbook: bool
) -> dict[str, Estimate]:
    """Intervals by chi-square for Cp, Pp and Cpm, and by Bissell's approximation for Cpk and Ppk.

    The mean is worth `independent` values. `textbook` gives Cpm the degrees of freedom that R's qcc does.
    """
    reaches = np.full(2, 3 * overall.sigma), None if within is None else np.full(2, 3 * within.sigma)
    found = {}
    for name, value in indices(spec, np.asarray(mean), *reaches).items():
        sigma, freedom = within if within and name.startswith("c") else overall
        mean_doubt = (1 if textbook else (overall.sigma / sigma) ** 2) / independent
        if name == "cpm":
            off = ((mean - target_of(spec)) / sigma) ** 2
            boyles = (1 + off) ** 2 / (1 / freedom + 2 * off * mean_doubt)
            freedom = independent * (1 + off) / (1 + 2 * off) if textbook else boyles
        if name.endswith("k"):
            ends = value + np.array([-_Z, _Z]) * math.sqrt(mean_doubt / 9 + value**2 / (2 * freedom))
        else:
            ends = value * np.sqrt(chdtri(freedom, TAILS[::-1]) / freedom)
        found[name] = Estimate(float(value), *ends.tolist())
    return found


def percentile_indices(
    spec: Spec, fits: Sequence[Distribution], dependence: float, ratio: float | None, ratio_doubt: float
) -> dict[str, Estimate]:
    """Of the first of these fits. The intervals draw on all, by Akaike's weights: the family is in doubt too.

    Args:
        dependence: how many values are worth one independent value.
        ratio, ratio_doubt: the sigma within over the overall one, in normal scores, and its relative error.
    """
    weights = softmax([-fit.deviance / dependence / 2 - len(fit.parameters) for fit in fits])
    draws = []
    for fit, count in zip(fits, np.rint(weights * _DRAWS).astype(int), strict=True):
        if count and fit.doubt is not None:
            at, step = _marks(fit, ratio), 1e-4
            moved = [replace(fit, parameters=fit.parameters + step * way) for way in np.eye(len(fit.doubt))]
            slopes = (np.array([_marks(each, ratio) for each in moved]) - at) / step
            of_ratio = (_marks(fit, ratio and ratio * (1 + step)) - at) / step * ratio_doubt
            errors = np.vstack([fit.doubt.T @ slopes * math.sqrt(dependence), of_ratio])
            draws.append(at + _normal_draws()[:count, : len(errors)] @ errors)
    values, drawn = indices_of(spec, fits[0], ratio), _from_marks(spec, np.vstack(draws).T)
    ends = np.nanquantile([*drawn.values()], TAILS, axis=1).T
    return {
        name: Estimate(float(value), float(min(lower, value)), float(max(upper, value)))
        for (name, value), (lower, upper) in zip(values.items(), ends, strict=True)
    }


def indices_of(spec: Spec, fit: Distribution, ratio: float | None) -> dict[str, Array]:
    return _from_marks(spec, _marks(fit, ratio))


def _marks(fit: Distribution, ratio: float | None) -> Array:
    """The median and the logarithms of the reaches, whose errors are near to normal."""
    median, *ends = fit.value(np.array([0, -3, 3, *([-3 * ratio, 3 * ratio] if ratio else [])]))
    return np.append(median, np.log(np.abs(np.array(ends) - median)))


def _from_marks(spec: Spec, marks: Array) -> dict[str, Array]:
    reaches = np.exp(np.clip(marks[1:], -300, 300))
    return indices(spec, marks[0], reaches[:2], reaches[2:] if len(reaches) > 2 else None)


@cache
def _normal_draws() -> Array:
    """Always the same, so that the same data has the same intervals."""
    return np.random.default_rng(0).standard_normal((_DRAWS, 5))
