"""The one routine that says of a series: which pattern, from when, until when, and how large."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from assignable.arrays import Array
from assignable.constants import BRIEF, CLEAREST, LATE_ONSET, MAJOR, ODD_ROW, ROWS_AFTER, SHAPE_BONUS
from assignable.faults.patterns import PATTERNS, UNKNOWN, departure, pattern_named
from assignable.likelihood.segment import ratios
from assignable.likelihood.segment.ratios import Data
from assignable.likelihood.segment.series import Noise, Series
from assignable.likelihood.segment.sizes import Size, measure
from assignable.likelihood.segment.whitening import Whitener


@dataclass(frozen=True, eq=False)
class Segment:
    """Attributes:
    evidence: the log likelihood ratio of a fault against none.
    chance: that of this pattern, given a fault.
    onsets, onset_chances: the rows at which it may have begun.
    """

    pattern: str
    onset: int
    end: int
    size: Size
    evidence: float
    chance: float
    onsets: Array
    onset_chances: Array


def misfit_of(values: Array) -> float:
    """The variance by which a fault with these values may miss its ideal shape."""
    return max(float(values @ values) / len(values) - MAJOR**2, 0.0) / CLEAREST**2


def fit_segment(
    series: Series,
    noise: Noise,
    patterns: Mapping[str, float],
    alarm: int,
    ended_by: int | None = None,
    misfit: float | None = None,
    not_before: int = 0,
) -> Segment:
    """Fit the fault that was under way at row `alarm`, by Bayes' rule over patterns and onsets.

    Args:
        patterns: the prior weight of each that may be named.
        ended_by: the fault's last row is no later; None if it lasts to the end of the series.
        misfit: `misfit_of` the fault, to make the evidence of several fits comparable.
        not_before: the onset is no earlier.
    """
    since = min(int(series.rows.searchsorted(alarm)), len(series.rows) - 1)
    end = int(series.rows[-1]) if ended_by is None else _last_row(series, noise, since, ended_by)
    series = series[_first_to_try(series, since) : series.rows.searchsorted(end, "right")]
    rows, values = series.rows, series.values
    since = min(int(rows.searchsorted(alarm)), len(rows) - 1)
    misfit = misfit_of(values[since:]) if misfit is None else misfit
    plain = Whitener.of(rows, noise)
    onsets = max(int(rows.searchsorted(alarm + ROWS_AFTER, "right")), since + 1)
    sound = Data(
        rows, values, plain, plain(values), onsets, since, min(int(rows.searchsorted(not_before)), since)
    )

    names, data = list(patterns), _with_misfit(sound, noise, misfit)
    logs, details = _weigh(names, data, sound, series, noise)
    if misfit:
        # A shape that explains nearly all of a large fault is the better description, whatever else would
        # fit.
        shaped = np.array([name in PATTERNS and PATTERNS[name].kind == "shape" for name in names])
        logs[shaped] += np.maximum(logs[shaped], 0) * SHAPE_BONUS * misfit / (1 + misfit)
    priors = [
        weight * (BRIEF if ended_by is not None and name != "spike" else 1)
        for name, weight in patterns.items()
    ]
    logs += np.log(priors)[:, None] + _onset_logs(data, sound)
    if ended_by is not None and "spike" in names and onsets == len(rows):
        logs[np.array(names) != "spike", -1] = ratios.NEVER
    top = logs.max()
    chances = np.exp(logs - top)
    best, total = int(chances.sum(axis=1).argmax()), chances.sum()
    name, first, detail = names[best], _median(logs[best]), details.get(names[best])
    if misfit and _is_shape(name):
        # With the shape known, so is how far the fault misses it, which may pin the onset down much better.
        shape, late = departure(name, rows[first:] - rows[first] + 1.0), values[first:]
        left = float(np.mean((late - shape * (shape @ late) / (shape @ shape)) ** 2))
        data = _with_misfit(sound, noise, min(max(left - MAJOR, 0.0), misfit))
        first = _median(_weigh([name], data, sound, series, noise)[0][0] + _onset_logs(data, sound))
    last = first if name == "spike" else len(rows) - 1
    size = measure(name, series[: last + 1], first, noise, None if detail is None else float(detail[first]))
    evidence, chance = float(top + np.log(total)), float(chances[best].sum() / total)
    return Segment(
        name,
        int(rows[first]),
        int(rows[last]),
        size,
        evidence,
        chance,
        rows[:onsets],
        chances.sum(axis=0) / total,
    )


def _with_misfit(sound: Data, noise: Noise, misfit: float) -> Data:
    if not misfit:
        return sound
    whiten = Whitener.of(sound.rows, noise, misfit)
    return sound._replace(whiten=whiten, white=whiten(sound.values))


def _onset_logs(data: Data, sound: Data) -> Array:
    """The log weight of each onset: its prior, and the rows before it being noise alone, with no misfit."""
    logs = np.where(
        np.arange(data.onsets) > data.since, np.log(LATE_ONSET) if data is sound else ratios.NEVER, 0.0
    )
    logs[: data.earliest] = ratios.NEVER
    if data is not sound:
        # A heavy tail keeps a row that is merely odd from pulling the onset back to it.
        plain = ODD_ROW * np.log1p(sound.white**2 / 2 / ODD_ROW)
        gains = data.white**2 / 2 - plain + np.log(data.whiten.deviation / sound.whiten.deviation)
        logs[1:] += np.cumsum(gains[: data.onsets - 1])
        logs -= logs[: data.since + 1].max()
    return logs


def _median(logs: Array) -> int:
    """Rather than the likeliest, since a slow fault leaves a wide range of onsets about equally likely."""
    chances = np.exp(logs - logs.max()).cumsum()
    return int(chances.searchsorted(chances[-1] / 2))


def prior_weights(patterns: tuple[str, ...]) -> dict[str, float]:
    """A user who names some patterns is told of no other shape."""
    names = (*patterns, UNKNOWN) if len(patterns) == len(PATTERNS) else patterns
    weights = {name: pattern_named(name).frequency for name in names}
    return {name: weight / sum(weights.values()) for name, weight in weights.items()}


def _weigh(
    names: list[str], data: Data, sound: Data, series: Series, noise: Noise
) -> tuple[Array, dict[str, Array]]:
    """Each pattern's log ratio for each onset; and its period, level or sign of variance, if it has one."""
    logs, details, scattered = np.full((len(names), data.onsets), ratios.NEVER), {}, _scattered(data)
    if shaped := [place for place, name in enumerate(names) if _is_shape(name)]:
        usual = np.array([_typical(names[place]) for place in shaped]) * noise.sigma
        logs[shaped] = ratios.shapes(data, tuple(names[place] for place in shaped), usual, noise.mean_doubt)
    for place, name in enumerate(names):
        if name == UNKNOWN:
            logs[place] = ratios.NEVER if scattered else ratios.smooth(data)
        elif name == "spike":
            # It alarms at once, and does not keep the alarm on.
            alarm = data.rows[data.since]
            logs[place] -= np.abs(data.rows[: data.onsets] - alarm) + (data.rows[-1] - alarm) / 2
        elif PATTERNS[name].kind == "switch":
            logs[place], details[name] = ratios.switching(data, _typical(name) * noise.sigma)
        elif PATTERNS[name].kind == "scale":
            rise = _scaling(data.white, series, data.onsets, _typical(name), rise=True)
            rise, fall = (
                np.maximum(rise, ratios.smooth(data)) if scattered else rise,
                np.full(data.onsets, ratios.NEVER),
            )
            if abs(data.values[data.since :].sum()) < MAJOR * noise.sigma * (len(data.rows) - data.since):
                fall = _scaling(sound.white, series, data.onsets, _typical(name), rise=False) - math.log(4)
            logs[place], details[name] = np.maximum(rise, fall), rise - fall
        elif PATTERNS[name].periodic:
            logs[place], details[name] = _cycle(data, _typical(name) * noise.sigma)
    return logs, details


