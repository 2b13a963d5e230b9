"""Working out the views of a process: how far each usually moves at each time scale, and how sure that is."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from assignable import constants as c
from assignable.arrays import Array
from assignable.process import autoregression as ar
from assignable.process.blanks import pairwise_correlation
from assignable.process.folds import blocks
from assignable.process.relations import fit_relations
from assignable.process.tails import fit_tails
from assignable.process.views import COMMON, WAVE_ANGLES, Views, mean_doubt, wanders

_LAGS = 2 * c.WINDOWS[-1]
# Student's t with this many degrees of freedom stands for the normal distribution.
_CERTAIN = 1e6


def given_views(correlation: Array, phi: float, subgroup: int) -> Views:
    """Of a known Gaussian process whose variables are all AR(1)."""
    p, precision = len(correlation), np.linalg.inv(correlation)
    frame = _frame(precision, correlation, 1 / precision.diagonal(), np.ones(p, dtype=bool))
    variable, q = frame["variable"], len(frame["variable"])
    frame["scale"] /= np.sqrt(subgroup)
    frame["weights"] *= np.sqrt(subgroup)
    reflection, ones = np.full((int(phi != 0), q), phi), np.ones(q)
    correlations, stretch = ar.autocorrelations(reflection, _LAGS), ar.power_at(reflection, 0.0)
    parts = np.where(np.arange(len(variable)) < p, subgroup, 1)
    return Views(
        **frame,
        reflection=reflection,
        rows=np.inf * ones,
        stretch=stretch,
        clip=c.CLIP * np.sqrt(np.maximum(stretch, 1)),
        centre=0 * ones,
        variance=ar.window_variances(correlations, c.WINDOWS),
        freedom=np.full((len(c.WINDOWS), q), _CERTAIN),
        surprise_clip=c.CLIP * ones,
        square=ones,
        square_freedom=np.outer(2 * np.array(c.SPREAD_SPANS) - 1, parts),
        wave_power=np.ones((len(WAVE_ANGLES), q)),
        tail=np.full((2, q), _CERTAIN),
        tail_scale=np.ones((2, q)),
        surprises=np.zeros((0, q)),
    )


def estimated_views(
    means: Array,
    inside: tuple[Array, Array] | None = None,
    pooled: tuple[float, int] | None = None,
    counts: Sequence[int] = (),
) -> Views:
    """Of a baseline's standardised subgroup means (time, p).

    Args:
        inside: the mean squares within subgroups (time, p), and their degrees of freedom (time,).
        pooled: the deviation of the means and its degrees of freedom, if those within subgroups tell it.
        counts: the variables that are scores of counts, whose spread and tails theory tells much of.
    """
    p = means.shape[1]
    unit = (
        np.maximum(np.sqrt(np.nanmean(means**2, axis=0)), 1e-12) if pooled is None else np.full(p, pooled[0])
    )
    levels = means / unit
    precision, residuals = fit_relations(levels)
    left = np.maximum(np.nanmean(residuals**2, axis=0), 1e-18) / np.nanmean(levels**2, axis=0)
    steady = ~wanders(ar.power_at(ar.reflections(levels), 0.0), np.isfinite(levels).sum(axis=0))
    frame = _frame(precision, pairwise_correlation(levels), left, steady)
    variable = frame["variable"]
    series = np.nan_to_num(levels) @ frame["weights"]
    series[:, :p], related = levels, np.flatnonzero(variable[p:] != COMMON) + p
    series[:, related] = residuals[:, variable[related]] / frame["scale"][related]
    series[np.isnan(levels).all(axis=1)] = np.nan
    # Each block's residuals come from a fit of their own, so they do not follow on from the last block's.
    # In a short baseline, blanking the seams would leave too few rows with their lags.
    used = np.flatnonzero(np.isfinite(levels).any(axis=1))
    seams = used[[block.start for block in blocks(len(used), p)[1:]]]
    if len(used) >= 100:
        series[seams[:, None], related[ar.reflections(series[:, related]).any(axis=0)]] = np.nan
    frame["weights"] /= unit[:, None]
    frame["scale"] *= np.where(variable == COMMON, 1, unit[variable])
    rows = np.maximum(np.isfinite(series).sum(axis=0), 2).astype(float)
    known = np.where(np.arange(len(variable)) < p, pooled[1], rows) if pooled else rows
    known = known + c.COUNT_THEORY_ROWS * np.isin(variable, counts)
    reflection = _cautious(series, rows)
    surprises = ar.forecast_errors(series, reflection)
    found = _surprises(surprises, inside, rows, known, p)
    return Views(
        **frame,
        reflection=reflection,
        rows=rows,
        **_averages(
            series,
            reflection,
            np.where(reflection.any(axis=0), found["square"], 1),
            rows,
            known,
            found["surprise_clip"],
        ),
        **found,
        surprises=surprises[np.isfinite(surprises).any(axis=1)].astype(np.float32),
    )


def _cautious(series: Array, rows: Array) -> Array:
    """The series' autoregressions, with more persistence than a baseline shows.

    Its estimate is biased low, and too low a value turns ordinary movement into alarms. Where the series
    differ only by chance, the low ones are also raised towards the usual.
    """
    reflection = ar.reflections(series)
    first = ar.reflections(series, np.ones(series.shape[1], dtype=int))[0]
    if not len(reflection):
        reflection = np.zeros((1, len(first)))
    usual, error = np.median(first), np.sqrt((1 - np.minimum(first**2, 0.75)) / rows)
    kept = reflection[0] != 0
    if len(first) > 2 and usual > 1.5 * np.median(error):
        first = first + min(2 * np.mean(error**2) / (first.var() + 1e-12), 1) * np.maximum(
            min(usual, 0.9) - first, 0
        )
        kept |= first > 1.5 * error
    raised = np.minimum(
        (1 + 3 * first) / rows + c.PERSISTENCE_CAUTION * np.sqrt((1 - first**2) / rows), (1 - first) / 3
    )
    reflection[0] = kept * (first + np.maximum(raised, 0))
    return reflection if reflection.any() else reflection[:0]


def _frame(precision: Array, correlation: Array, left: Array, steady: Array) -> dict[str, Any]:
    """Which series there are, for levels of unit variance. `left` is the variance of each one's relation."""
    p = len(precision)
    related = np.flatnonzero(left < c.USEFUL_RELATION)
    scale = np.sqrt(left[related])
    weights = [np.eye(p), precision[:, related] / precision.diagonal()[related] / scale]
    variable, scales = [np.arange(p), related], [np.ones(p), scale]
    if steady.sum() > 1:
        among = correlation[np.ix_(steady, steady)]
        # The nudge makes "all up" the choice when correlations are too weak to suggest another.
        signs, common = np.sign(np.linalg.eigh(among + 0.15)[1][:, -1]), np.zeros((p, 1))
        common[steady, 0] = signs / np.sqrt(max(signs @ among @ signs, 1.0))
        weights, variable, scales = [*weights, common], [*variable, np.array([COMMON])], [*scales, np.ones(1)]
    return {
        "variable": np.concatenate(variable),
        "weights": np.hstack(weights),
        "scale": np.concatenate(scales),
        "precision": precision,
    }


