"""How heavy the tails of distributions are, and which values even those tails cannot explain."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import lgamma

import numpy as np

from assignable.arrays import Array

# Student's t with these degrees of freedom; the last stands for the normal distribution.
_FREEDOM = np.array([2.0, 3.0, 4.0, 6.0, 10.0, 20.0, 200.0])
_PRIOR = np.array([0.02, 0.03, 0.04, 0.05, 0.06, 0.1, 0.7])
_SCALES = np.geomspace(0.4, 2.0, 33)
_EDGES = np.concatenate([[0], np.geomspace(0.1, 1e4, 150)])
_CENTRES = (_EDGES[1:] + _EDGES[:-1]) / 2
_CAUTION = 0.15
_WILD_SHARE = 0.001


@dataclass(frozen=True, eq=False)
class _Fit:
    """A sample's scale, its values' bins in that scale, and the posterior over (freedom, scale)."""

    unit: float
    bins: Array
    posterior: Array


def cautious_tails(values: Array) -> tuple[Array, Array]:
    """For each centred column: degrees of freedom and scale of the heaviest t that is still plausible."""
    freedom, scale = [], []
    for fit in _fit(list(np.abs(values.T)), _regular()):
        index = int(np.searchsorted(np.cumsum(fit.posterior.sum(axis=1)), _CAUTION))
        freedom.append(_FREEDOM[index])
        scale.append(np.average(_SCALES, weights=fit.posterior[index]) * fit.unit)
    return np.array(freedom), np.array(scale)


def wild_rows(series: Array) -> Array:
    """Rows of (time, columns), NaN allowed, with a value more likely wild than part of its column's tail."""
    wild = np.zeros(len(series), dtype=bool)
    series = series[:, np.isfinite(series).any(axis=0)]
    centred = series - np.nanmedian(series, axis=0)
    broad = max(_WILD_SHARE, 0.12 / len(series)) * 2 / (np.pi * 10 * (1 + (_CENTRES / 10) ** 2))
    density = _regular() + broad
    # Each side has its own tail, to allow for skew, if there are enough values to tell.
    for side in (centred >= 0, centred < 0) if len(series) >= 100 else (np.isfinite(centred),):
        columns = np.flatnonzero(side.any(axis=0))
        for j, fit in zip(
            columns, _fit([np.abs(centred[side[:, j], j]) for j in columns], density), strict=True
        ):
            wild[side[:, j]] |= (np.tensordot(fit.posterior, broad / density) > 0.5)[fit.bins]
    return wild


@cache
def _regular() -> Array:
    """The density of |t| at the bins' centres, for each freedom and scale."""
    ratio = np.exp([lgamma((n + 1) / 2) - lgamma(n / 2) for n in _FREEDOM])[:, None, None]
    freedom, scale = _FREEDOM[:, None, None], _SCALES[:, None]
    shape = (1 + (_CENTRES / scale) ** 2 / freedom) ** (-(freedom + 1) / 2)
    return 2 * ratio / (np.sqrt(np.pi * freedom) * scale) * shape + 1e-300


def _fit(samples: Sequence[Array], density: Array) -> list[_Fit]:
    """Fit samples of magnitudes together: the variables of one process tend to have similar tails."""
    # The upper quartile of |normal| is 1.15, and it survives data that is half ties.
    units = [max(float(np.quantile(sample, 0.75)) / 1.15, 1e-12) for sample in samples]
    bins = [np.searchsorted(_EDGES[1:-1], sample / unit) for sample, unit in zip(samples, units, strict=True)]
    counts = np.array([np.bincount(found, minlength=len(_CENTRES)) for found in bins]).reshape(
        -1, len(_CENTRES)
    )
    logs = np.einsum("nb,fsb->nfs", counts, np.log(density), optimize=True)
    likelihood = np.exp(logs - logs.max(axis=(1, 2), keepdims=True))
    prior = _PRIOR[None]
    for _ in range(8):
        posterior = likelihood * prior[:, :, None]
        posterior /= posterior.sum(axis=(1, 2), keepdims=True)
        each = posterior.sum(axis=2)
        prior = _PRIOR + each.sum(axis=0) - each
    return [_Fit(*fit) for fit in zip(units, bins, posterior, strict=True)]
