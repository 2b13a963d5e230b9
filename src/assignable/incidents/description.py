"""From the rows that were kept of an incident to what is said of it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from assignable import constants
from assignable.classifiers.base import Classifier
from assignable.faults.patterns import MISSING, NORMAL, UNKNOWN, WANDER, are_patterns
from assignable.incidents.causes import Cause, likely_causes
from assignable.incidents.incident import (
    LEVEL,
    MAJOR,
    MINOR,
    RELATION,
    SURPRISE,
    WEAK,
    Finding,
    Incident,
    rounded,
)
from assignable.incidents.rates import count_priors, in_rates
from assignable.incidents.tracks import Episode, Track
from assignable.likelihood.segment.fit import Segment, fit_segment, prior_weights
from assignable.likelihood.segment.series import Noise, Series
from assignable.likelihood.segment.sizes import Size, measure
from assignable.process.model import Process
from assignable.tables.table import stamp_text

LEAD_IN = 3
"""The sound rows with which a classifier's window begins."""


class Fitted(NamedTuple):
    """A track's segment in one view. `unit` is that of its values, in the data's."""

    segment: Segment
    view: str
    major: bool
    unit: float


class _Part(NamedTuple):
    track: Track
    finding: Finding
    major: bool
    chance: float
    weight: float
    steady: bool = True

    @property
    def gravity(self) -> tuple[bool, bool]:
        return self.major, self.steady