def _at_least(modelled: Array, seen: Array, stretches: Array) -> Array:
    """A modelled variance, raised to the one seen in that many stretches, less what chance would add."""
    return np.maximum(modelled, seen - modelled * np.sqrt(2 / stretches))


def _averages(
    series: Array,
    reflection: Array,
    excess: Array,
    rows: Array,
    known: Array,
    surprise_clip: Array,
) -> dict[str, Array]:
    """`excess` is the surprises' variance, by which the model's exceeds the series'."""
    correlations = ar.autocorrelations(reflection, _LAGS)
    stretch = ar.power_at(reflection, 0.0)
    clip = surprise_clip * np.sqrt(np.maximum(stretch, 1))
    clipped = np.clip(series, -clip, clip)
    centre = np.nanmean(clipped - series, axis=0)
    seen = ar.sample_autocovariances(clipped - centre, _LAGS)
    kept = np.maximum(excess, 1) * seen[0] / np.maximum(np.nanmean(series**2, axis=0), 1e-12)
    # The rows that tell as much about a variance as one independent row would.
    repeats = 2 * np.sum(correlations**2, axis=0) - 1
    windows = np.array(c.WINDOWS)[:, None]
    modelled = kept * ar.window_variances(correlations, c.WINDOWS)
    found = ar.window_variances(seen, c.WINDOWS)
    variance = _at_least(modelled, found, rows / (windows + repeats))
    inflation = variance * windows / kept
    stretch = np.maximum(stretch, inflation[-1])
    # By the delta method: the error of an autoregression's variance grows with the inflation that it claims.
    cost = repeats + 1.5 * np.abs(inflation - 1) + (1 - modelled / variance) ** 2 * windows / 2
    # So it does with each further lag, and with the weight of the tails.
    cost += 2 * np.count_nonzero(reflection[1:], axis=0) * (1 - 1 / np.sqrt(windows)) + 2 * (
        c.CLIP - surprise_clip
    )
    # Movement slower than any window shows between the fifths of the baseline. Four times the model's is no
    # chance.
    between = _stretch_between_blocks(clipped)
    slow = (between > 4 * stretch) | ((between > stretch) & wanders(between, rows))
    stretch = np.where(slow, between, stretch)
    # The baseline's mean is in error, and its variance, being taken about that mean, is too small by as much.
    doubt = mean_doubt(stretch, rows)
    variance = variance + doubt * (1 + variance * ~reflection.any(axis=0))
    cost = cost + slow * (known - 1) * (doubt / variance) ** 2 / 4
    return {
        "stretch": stretch,
        "clip": clip,
        "centre": centre,
        "variance": variance,
        "freedom": np.maximum((known - 1) / cost, c.LEAST_FREEDOM),
    }


