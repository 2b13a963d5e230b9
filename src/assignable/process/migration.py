"""A process as release 0.1.0 saved it, with the views that it lacks."""

from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.constants import FEWEST_BLANKS
from assignable.process.doubt import estimated_views
from assignable.process.fading import fading_sums
from assignable.process.gauges import NEVER
from assignable.process.linalg import power


def from_format_1(arrays: dict[str, Array], facts: dict[str, Any]) -> dict[str, Any]:
    """The fields of a Process other than `facts`. The baseline itself was not kept, so it is rebuilt."""
    share, p, size = arrays.pop("filled"), len(facts["names"]), facts["subgroup"]
    if not facts["rows"]:
        return arrays
    means = _rebuilt(arrays, size)
    inside = None
    if size > 1 and len(parts := arrays["parts"]):
        squares = np.sum((parts @ power(arrays["within"], 0.5)) ** 2, axis=1) / arrays["within"].diagonal()
        inside = np.resize(squares / (size - 1), means.shape), np.full(len(means), size - 1.0)
    pooled = (size**-0.5, facts["freedom"]) if facts["freedom"] > facts["rows"] else None
    # Exact repeats are lost in rebuilding. A gauge that is coarse or often stands still is given the benefit.
    moves = np.abs(np.diff(means, axis=0))
    sticky = (arrays["steps"] > 0) | (np.mean(moves < 0.1 * np.sqrt(np.mean(moves**2, axis=0)), axis=0) > 0.3)
    ties = len(facts["ties"])
    return arrays | {
        "estimated": estimated_views(means, inside, pooled),
        "frozen_after": np.append(np.where(sticky, NEVER, 9), np.full(ties, NEVER)),
        "missing_after": np.ceil(
            FEWEST_BLANKS / np.append(np.minimum(np.broadcast_to(share, p), 1), np.ones(ties))
        ).astype(int),
    }


def _rebuilt(arrays: dict[str, Array], size: int) -> Array:
    """The residuals run through the autoregression, and given the covariance that the baseline had."""
    ar, means = arrays["ar"], arrays["residuals"] @ power(arrays["innovation"], 0.5)
    for row in range(1, len(means) if len(ar) else 0):
        lags = means[max(row - len(ar), 0) : row][::-1]
        means[row] += np.einsum("kij,kj->i", ar[: len(lags)], lags)
    means -= means.mean(axis=0)
    if size > 1:
        return means
    # Summing residuals may carry a wandering variable further than it went. Its surprises must not shrink for
    # that.
    slow = fading_sums(means[None], means[:1], 0.9, 0.1)[0]
    means -= slow * (1 - 1 / np.maximum(means.std(axis=0), 1))
    means = (means - means.mean(axis=0)) / means.std(axis=0, ddof=1)
    if len(means) < 10 * means.shape[1] and len(means) < 500:
        return means
    sigma = np.sqrt(arrays["covariance"].diagonal())
    return (
        means
        @ power(np.atleast_2d(np.cov(means.T)), -0.5)
        @ power(arrays["covariance"] / np.outer(sigma, sigma), 0.5)
    )
