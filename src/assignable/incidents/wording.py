"""A diagnosis in plain words."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from assignable.faults.patterns import MISSING, pattern_named
from assignable.incidents.incident import MAJOR, MINOR, RELATION, SURPRISE, WEAK, Finding, Incident
from assignable.tables.names import counted, listed

_MOST_NAMED = 4
LASTING = "still going on"
VIEWS = {RELATION: ", against the other variables", SURPRISE: " from row to row"}


Namer = Callable[[int], str]
"""Says which row a number is."""
by_number: Namer = "row {:,}".format


def verdict(
    incidents: list[Incident], checked: int, blank: Sequence[str] = (), name: Namer = by_number
) -> str:
    """Of `checked` rows, in which the columns `blank` had no values. It dates from the gravest incidents."""
    real = [incident for incident in incidents if incident.severity != WEAK]
    major = [incident for incident in real if incident.severity == MAJOR]
    counts = [
        f"{len(found):,} {kind}" for kind, found in ((MAJOR, major), (MINOR, real[len(major) :])) if found
    ]
    found = f"{' and '.join(counts)} incident{'s' * (len(real) > 1)} in {counted(checked, 'row')}"
    lasting = [each for each in major if each.end_row is None] or [
        each for each in real if each.end_row is None
    ]
    if not real:
        text = f"In control: no incident in {counted(checked, 'row')}."
    elif lasting:
        first = min(lasting, key=lambda each: each.onset_row)
        text = f"Out of control since {_place(name, first.onset_row, first.onset_time)}: {found}."
    else:
        last = max(real, key=lambda each: each.end_row or 0)
        end = _place(name, last.end_row or 0, last.end_time)
        text = f"Was out of control: {found}. Back in control after {end}."
    if weak := len(incidents) - len(real):
        alarms = f"{counted(weak, 'weak alarm')} {'is' if weak == 1 else 'are'}"
        text += f" {alarms} no more than chance gives in that many rows."
    gaps = [finding.name for each in real for finding in each.variables if finding.pattern == MISSING]
    if unchecked := list(dict.fromkeys([*gaps, *blank])):
        text += f" Not checked where there were no values: {listed(unchecked, _MOST_NAMED)}."
    return text


def describe_incident(incident: Incident, name: Namer = by_number) -> str:
    findings = [
        describe_finding(finding, incident.end_row, name) for finding in incident.variables[:_MOST_NAMED]
    ]
    if len(incident.variables) > _MOST_NAMED:
        findings.append(f"{len(incident.variables) - _MOST_NAMED} more moved too")
    end = (
        LASTING
        if incident.end_row is None
        else f"over after {_place(name, incident.end_row, incident.end_time)}"
    )
    pattern, onset = (
        incident.pattern[:1].upper() + incident.pattern[1:],
        _place(name, incident.onset_row, incident.onset_time),
    )
    return (
        f"{'Unknown pattern' if pattern == 'Unknown' else pattern} from {onset}, "
        f"alarm at {name(incident.alarm_row)}, {end} "
        f"({incident.severity}, confidence {incident.confidence:.0%}): {'; '.join(findings)}."
    )


def describe_finding(finding: Finding, incident_end: int | None = None, name: Namer = by_number) -> str:
    """A variable that came back before its incident's end is said to have."""
    size = figure(finding.size_in_units) + ("" if finding.size is None else f" ({finding.size:.2g} sigma)")
    words = vars(finding) | {"size": size, "more": "more" if finding.direction == "up" else "less"}
    back = f", until {name(finding.end_row or 0)}" if finding.end_row not in (None, incident_end) else ""
    phrase = pattern_named(finding.pattern).phrase.format_map(words)
    return f"{finding.name} {phrase}{VIEWS.get(finding.view, '')}{back}"


def _place(name: Namer, row: int, time: str | None) -> str:
    return name(row) + (f" ({time})" if time and time != name(row).split()[1].replace(",", "") else "")


def figure(value: float, precision: float | None = None) -> str:
    """Three significant digits, or as many as show differences of a hundredth of `precision`.

    >>> figure(0.00031416), figure(7.941712, precision=0.0004), figure(12345.6)
    ('0.000314', '7.941712', '12,346')
    """
    scale = abs(precision or value)
    if not (1e-7 <= scale < 1e12 and abs(value) < 1e12):
        return f"{value:.{6 if precision else 3}g}"
    return f"{value:,.{max(2 - math.floor(math.log10(scale)), 0)}f}"