def _stretch_between_blocks(series: Array) -> Array:
    series = series[np.isfinite(series).any(axis=1)]
    centred = series - np.nanmean(series, axis=0)
    parts = np.array_split(centred, 5)
    sums, counts = (
        np.array([np.nansum(part, axis=0) for part in parts]),
        np.array([np.isfinite(part).sum(axis=0) for part in parts]),
    )
    return np.sum(sums**2 / np.maximum(counts, 1), axis=0) / 4


def _surprises(
    surprises: Array, inside: tuple[Array, Array] | None, rows: Array, known: Array, variables: int
) -> dict[str, Array]:
    tail, scale = fit_tails(surprises)
    # The large values of a heavy tail say little about the level or the spread.
    clip = np.clip(c.CLIP + 0.4 - 4.5 / tail.min(axis=0), 1.5, c.CLIP)
    clipped = np.clip(surprises, -clip, clip)
    squares, parts = clipped**2, np.ones(surprises.shape[1])
    if inside is not None:
        within, freedom = inside[0], inside[1][:, None]
        p = within.shape[1]
        squares[:, :p], parts[:p] = (
            (squares[:, :p] + np.minimum(within, c.CLIP**2) * freedom) / (1 + freedom),
            1 + np.median(freedom),
        )
    square = np.maximum(np.nansum(squares, axis=0) / np.maximum(np.isfinite(squares).sum(axis=0), 1), 0.01)
    square[np.isfinite(squares).sum(axis=0) < 3] = 1.0
    seen = ar.sample_autocovariances(squares / square - 1, _LAGS)
    modelled = np.maximum(seen[0], 2 / parts)
    variances = [
        _at_least(modelled / (2 * span - 1), ar.average_variance(seen, span), rows / (2 * span))
        for span in c.SPREAD_SPANS
    ]
    seen = ar.sample_autocovariances(clipped, _LAGS)
    waves = [ar.average_variance(seen, c.WAVE_SPAN, angle) * (2 * c.WAVE_SPAN - 1) for angle in WAVE_ANGLES]
    # Sixteen frequencies give chance more tries, so a peak must stand further out.
    return {
        "surprise_clip": clip,
        "square": square,
        "square_freedom": 2 / np.array(variances),
        "wave_power": _at_least(np.maximum(seen[0], 0.01), np.array(waves), rows / (4 * c.WAVE_SPAN)),
        "tail": np.minimum(
            tail, np.maximum(3 + known / c.ROWS_PER_TAIL_FREEDOM - 1.6 * np.log(variables), 3)
        ),
        "tail_scale": scale * np.sqrt(1 + 2 / rows),
    }
