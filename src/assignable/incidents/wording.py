"""A diagnosis in plain words."""

from __future__ import annotations

import math

from assignable.incidents.incident import Finding, Incident
from assignable.tables.names import counted

_MOST_NAMED = 4
_PHRASES = {
    "shift": "shifted {direction} by {size}",
    "trend": "is trending {direction} by {size} a row",
    "cycle": "swings by {size} either way, every {period:.3g} rows",
    "mixture": "switches between two levels, one of them {size} {direction}",
    "systematic": "alternates from row to row by {size} either way",
    "variance": "varies more, with a standard deviation of {size}",
    "spike": "jumped {direction} by {size} for one row",
    "unknown": "moved, mostly {direction}, in no known pattern",
}


def verdict(incidents: list[Incident], checked: int, arl0: float) -> str:
    """Of `checked` rows."""
    if not incidents:
        return f"In control: no incident in {counted(checked, 'row')}."
    found = f"{counted(len(incidents), 'incident')} in {counted(checked, 'row')}"
    latest, chance = incidents[-1], checked / arl0
    if latest.end_row is None:
        text = f"Out of control since {_place(latest.onset_row, latest.onset_time)}: {found}."
    else:
        text = (
            f"Was out of control: {found}. Back in control after {_place(latest.end_row, latest.end_time)}."
        )
    doubtful = sum(incident.confidence < 0.5 for incident in incidents)
    if doubtful and chance >= 0.5:
        which = "It is" if len(incidents) == 1 else f"{doubtful:,} {'is' if doubtful == 1 else 'are'}"
        text += (
            f" {which} weak or unclear; chance alone gives about {max(round(chance), 1):,} in that many rows."
        )
    return text


def describe_incident(incident: Incident) -> str:
    findings = [describe_finding(finding) for finding in incident.variables[:_MOST_NAMED]]
    if len(incident.variables) > _MOST_NAMED:
        findings.append(f"{len(incident.variables) - _MOST_NAMED} more moved too")
    end = (
        "still going on"
        if incident.end_row is None
        else f"over after {_place(incident.end_row, incident.end_time)}"
    )
    name, onset = (
        incident.pattern[:1].upper() + incident.pattern[1:],
        _place(incident.onset_row, incident.onset_time),
    )
    return (
        f"{'Unknown pattern' if name == 'Unknown' else name} from {onset}, "
        f"alarm at row {incident.alarm_row:,}, {end} "
        f"(confidence {incident.confidence:.0%}): {'; '.join(findings)}."
    )


def describe_finding(finding: Finding) -> str:
    size = figure(finding.size_in_units) + ("" if finding.size is None else f" ({finding.size:.2g} sigma)")
    phrase = _PHRASES.get(finding.pattern, "shows a {pattern} of {size}, {direction}")
    return f"{finding.name} {phrase.format_map(vars(finding) | {'size': size})}"


def _place(row: int, time: str | None) -> str:
    return f"row {row:,}" + (f" ({time})" if time and time != str(row) else "")


def figure(value: float, precision: float | None = None) -> str:
    """Three significant digits, or as many as show differences of a hundredth of `precision`.

    >>> figure(0.00031416), figure(7.941712, precision=0.0004), figure(12345.6)
    ('0.000314', '7.941712', '12,346')
    """
    scale = abs(precision or value)
    if not (1e-7 <= scale < 1e12 and abs(value) < 1e12):
        return f"{value:.{6 if precision else 3}g}"
    return f"{value:,.{max(2 - math.floor(math.log10(scale)), 0)}f}"