@dataclass(frozen=True, eq=False)
class Describer:
    process: Process
    patterns: tuple[str, ...]
    causes: tuple[Cause, ...] = ()
    trained: Classifier | None = None

    @cached_property
    def priors(self) -> dict[str, float]:
        return prior_weights(self.patterns)

    @cached_property
    def window(self) -> int:
        """The rows of all variables that the trained classifier looks at; 0 if it adds nothing to the fit."""
        if self.trained is None:
            return 0
        return self.trained.window or (0 if are_patterns(self.trained.classes) else 32)

    def series(self, track: Track, view: str) -> tuple[Series, Noise, float] | None:
        """A view of a track, its noise and its unit in the data's; None if it has no
        values since the alarm."""
        process, views, j = self.process, self.process.views, track.variable
        values = track.series[int(view == RELATION)].astype(float)
        seen = np.isfinite(values) & (track.rows >= track.earliest)
        if not seen[(track.rows >= track.alarm) & (track.rows <= track.last)].any():
            return None
        if j >= len(process.names):
            # A tied column has no noise, so any unit will do that makes its departure plain.
            unit = float(np.abs(values[seen]).max()) / 1000 or 1.0
            return Series(track.rows[seen], values[seen] / unit), Noise(np.ones(1), sigma=100.0), unit
        c = int(views.relation[j]) if view == RELATION else j
        inside = track.series[2:, seen].T.astype(float) if view == LEVEL and process.subgroup > 1 else None
        noise = Noise(
            views.correlations[:, c],
            int(np.count_nonzero(views.reflection[:, c])),
            float(views.mean_doubt[c]),
            1 / views.scale[c],
            float(views.excess[c]),
        )
        return Series(track.rows[seen], values[seen], inside), noise, float(views.scale[c] * process.sigma[j])

    def is_major(self, track: Track, view: str, segment: Segment) -> bool:
        j, views = track.variable, self.process.views
        if j >= len(self.process.names):
            return True
        c = int(views.relation[j]) if view == RELATION else j
        usual = self.process.usual[c]
        spread = segment.size.spread / usual if view == LEVEL and segment.size.value > 0 else 0.0
        return max(segment.size.reach * views.scale[c] / usual, spread) >= constants.MAJOR

    def fit(self, track: Track, priors: Mapping[str, float] | None = None) -> Fitted | None:
        """In the level, as a plot would show it, unless the fault is plainer or graver in the relation."""
        priors, expectation = priors or self.priors, self.process.expectation
        if expectation.counts and (place := expectation.count_at(track.variable)) is not None:
            priors = count_priors(priors, expectation.counts, place)

        def fit_view(view: str, not_before: int = 0) -> Fitted | None:
            if (found := self.series(track, view)) is None:
                return None
            series, noise, unit = found
            ended_by = track.last if track.ended else None
            segment = fit_segment(series, noise, priors, track.alarm, ended_by, not_before=not_before)
            return Fitted(segment, view, self.is_major(track, view, segment), unit)

        by_level = track.level >= min(1.0, track.relation * constants.LEVEL_SHARE)
        relation = fit_view(RELATION) if track.relation > 1 or not by_level else None
        if relation and not by_level:
            return relation
        # A level may hide when a fault began. The relation, being tighter, shows that it had not yet.
        level = fit_view(LEVEL, relation.segment.onset if relation else 0)
        if level is None or relation is None or level.major or not relation.major:
            return level or relation or fit_view(RELATION)
        return (
            level._replace(major=True)
            if level.segment.size.reach > 1 and _alike(level, relation)
            else relation
        )

    def incident(self, episode: Episode, times: Mapping[int, Any]) -> Incident:
        tracks = episode.tracks
        if len(tracks) > 1:
            most = max(track.energy for track in tracks)
            tracks = [
                track for track in tracks if track.real > 1 or track.energy >= constants.COMPANION * most
            ]
        parts = sorted(
            map(self._part, tracks),
            key=lambda part: (part.track.real > 1, *part.gravity, part.weight),
            reverse=True,
        )
        pattern = None
        # A classifier has seen measurements, and no counts.
        measured = not parts[0].track.condition and parts[0].finding.rate is None
        if measured and (opinion := self._opinion(episode, parts[0].finding.onset_row)):
            if are_patterns(opinion):
                priors = {
                    name: weight * max(opinion.get(name, 1.0), constants.CLASSIFIER_DOUBT)
                    for name, weight in self.priors.items()
                }
                parts[0] = self._part(parts[0].track, priors)
            elif (label := max(opinion, key=opinion.__getitem__)).lower() != NORMAL:
                pattern, parts[0] = label, parts[0]._replace(chance=opinion[label])
        lead = parts[0]
        if (shared := lead.finding.pattern) in self.priors:
            alike = self.priors | {shared: constants.ALIKE * self.priors[shared]}
            parts[1:] = [
                self._part(part.track, alike)
                if part.chance < 0.99 and part.finding.pattern != shared
                else part
                for part in parts[1:]
            ]
        parts = [
            part for part in parts if part.track.real > 1 or part.weight >= constants.COMPANION * lead.weight
        ]
        # A variable that has come back into the incident is told of as it is now.
        latest = {
            part.finding.name: part.finding for part in sorted(parts, key=lambda part: part.track.alarm)
        }
        findings = tuple({part.finding.name: latest[part.finding.name] for part in parts}.values())
        # Those that came first date the onset, and the gravest the end. The others only followed.
        gravest = [part for part in parts if part.gravity >= lead.gravity]
        first = (
            part.finding.onset_row
            for part in gravest
            if part is lead
            or (part.track.alarm < lead.track.alarm and part.weight >= constants.COMPANION * lead.weight)
        )
        onset, end = min(episode.alarm, *first), None
        if all(finding.end_row for finding in findings):
            end = max(episode.alarm, *(part.finding.end_row or 0 for part in gravest))
        odds = max(max(part.track.peak / constants.DOUBTFUL, part.track.real) for part in parts)
        pattern = pattern or findings[0].pattern
        onset_time, alarm_time, end_time = (
            stamp_text(times.get(row or 0)) for row in (onset, episode.alarm, end)
        )
        return Incident(
            onset,
            episode.alarm,
            end,
            onset_time,
            alarm_time,
            end_time,
            pattern,
            WEAK if lead.track.real <= 1 else MAJOR if lead.major else MINOR,
            round(min(lead.chance * odds / (odds + 1), constants.MOST_CONFIDENT), 3),
            likely_causes(self.causes, pattern, findings),
            findings,
        )

    def _part(self, track: Track, priors: Mapping[str, float] | None = None) -> _Part:
        process, j = self.process, track.variable
        name, end = process.columns[j], track.last if track.ended else None
        fitted = None if track.condition else self.fit(track, priors)
        if fitted is None:
            condition = track.condition or MISSING
            found = None if condition == MISSING else self.series(track, LEVEL)
            finding = (
                self._finding(j, condition, found[0].values[-1] * found[2], track.earliest, end)
                if found
                else Finding(name, condition, None, None, 0.0, track.earliest, end)
            )
            return _Part(track, finding, True, 1.0, math.inf if track.condition else 0.0)
        segment, view, size, pattern = (
            fitted.segment,
            fitted.view,
            fitted.segment.size,
            fitted.segment.pattern,
        )
        if (wander := self._wander(track, fitted)) is not None:
            pattern, size = WANDER, wander
        over = track.ended or (pattern == "spike" and segment.end < track.rows[-1])
        finding = self._finding(
            j,
            pattern,
            size.value * fitted.unit,
            segment.onset,
            segment.end if over else None,
            SURPRISE if size.of_surprises else view,
            size.period and rounded(size.period),
            size.phase,
        )
        major, counts = fitted.major, process.expectation.counts
        if counts and (place := process.expectation.count_at(j)) is not None:
            finding = in_rates(finding, track, counts, place)
            major = major or (finding.size or 0) >= constants.MAJOR
        steady = pattern != WANDER and not (
            abs(size.reach) < constants.FAR and self.may_wander(j, track.relation)
        )
        weight = (
            max(track.energy, 2 * min(segment.evidence, track.last - segment.onset + 1))
            if j < len(process.names)
            else 1e3 * (track.last - track.alarm + 1)
        )
        return _Part(track, finding, major, 1.0 if pattern == WANDER else segment.chance, weight, steady)

    def _finding(self, j: int, pattern: str, size: float, *rest: Any) -> Finding:
        process, p = self.process, len(self.process.names)
        tie = process.ties[j - p] if j >= p else None
        sigma = (
            process.sigma[j]
            if tie is None
            else tie.source and abs(tie.slope) * process.sigma[process.names.index(tie.source)]
        )
        return Finding(
            process.columns[j],
            pattern,
            "up" if size >= 0 else "down",
            rounded(abs(size) / sigma) if sigma else None,
            rounded(abs(size)),
            *rest,
        )

    def may_wander(self, j: int, relation_odds: float) -> bool:
        """Whether the variable had no steady level, and has broken no tight relation."""
        views = self.process.views
        if j >= len(self.process.names) or not views.wanders[j]:
            return False
        relation = views.relation[j]
        return bool(
            relation_odds <= 1
            or views.wanders[relation]
            or views.scale[relation] > constants.TIGHT * views.scale[j]
        )

    def _wander(self, track: Track, fitted: Fitted) -> Size | None:
        """Its size, if the fault is a gradual departure of a variable that may wander."""
        segment, named = (
            fitted.segment,
            UNKNOWN in self.priors and fitted.segment.pattern in ("shift", "trend", UNKNOWN),
        )
        if not (
            named
            and self.may_wander(track.variable, track.relation)
            and (found := self.series(track, fitted.view))
        ):
            return None
        series, noise = found[0][found[0].rows <= segment.end], found[1]
        first = int(series.rows.searchsorted(segment.onset))
        size = measure(UNKNOWN, series, first, noise, None)
        # Before the first row that is known, the variable may have been anywhere near its range.
        start = (
            series.values[0]
            if first
            else np.clip(series.values[0], -3 * constants.MAJOR, 3 * constants.MAJOR)
        )
        usual = constants.STEP * math.sqrt(2 * noise.excess * (1 - noise.correlations[1]))
        moves = series.values - np.interp(
            series.rows - constants.SUDDEN_ROWS, series.rows, series.values, left=start
        )
        return (
            size
            if np.abs(moves[first:]).max() < max(constants.MAJOR * noise.sigma, size.reach / 3, usual)
            else None
        )

    def _opinion(self, episode: Episode, onset: int) -> dict[str, float] | None:
        """The trained classifier's probabilities, once the incident has filled its window."""
        if self.trained is None or episode.window is None:
            return None
        start = onset - LEAD_IN - episode.window_start
        if not are_patterns(self.trained.classes):
            start = max(min(start, len(episode.window) - self.window), 0)
        if not 0 <= start <= len(episode.window) - self.window:
            return None
        rows = episode.window[None, start : start + self.window, :, : len(self.process.names)]
        return dict(zip(self.trained.classes, self.trained.predict_proba(rows)[0].tolist(), strict=True))


def _alike(one: Fitted, other: Fitted) -> bool:
    """Whether two views tell of the same fault, at much the same size."""
    sizes = one.segment.size.value * one.unit, other.segment.size.value * other.unit
    return one.segment.pattern == other.segment.pattern and abs(sizes[0] - sizes[1]) < abs(sizes[1]) / 3
