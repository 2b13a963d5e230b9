"""A diagnosis in plain words."""

import math
from collections.abc import Callable, Sequence

from assignable.faults.patterns import MISSING, pattern_named
from assignable.incidents.incident import (
    MAJOR,
    MINOR,
    RELATION,
    SURPRISE,
    WEAK,
    Finding,
    Forecast,
    Incident,
    leading_among,
)
from assignable.incidents.rates import OF_THE_RATE
from assignable.process.model import Process
from assignable.tables.names import counted, listed, named_groups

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
        text = f"Out of control since {place(name, first.onset_row, first.onset_time)}: {found}."
    else:
        last = max(real, key=lambda each: each.end_row or 0)
        end = place(name, last.end_row or 0, last.end_time)
        text = f"Was out of control: {found}. Back in control after {end}."
    if weak := len(incidents) - len(real):
        alarms = f"{counted(weak, 'weak alarm')} {'is' if weak == 1 else 'are'}"
        text += f" {alarms} no more than chance gives in that many rows."
    gaps = [finding.name for each in real for finding in each.variables if finding.pattern == MISSING]
    if unchecked := list(dict.fromkeys([*gaps, *blank])):
        text += f" Not checked where there were no values: {listed(unchecked, _MOST_NAMED)}."
    return text


def verdict_on_groups(
    incidents: list[Incident],
    checked: int,
    groups: int,
    unchecked: Sequence[str],
    blank: Sequence[str],
    name: Namer = by_number,
) -> str:
    """Of `checked` rows in that many groups. It opens with those that need attention, gravest first."""
    not_checked = f" Not checked, being new or without enough baseline: {named_groups(unchecked)}." * bool(
        unchecked
    )
    if not groups:
        return f"Not checked: the model has no baseline for {named_groups(unchecked)}."
    real = leading_among(incidents)
    state, _, rest = verdict(incidents, checked, blank, name).partition(": ")
    if not real:
        among = f" of {counted(groups, 'group')}."
        return f"{state}: {rest.replace('.', among, 1)}{not_checked}"
    needy = list(dict.fromkeys(str(each.group) for each in real))
    others = groups - len(needy)
    calm = f" The other {f'{others:,} groups are' if others > 1 else 'group is'} in control." * bool(others)
    opening = state.replace(" control", f" control in {named_groups(needy)}", 1)
    return f"{opening}: {rest}{calm}{not_checked}"


def describe_incident(incident: Incident, name: Namer = by_number) -> str:
    findings = [
        describe_finding(finding, incident.end_row, name) for finding in incident.variables[:_MOST_NAMED]
    ]
    if len(incident.variables) > _MOST_NAMED:
        findings.append(f"{len(incident.variables) - _MOST_NAMED} more moved too")
    end = (
        LASTING
        if incident.end_row is None
        else f"over after {place(name, incident.end_row, incident.end_time)}"
    )
    pattern, onset = (
        incident.pattern[:1].upper() + incident.pattern[1:],
        place(name, incident.onset_row, incident.onset_time),
    )
    where = "" if incident.group is None else f" in group {incident.group}"
    return (
        f"{'Unknown pattern' if pattern == 'Unknown' else pattern}{where} from {onset}, "
        f"alarm at {name(incident.alarm_row)}, {end} "
        f"({incident.severity}, confidence {incident.confidence:.0%}): {'; '.join(findings)}."
    ) + "".join(f" {sentence}" for sentence in consequences(incident))


def consequences(incident: Incident) -> list[str]:
    """What it means for the specifications, in sentences."""
    outside = [finding.name for finding in incident.variables if finding.out_of_spec]
    said = [f"Values of {listed(outside, _MOST_NAMED)} were out of specification during it."] * bool(outside)
    ahead = [(finding, finding.reaches_limit) for finding in incident.variables if finding.reaches_limit]
    nearest = sorted(ahead, key=lambda pair: pair[1].rows)[:_MOST_NAMED]
    return said + [_describe_forecast(*pair, grouped=incident.group is not None) for pair in nearest]


def _describe_forecast(finding: Finding, ahead: Forecast, grouped: bool) -> str:
    limit = f"its {'upper' if finding.direction == 'up' else 'lower'} limit of {ahead.limit:.12g}"
    if not ahead.rows:
        return f"The trend line of {finding.name} has reached {limit}."
    span = f"{ahead.soonest:,} or more" if ahead.latest is None else f"{ahead.soonest:,} to {ahead.latest:,}"
    until = f"to {ahead.latest_time}" if ahead.latest_time else "or later"
    dated = f", around {ahead.time} ({ahead.soonest_time} {until})" if ahead.time else ""
    return (
        f"At this rate the mean of {finding.name} reaches {limit} in about {counted(ahead.rows, 'more row')}"
        f"{' of its group' * grouped} (95% range: {span}){dated}; single values cross it sooner."
    )


def describe_finding(finding: Finding, incident_end: int | None = None, name: Namer = by_number) -> str:
    """A variable that came back before its incident's end is said to have."""
    size = amount(finding, finding.size_in_units) + (
        "" if finding.size is None else f" ({finding.size:.2g} sigma)"
    )
    words = vars(finding) | {"size": size, "more": "more" if finding.direction == "up" else "less"}
    back = f", until {name(finding.end_row or 0)}" if finding.end_row not in (None, incident_end) else ""
    phrase = pattern_named(finding.pattern).phrase.format_map(words)
    if finding.rate is not None and finding.pattern in OF_THE_RATE:
        verb = {"spike": "jumped", "trend": "is trending"}.get(finding.pattern, "went")
        phrase = (
            f"{verb} {finding.direction} from {rates(finding)}{' for one row' * (finding.pattern == 'spike')}"
        )
    return f"{finding.name} {phrase}{VIEWS.get(finding.view, '')}{back}"


def count_notes(process: Process) -> list[str]:
    """What the baseline showed of each count."""
    if (counts := process.expectation.counts) is None:
        return []
    notes = []
    for at, (column, inflation) in enumerate(
        zip(counts.columns, counts.inflation(counts.usual_size), strict=True)
    ):
        share, rate = counts.defectives[at], float(counts.rate[at])
        more = f", with {inflation**0.5:.2g} times the spread of {'binomial' if share else 'Poisson'} counts"
        notes.append(
            f"{process.columns[column]} is judged as a count: {_amount(rate, share)}"
            f"{'' if share else ' a unit'} in the baseline{more if inflation > 1.4 else ''}."
        )
    return notes


def _amount(value: float, share: bool) -> str:
    return f"{100 * value:.3g}%" if share else figure(value)


def amount(finding: Finding, value: float) -> str:
    """In the finding's units."""
    return _amount(value, finding.defectives)


def rates(finding: Finding) -> str:
    before, now = (amount(finding, rate or 0.0) for rate in (finding.baseline_rate, finding.rate))
    return f"{before} to {now}{'' if finding.defectives else ' a unit'}"


def place(name: Namer, row: int, time: str | None) -> str:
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
