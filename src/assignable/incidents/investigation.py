"""Turning the rows around an alarm into findings."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.base import Classifier
from assignable.faults.patterns import NORMAL, PATTERNS, UNKNOWN, are_patterns
from assignable.incidents.causes import Cause
from assignable.incidents.incident import Finding
from assignable.incidents.ties import tie_findings
from assignable.likelihood.attribution import Contribution, as_plotted
from assignable.likelihood.evidence import MatchedFilter, Windows
from assignable.likelihood.explanation import Explanation, explain
from assignable.process.model import Process

_MOST_CONFIDENT = 0.99
_LEAD_IN = 3
# A fault may begin just after a false alarm, and then contributions its incident.
_LATE_ONSET = 0.01
_MANY_VARIABLES = 8

Diagnosis = tuple[str, float, tuple[Finding, ...]]


@dataclass(frozen=True, eq=False)
class Investigator:
    """What a diagnosis draws on. `diagnoses` keeps those of lasting incidents, asked for at each row."""

    process: Process
    matcher: MatchedFilter
    classifier: Classifier
    patterns: tuple[str, ...]
    arl0: float
    causes: tuple[Cause, ...]
    diagnoses: dict[bytes, Diagnosis] = field(default_factory=dict)


class AlarmWindow(NamedTuple):
    """Rows (time, subgroup, columns) that end with the last one to consider. The rest are indices into them.

    The onset is no earlier than `earliest`, and is first looked for from `likely` on.
    """

    values: Array
    first_row: int
    earliest: int
    likely: int
    alarm: int
    ended: bool


def investigate(investigator: Investigator, window: AlarmWindow) -> Diagnosis:
    """The pattern, its confidence and the findings."""
    process = investigator.process
    values = window.values[..., : len(process.names)]
    broken = tie_findings(
        process, window.values[window.alarm :], window.first_row + window.alarm, window.ended
    )
    start = window.likely
    found = _explain(investigator, window, start)
    # The onset may lie further back; for a doubtful alarm it is not worth a second look.
    if (
        found.fault > 0.3
        and start > window.earliest
        and found.contributions[0].duration > len(values) - start - 4
    ):
        start = window.earliest
        found = _explain(investigator, window, start)
    if broken and found.fault < 0.99:
        return broken[0].pattern, _MOST_CONFIDENT, tuple(broken)
    pattern, confidence = found.contributions[0].pattern, found.confidence
    if opinion := _classifiers_opinion(investigator, values, found.contributions[0]):
        label, probability = opinion
        if label != pattern and label in investigator.patterns:
            found = _explain(investigator, window, start, label)
        # Where the two disagree, or one is unsure, the diagnosis is no surer than their mean.
        confidence = (
            probability * found.fault if label not in PATTERNS else (probability + found.confidence) / 2
        )
        pattern = label
    contributions = as_plotted(process, values, found.contributions)
    others = sum(contribution.pattern != contributions[0].pattern for contribution in contributions)
    if len(contributions) > _MANY_VARIABLES and others > len(contributions) / 2:
        pattern = UNKNOWN
    elif pattern == found.contributions[0].pattern:
        pattern = contributions[0].pattern
    findings = [
        _finding(process, contribution, window.first_row + len(values)) for contribution in contributions
    ]
    return pattern, round(min(confidence, _MOST_CONFIDENT), 3), (*findings, *broken)


def _explain(
    investigator: Investigator, window: AlarmWindow, start: int, pattern: str | None = None
) -> Explanation:
    process = investigator.process
    history = min(process.order, start)
    windows = Windows.of(process, window.values[None, start - history :, :, : len(process.names)], history)
    # Faults are taken to be about as rare as the false alarms that the user will put up with.
    onsets = (
        np.where(np.arange(start, len(window.values)) <= window.alarm, 1, _LATE_ONSET) / investigator.arl0
    )
    if window.ended and window.alarm == len(window.values) - 1:
        # A spike always ends at its alarm; any other pattern does so only by chance.
        onsets[:-1] /= 15
    return explain(investigator.matcher, windows, onsets, pattern, window.ended)


def _classifiers_opinion(
    investigator: Investigator, values: Array, lead: Contribution
) -> tuple[str, float] | None:
    """A trained classifier's label and probability, if the incident is of the kind it was trained on."""
    classifier = investigator.classifier
    own_names = not are_patterns(classifier.classes)
    start = max(len(values) - lead.duration - _LEAD_IN, 0)
    rows = classifier.window or len(values) - start
    if own_names:
        start = min(start, len(values) - rows)
    elif classifier.window is None or lead.pattern == UNKNOWN:
        return None
    else:
        smallest, largest = PATTERNS[lead.pattern].sizes
        if not 0.8 * smallest < abs(lead.size) < 1.3 * largest or lead.duration > 2 * rows + _LEAD_IN:
            return None
    if not 0 <= start <= len(values) - rows:
        return None
    probabilities = classifier.predict_proba(values[None, start : start + rows])[0]
    label = classifier.classes[int(probabilities.argmax())]
    return None if label.lower() == NORMAL else (label, float(probabilities.max()))


def _finding(process: Process, contribution: Contribution, next_row: int) -> Finding:
    size = abs(contribution.size)
    return Finding(
        process.names[contribution.variable],
        contribution.pattern,
        "up" if contribution.size >= 0 else "down",
        rounded(size),
        rounded(size * process.sigma[contribution.variable]),
        next_row - contribution.duration,
        contribution.period and rounded(contribution.period),
        contribution.phase,
    )


def rounded(value: float) -> float:
    return float(f"{value:.4g}")
