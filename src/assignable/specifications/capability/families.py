"""Families of distributions, each a rising map from a standardised value to its normal score, and back.

With all parameters at 0 each is near the standard normal, of the values or of their logarithms.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import gammainc, gammaincinv, ndtr, ndtri

from assignable.arrays import Array

NORMAL = "normal"
_SLIGHT = 1e-3


@dataclass(frozen=True)
class Family:
    """`score` and `value` take the `shapes` parameters that it has beside a location and a scale."""

    words: str
    score: Callable[..., Array]
    value: Callable[..., Array]
    shapes: int = 0
    of_logarithms: bool = False


def _same(values: Array) -> Array:
    return values


def _exponential(values: Array, bend: float) -> Array:
    return np.expm1(bend * values) / bend if bend else values


def _logarithmic(values: Array, bend: float) -> Array:
    """The inverse of `_exponential`; infinite beyond the bound of that."""
    return np.log1p(np.maximum(bend * values, -1)) / bend if bend else values


def _su_score(values: Array, skew: float, tails: float) -> Array:
    # At 0 it has the moderate tails of this width, since the normal is only its limit.
    width = 2 * np.exp(-tails)
    return width * np.cosh(skew) * (np.arcsinh(values / width + np.sinh(skew)) - skew)


def _su_value(scores: Array, skew: float, tails: float) -> Array:
    width = 2 * np.exp(-tails)
    return width * (np.sinh(scores / (width * np.cosh(skew)) + skew) - np.sinh(skew))


def _gamma_score(logs: Array, skew: float) -> Array:
    """Prentice's form of the generalised gamma. Near 0 its first-order expansion is the more exact."""
    if abs(skew) < _SLIGHT:
        return logs * np.sqrt(1 + skew * np.clip(logs, -100, 100) / 3) + skew / 3
    return np.sign(skew) * ndtri(gammainc(skew**-2, np.exp(skew * logs) / skew**2))


def _gamma_value(scores: Array, skew: float) -> Array:
    if abs(skew) < _SLIGHT:
        return scores - skew * (scores**2 + 2) / 6
    return np.log(skew**2 * gammaincinv(skew**-2, ndtr(np.sign(skew) * scores))) / skew


FAMILIES = {
    NORMAL: Family("normal", _same, _same),
    "lognormal": Family("lognormal", _same, _same, of_logarithms=True),
    # It holds the gamma, Weibull, Rayleigh and half-normal distributions, as of a runout or a roughness.
    "gamma": Family("generalised gamma", _gamma_score, _gamma_value, 1, of_logarithms=True),
    "box_cox": Family("Box-Cox", _exponential, _logarithmic, 1, of_logarithms=True),
    "shifted_lognormal": Family("shifted lognormal", _logarithmic, _exponential, 1),
    "johnson_su": Family("Johnson SU", _su_score, _su_value, 2),
    "sinh_arcsinh": Family(
        "sinh-arcsinh",
        lambda values, skew, tails: np.sinh(np.arcsinh(values) * np.exp(-tails) - skew),
        lambda scores, skew, tails: np.sinh((np.arcsinh(scores) + skew) * np.exp(tails)),
        2,
    ),
}