def _is_shape(name: str) -> bool:
    return name in PATTERNS and PATTERNS[name].kind == "shape" and not PATTERNS[name].periodic


def _typical(name: str) -> float:
    return math.sqrt(math.prod(PATTERNS[name].sizes))


def _scattered(data: Data) -> bool:
    """Whether the fault swings to both sides again and again, and so is more variance
    however smooth it is."""
    values = data.values[data.since :]
    return bool(
        np.count_nonzero(values[1:] * values[:-1] < 0) >= 8 and values.mean() ** 2 < np.mean(values**2) / 8
    )


def _scaling(white: Array, series: Series, onsets: int, typical: float, rise: bool) -> Array:
    squares, freedom = white * white, np.ones(len(white))
    if series.inside is not None:
        squares, freedom = squares + series.inside.prod(axis=1), freedom + series.inside[:, 1]
    return ratios.scaling(squares, freedom, onsets, typical, rise)


def _cycle(data: Data, typical: float) -> tuple[Array, Array]:
    """A slow cycle shows in all the rows. A quick one shows in the first; the sparse later
    ones are as noise."""
    logs, periods = ratios.wave(data, len(data.rows), typical)
    if data.rows[-1] - data.rows[0] > 2 * ROWS_AFTER:
        dense = int(data.rows.searchsorted(data.rows[data.onsets - 1] - 2 * ROWS_AFTER))
        head = data._replace(rows=data.rows[dense:], white=data.white[dense:], onsets=data.onsets - dense)
        quick, quick_periods = ratios.wave(head, head.onsets, typical)
        if len(later := data.white[data.onsets :]):
            variance = max(float(later @ later) / len(later), 1.0)
            quick += len(later) / 2 * (variance - 1 - math.log(variance))
        periods[dense:] = np.where(quick > logs[dense:], quick_periods, periods[dense:])
        logs[dense:] = np.maximum(quick, logs[dense:])
    return logs, periods


def _last_row(series: Series, noise: Noise, since: int, ended_by: int) -> int:
    """In the values or, if it shows better there, in their surprises or their spread inside subgroups."""
    count = max(int(series.rows.searchsorted(ended_by, "right")) - since, 1)
    views = [series.values[since:]]
    if noise.order and np.abs(views[0][:count]).max() < 2 * MAJOR:
        views.append(Whitener.of(series.rows, noise)(series.values)[since:])
    if series.inside is not None:
        squares, freedom = series.inside[since:].T
        views.append((np.sqrt(squares) - 1) * np.sqrt(2 * freedom))
    values = max(views, key=lambda each: each[:count] @ each[:count])
    return int(series.rows[since + ratios.best_length(values, count, work=4 * count) - 1])


def _first_to_try(series: Series, since: int) -> int:
    """Three times as far back as the values before the alarm stand out, which spares most of the work."""
    if series.inside is not None:
        return 0
    return max(
        since - 3 * ratios.best_length(series.values[since::-1].copy(), since + 1, work=4 * since) - 16, 0
    )
