"""Turning the rows around an alarm into findings."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.likelihood_evidence import Windows
from assignable.diagnosis.attribution import Share, as_plotted
from assignable.diagnosis.explanation import Explanation, explain
from assignable.diagnosis.incident import Finding
from assignable.diagnosis.ties import tie_findings
from assignable.process.model import Process
from assignable.simulation.patterns import NORMAL, PATTERNS, UNKNOWN, are_patterns

if TYPE_CHECKING:
    from assignable.diagnosis.diagnoser import Diagnoser

_MOST_CONFIDENT = 0.99
_LEAD_IN = 3
# A fault may begin just after a false alarm, and then shares its incident.
_LATE_ONSET = 0.01
_MANY_VARIABLES = 8

Outcome = tuple[str, float, tuple[Finding, ...]]


class Case(NamedTuple):
    """Rows (time, subgroup, columns) that end with the last one to consider. The rest are indices into them.

    The onset is no earlier than `earliest`, and is first looked for from `likely` on.
    """

    values: Array
    first_row: int
    earliest: int
    likely: int
    alarm: int
    ended: bool


def investigate(diagnoser: Diagnoser, case: Case) -> Outcome:
    """The pattern, its confidence and the findings."""
    process = diagnoser.process
    values = case.values[..., : len(process.names)]
    broken = tie_findings(process, case.values[case.alarm :], case.first_row + case.alarm, case.ended)
    start = case.likely
    found = _explain(diagnoser, case, start)
    # The onset may lie further back; for a doubtful alarm it is not worth a second look.
    if found.fault > 0.3 and start > case.earliest and found.shares[0].duration > len(values) - start - 4:
        start = case.earliest
        found = _explain(diagnoser, case, start)
    if broken and found.fault < 0.99:
        return broken[0].pattern, _MOST_CONFIDENT, tuple(broken)
    pattern, confidence = found.shares[0].pattern, found.confidence
    if opinion := _classifiers_opinion(diagnoser, values, found.shares[0]):
        label, probability = opinion
        if label != pattern and label in diagnoser.patterns:
            found = _explain(diagnoser, case, start, label)
        # Where the two disagree, or one is unsure, the diagnosis is no surer than their mean.
        confidence = (
            probability * found.fault if label not in PATTERNS else (probability + found.confidence) / 2
        )
        pattern = label
    shares = as_plotted(process, values, found.shares)
    others = sum(share.pattern != shares[0].pattern for share in shares)
    if len(shares) > _MANY_VARIABLES and others > len(shares) / 2:
        pattern = UNKNOWN
    elif pattern == found.shares[0].pattern:
        pattern = shares[0].pattern
    findings = [_finding(process, share, case.first_row + len(values)) for share in shares]
    return pattern, round(min(confidence, _MOST_CONFIDENT), 3), (*findings, *broken)


def _explain(diagnoser: Diagnoser, case: Case, start: int, pattern: str | None = None) -> Explanation:
    process = diagnoser.process
    history = min(process.order, start)
    windows = Windows.of(process, case.values[None, start - history :, :, : len(process.names)], history)
    # Faults are taken to be about as rare as the false alarms that the user will put up with.
    onsets = np.where(np.arange(start, len(case.values)) <= case.alarm, 1, _LATE_ONSET) / diagnoser.arl0
    if case.ended and case.alarm == len(case.values) - 1:
        # A spike always ends at its alarm; any other pattern does so only by chance.
        onsets[:-1] /= 15
    return explain(diagnoser.lens, windows, onsets, pattern, case.ended)


def _classifiers_opinion(diagnoser: Diagnoser, values: Array, lead: Share) -> tuple[str, float] | None:
    """A trained classifier's label and probability, if the incident is of the kind it was trained on."""
    classifier = diagnoser.classifier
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


def _finding(process: Process, share: Share, next_row: int) -> Finding:
    size = abs(share.size)
    return Finding(
        process.names[share.variable],
        share.pattern,
        "up" if share.size >= 0 else "down",
        rounded(size),
        rounded(size * process.sigma[share.variable]),
        next_row - share.duration,
        share.period and rounded(share.period),
        share.phase,
    )


def rounded(value: float) -> float:
    return float(f"{value:.4g}")
