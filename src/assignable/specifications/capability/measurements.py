"""The capability of one measured variable."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from assignable.arrays import Array
from assignable.charts.covariance import is_constant
from assignable.charts.sigma import ESTIMATORS, estimate_sigma
from assignable.charts.standards import usual_size
from assignable.errors import InputError
from assignable.specifications.capability.distribution import (
    FURTHEST_SCORE,
    PILE,
    Distribution,
    candidates,
    lognormal_rival,
    moments,
)
from assignable.specifications.capability.families import NORMAL
from assignable.specifications.capability.indices import (
    Estimate,
    Spread,
    indices_of,
    normal_indices,
    percentile_indices,
)
from assignable.specifications.capability.notes import study_notes
from assignable.specifications.capability.sampling import Worth, freedom_within, worth
from assignable.specifications.capability.study import Method, Ppm, Study, observed_ppm
from assignable.specifications.specs import Spec

FEWEST_VALUES = 5
_LARGEST_FOR_RANGES = 10
_FOR_THE_STEP = 2000
# A gauge's step, in sigmas, beyond which so many ranges are 0 that their mean understates sigma.
_TOO_COARSE_FOR_RANGES = 1.5

type Judge = Callable[[Study], Study]
"""Adds whether the process was stable."""


def study_measurements(
    name: str, spec: Spec, numbers: Array, values: Array, method: Method, judge: Judge
) -> Study:
    """Of values (time, subgroup) in the rows with these numbers. Blank rows are passed over."""
    seen = values == values
    if not (whole := seen.all()):
        rows = seen.any(axis=1)
        numbers, values, seen = numbers[rows], values[rows], seen[rows]
    flat = values.ravel() if whole else values[seen]
    study = Study(name, spec, numbers, values, len(flat))
    if not len(flat):
        return replace(study, notes=("It has no values.",))
    if np.abs(flat).max() > 1e70:
        raise InputError(
            "some values are too large to be measurements. If they stand for none, list them as missing."
        )
    mean = float(flat.mean())
    sigma = float(flat.std(ddof=1)) if len(flat) > 1 else 0.0
    study = replace(study, mean=mean, observed=observed_ppm(spec, flat), step=_step(flat))
    if len(flat) < FEWEST_VALUES:
        return replace(study, notes=(f"Indices need at least {FEWEST_VALUES} values.",))
    if is_constant(mean, sigma) or sigma < 1e-150:
        return replace(
            study, notes=("All its values are the same, so it has no indices. Use a finer gauge.",)
        )

    told, normal = worth(values[..., None]), Distribution(NORMAL, mean, sigma, np.zeros(2))
    shape = moments(flat, normal)
    fits = candidates(flat, normal, shape, told.freedom + 1, method.distribution)
    study = replace(study, sigma_overall=sigma, distribution=fits[0], expected=_expected(spec, fits[0]))
    # A tail that is stretched to reach a cluster of wild values must not excuse them.
    trusted = normal if fits[0].fits_badly(told.freedom + 1) else fits[0]
    study = judge(replace(study, scores=_untied_scores(study, trusted)))
    if not fits[0].plain:
        told = worth(_scores(fits[0], values[..., None]))
    estimator = method.estimator or _usual_estimator(study, told, method)
    short_term = _sigma(values[..., None], estimator)
    freedom = told.freedom if estimator == "overall" else freedom_within(values[..., None], estimator)
    within = Spread(short_term, freedom)
    study = replace(study, sigma_within=within.sigma, estimator=estimator)
    spread = None if is_constant(mean, within.sigma) else within
    found: Any
    if not fits[0].plain:
        found = _by_percentiles(study, fits, told, spread)
    elif method.textbook:
        spreads = Spread(sigma, len(flat) - 1), spread and Spread(spread.sigma, len(flat) - 1)
        found = normal_indices(spec, mean, len(flat), *spreads, textbook=True)
    else:
        rival = None if method.distribution else lognormal_rival(flat, normal)
        if customary := method.is_customary(values, told):
            spread = spread and Spread(spread.sigma, told.freedom)
        found = _by_sigmas(study, told, spread, shape[1], rival, customary)
    study = replace(study, **found)
    return replace(study, notes=study_notes(study, told, method))


def _by_sigmas(
    study: Study,
    told: Worth,
    within: Spread | None,
    kurtosis: float,
    rival: Distribution | None,
    customary: bool,
) -> dict[str, Estimate]:
    """The normal's indices. Their intervals allow for signs of heavy tails, of skew and of rounding."""
    assert study.mean is not None and study.sigma_overall
    sigma = study.sigma_overall
    heavy = 1 + kurtosis / 2 if kurtosis > 2 * math.sqrt(24 / told.freedom) else 1
    spreads = Spread(sigma, told.freedom / heavy), within and Spread(within.sigma, within.freedom / heavy)
    found = normal_indices(study.spec, study.mean, told.mean, *spreads, textbook=customary)
    if rival:
        theirs = indices_of(study.spec, rival, within and within.sigma / sigma)
        found = {name: each.stretched(float(theirs[name])) for name, each in found.items()}
    if study.coarse:
        # Rounding adds Sheppard's step² / 12 to the variance, so the parts may be better than they read.
        better = max(1 - (study.step / sigma) ** 2 / 12, 0.25) ** -0.5
        found = {name: each.stretched(each.value * better) for name, each in found.items()}
    return found


