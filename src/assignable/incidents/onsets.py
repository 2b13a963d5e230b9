"""Whether a fault has a new onset, and whether two onsets are one."""

from dataclasses import replace

import numpy as np

from assignable.constants import (
    AFTER_ALARM,
    BEFORE_ALARM,
    LEVEL_SHARE,
    ROWS_BEFORE,
    SECOND_FAULT,
    SHARED_ONSET,
)
from assignable.incidents.description import Describer
from assignable.incidents.incident import LEVEL, RELATION
from assignable.incidents.scan import SAME_ONSET
from assignable.incidents.tracks import Track
from assignable.likelihood.segment.fit import Segment, fit_segment, misfit_of


def step_row(track: Track, rows: int) -> int:
    """Where a step lies that shows between the last two stretches of this many rows."""
    seen = np.isfinite(track.series[0]) & (track.rows >= track.alarm)
    numbers, values = (each[seen][-2 * rows - 3 :] for each in (track.rows, track.series[0].astype(float)))
    before = np.arange(1, len(values))
    sums = np.cumsum(values - values.mean())[:-1]
    return int(numbers[1 + np.argmax(sums**2 / (before * (len(values) - before)))])


def second_onset(describer: Describer, track: Track) -> int | None:
    """For a fault that has grown: where a new one began, if that explains it better and
    it was small before."""
    fitted = describer.fit(track)
    found = fitted and describer.series(track, fitted.view)
    if not (fitted and found):
        return None
    (series, noise, _), priors, now = found, describer.priors, int(found[0].rows[-1])
    recent = series[series.rows >= max(track.alarm, now - ROWS_BEFORE)]
    if len(recent.rows) < 2:
        return None
    level = np.median(recent.values[: max(len(recent.rows) // 3, 1)]) if now - track.alarm > 16 else 0.0
    onset = fit_segment(replace(recent, values=recent.values - level), noise, priors, now).onset
    before, after = series[series.rows < onset], series[series.rows >= onset]
    if onset <= track.alarm + SAME_ONSET or not (before.rows >= track.alarm).any():
        return None
    earlier = fit_segment(before, noise, priors, track.alarm)
    if describer.is_major(track, fitted.view, earlier):
        return None
    misfit = misfit_of(series.values[series.rows >= track.alarm])
    one, first, second = (
        fit_segment(part, noise, priors, alarm, misfit=misfit).evidence
        for part, alarm in ((series, track.alarm), (before, track.alarm), (after, onset))
    )
    late = fitted.segment.onset > track.alarm and fitted.segment.onset >= onset - 1
    return onset if late or first + second > one + SECOND_FAULT else None


def are_two(describer: Describer, track: Track, lull: int) -> bool:
    """Whether the alarm in a track's last row is another fault than the one that went
    quiet after row `lull`."""
    view = LEVEL if track.level >= track.relation * LEVEL_SHARE else RELATION
    if (found := describer.series(track, view)) is None:
        return True
    (series, noise, _), priors = found, describer.priors
    before, after = series[series.rows <= lull], series[series.rows > lull]
    if not (len(after.rows) and (before.rows >= track.alarm).any()):
        return True
    one = fit_segment(series, noise, priors, track.alarm, misfit=0.0)
    first = fit_segment(before, noise, priors, track.alarm, misfit=0.0)
    second = fit_segment(after, noise, priors, int(after.rows[-1]), misfit=0.0)
    return (
        one.pattern == "spike"
        or one.onset > lull
        or first.evidence + second.evidence > one.evidence + SECOND_FAULT / 2
    )


def begins_with(segment: Segment, alarm: int, until: int) -> bool:
    """Whether a fault may have begun with an incident that alarmed at `alarm`, and could spread `until`."""
    near = (segment.onsets >= alarm - BEFORE_ALARM) & (segment.onsets <= until + AFTER_ALARM)
    return bool(segment.onset_chances[near].sum() >= SHARED_ONSET)
