"""When a trend will bring a variable's mean to its specification limit."""

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import Any

import numpy as np

from assignable.incidents.description import Describer
from assignable.incidents.incident import LEVEL, Finding, Forecast
from assignable.incidents.tracks import Episode
from assignable.likelihood.segment.series import Noise, Series
from assignable.likelihood.segment.whitening import Whitener
from assignable.specifications.specs import Spec
from assignable.tables.table import stamp_text

_Z = NormalDist().inv_cdf(0.975)
_FEWEST_ROWS = 5
_FURTHEST = 1e9
# The baseline's spread counts for this many rows beside that of the trend's own about its line.
_BASELINE_WEIGHT = 20


def forecast(
    finding: Finding, spec: Spec, episode: Episode, describer: Describer, times: Mapping[int, Any]
) -> Forecast | None:
    """None unless the finding is a trend that still lasts and heads for a limit."""
    process, up = describer.process, finding.direction == "up"
    limit = spec.upper if up else spec.lower
    if finding.pattern != "trend" or finding.end_row or limit is None or finding.name not in process.names:
        return None
    j = process.names.index(finding.name)
    # What is watched of a count or a running total is not in the units of its limits.
    if finding.rate is not None or j in process.expectation.totals or j not in episode.following:
        return None
    if (found := describer.series(episode.following[j], LEVEL)) is None:
        return None
    series, noise, unit = found
    series, sign = series[series.rows >= finding.onset_row], 1 if up else -1
    if len(series.rows) < _FEWEST_ROWS:
        return None
    rising = Series(series.rows, sign * series.values)
    height = sign * (limit - process.mean[j]) / unit
    if (ahead := rows_to_reach(rising, noise, height)) is None:
        return None
    # An onset that is placed too early flattens the line, so the range also allows for a later one.
    later = rising[rising.rows >= finding.onset_row + (episode.following[j].alarm - finding.onset_row) // 4]
    if len(later.rows) >= _FEWEST_ROWS and (other := rows_to_reach(later, noise, height)):
        ahead = ahead[0], min(ahead[1], other[1]), ahead[2]
    first, last = int(series.rows[0]), int(series.rows[-1])
    return dated(limit, ahead, (first, times.get(first)), (last, times.get(last)))


def dated(
    limit: float, ahead: tuple[int, int, int | None], first: tuple[int, Any], last: tuple[int, Any]
) -> Forecast:
    """`first` and `last` are the number and the time of the rows at the trend's ends."""
    times = (_time_at(rows, first[1], last[1], last[0] - first[0]) for rows in ahead)
    return Forecast(limit, last[0], *ahead, *times)


def rows_to_reach(series: Series, noise: Noise, limit: float) -> tuple[int, int, int | None] | None:
    """The rows after the last until its line rises to the limit, and the ends of Fieller's 95% interval.

    The line is fitted by generalised least squares. It need not start from the baseline's mean, so an
    onset that is placed late does not tilt it. The interval has no upper end if the slope may be zero.
    """
    whiten = Whitener.of(series.rows, noise)
    design = whiten(np.stack([np.ones(len(series.rows)), series.rows - float(series.rows[-1])])).T
    values, inverse = whiten(series.values), np.linalg.inv(design.T @ design)
    level, slope = line = inverse @ design.T @ values
    if slope <= 0 or (gap := limit - level) / slope > _FURTHEST:
        return None
    freedom = len(values) - 2 + _BASELINE_WEIGHT
    doubt = _Z**2 * inverse * (np.sum((values - design @ line) ** 2) + _BASELINE_WEIGHT) / freedom
    # The limit lies in the line's confidence band at t if a t² - 2 b t + c <= 0.
    a, b, c = slope**2 - doubt[1, 1], gap * slope + doubt[0, 1], gap**2 - doubt[0, 0]
    root = math.sqrt(max(b * b - a * c, 0))
    soonest = c / (b + root) if gap > 0 and c > 0 else 0
    latest = (b + root) / a if a > 0 else math.inf if gap > 0 or c <= 0 else 0
    return (
        max(round(gap / slope), 0),
        math.floor(soonest),
        max(math.ceil(latest), 0) if latest < _FURTHEST else None,
    )


def _time_at(rows: int | None, first: Any, last: Any, between: int) -> str | None:
    """That many rows after the last, if they have dates and go on coming at the same pace."""
    texts = [stamp_text(stamp) or "" for stamp in (first, last)]
    if rows is None or not all(text[4:5] == text[7:8] == "-" for text in texts):
        return None
    try:
        start, end = np.array(texts, dtype="M8[s]")
    except ValueError:
        return None
    seconds = float((end - start) / np.timedelta64(1, "s")) * rows / between
    if not (end > start and seconds < _FURTHEST):
        return None
    return stamp_text(
        (end + np.timedelta64(round(seconds), "s")).astype("M8[m]" if " " in texts[1] else "M8[D]")
    )