def _by_percentiles(
    study: Study, fits: list[Distribution], told: Worth, within: Spread | None
) -> dict[str, Estimate]:
    dependence = max(study.count / math.sqrt(told.mean * (told.freedom + 1)), 1)
    if within is None:
        return percentile_indices(study.spec, fits, dependence, None, 0.0)
    scores = _scores(fits[0], study.values[..., None])
    ratio = _sigma(scores, str(study.estimator)) / _sigma(scores, "overall")
    doubt = math.sqrt(max(1 / within.freedom - 1 / told.freedom, 0) / 2)
    return percentile_indices(study.spec, fits, dependence, min(ratio, FURTHEST_SCORE / 3), doubt)


def _expected(spec: Spec, fit: Distribution) -> Ppm:
    low, high = fit.score(np.array(spec.bounds))
    below, above = 1e6 * ndtr([low, -high]) * [spec.lower is not None, spec.upper is not None]
    return Ppm(float(below), float(above))


def _usual_estimator(study: Study, told: Worth, method: Method) -> str:
    size, adjusting = usual_size(study.values[..., None]), study.stable and not method.textbook
    if adjusting and study.step > _TOO_COARSE_FOR_RANGES * (study.sigma_overall or 0):
        return "pooled" if size > 1 else "overall"
    if size > 1:
        return "range" if size <= _LARGEST_FOR_RANGES else "sd"
    # Neighbours that are alike make moving ranges small, though the parts vary no less.
    return "overall" if told.lag_one and adjusting else "moving_range"


def _sigma(values: Array, estimator: str) -> float:
    try:
        return estimate_sigma(values, estimator)
    except InputError as error:
        raise InputError(f"the estimator {estimator} needs {ESTIMATORS[estimator].needs}.") from error


def _step(values: Array) -> float:
    """The median gap between levels, weighted by how common they are; 0 if none recurs."""
    levels, counts = np.unique(values[:_FOR_THE_STEP], return_counts=True)
    if len(levels) < 2 or counts.max() == 1:
        return 0.0
    weights = np.minimum(counts[1:], counts[:-1])
    return float(np.quantile(np.diff(levels), 0.5, weights=weights, method="inverted_cdf"))


def _untied_scores(study: Study, fit: Distribution) -> Array:
    """Equal values are spread over what they stand for, so that the gauge's next level is no jump."""
    if not study.step:
        return _scores(fit, study.values)
    values, draws = study.values, np.random.default_rng(0).random(study.values.shape)
    scores = _scores(fit, values + study.step * (draws - 0.5))
    for side, end in ((1, np.nanmin(values)), (-1, np.nanmax(values))):
        if not fit.plain and (share := np.count_nonzero(pile := values == end) / study.count) > PILE:
            scores[pile] = side * ndtri(share * draws[pile])
    return scores


def _scores(fit: Distribution, values: Array) -> Array:
    """Normal scores. A short tail is drawn out straight, since no data fixes where exactly it ends."""
    scores = fit.score(values)
    if fit.plain:
        return scores
    low, median, high = fit.value(np.array([-1.5, 0.0, 1.5]))
    straight = 1.5 * (values - median) / np.where(values < median, median - low, high - median)
    return np.where(np.abs(scores) > np.maximum(np.abs(straight), 1.5), straight, scores)
