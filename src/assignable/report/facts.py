"""The report's words and numbers, apart from those that it shares with the command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

import assignable
from assignable.diagnoser.groups.result import Group, GroupedResult
from assignable.diagnoser.result import Result
from assignable.faults.patterns import pattern_named
from assignable.incidents.incident import gravest_first
from assignable.incidents.rates import OF_THE_RATE
from assignable.incidents.wording import VIEWS, amount, figure, rates
from assignable.tables.names import counted, listed

if TYPE_CHECKING:
    from assignable.incidents.incident import Finding, Incident
    from assignable.report.figures import Figures
    from assignable.report.group_figures import GroupFigures
    from assignable.tables.table import Table


def headline(verdict: str) -> tuple[str, str]:
    """A verdict, as its first words and the rest."""
    first, _, rest = verdict.partition(": ")
    return first, rest[:1].upper() + rest[1:]


def extent(table: Table, groups: int | None) -> str:
    rows = counted(len(table), "row" if table.values.shape[1] == 1 else "subgroup")
    variables = counted(len(table.names) - isinstance(table.layout.size, str), "variable")
    return f"{rows}, {variables}" + ("" if groups is None else f", {counted(groups, 'group')}")


def about(group: Group) -> str:
    if group.in_control is not False:
        return group.not_checked or "–"
    incident = group.incidents[gravest_first(list(group.incidents))[0]]
    return f"{incident.severity}: {incident.pattern} in {names(incident, 2)}, from row {incident.onset_row:,}"


def names(incident: Incident, most: int = 4) -> str:
    return listed([finding.name for finding in incident.variables], most)


def size(finding: Finding) -> str:
    """In the user's units, with a sign where the pattern has one."""
    if finding.direction is None:
        return "–"
    if finding.rate is not None and finding.pattern in OF_THE_RATE:
        return rates(finding)
    means = pattern_named(finding.pattern).size_is
    sign = "" if means.startswith("±") else "+" if finding.direction == "up" else "−"
    period = f", every {finding.period:.3g} rows" if finding.period else ""
    value = amount(finding, finding.size_in_units)
    return f"{sign}{value}{means.lstrip('±')}{period}{VIEWS.get(finding.view, '')}"


def confidence(incident: Incident) -> str:
    """No diagnosis is certain, so none is rounded up to 100%."""
    return "over 99%" if incident.confidence > 0.99 else f"{incident.confidence:.0%}"


def baseline(result: Result) -> list[tuple[str, str]]:
    if isinstance(result, GroupedResult):
        healths = [own.model.process.health for _, own in result.checked]
        here = any(own.baseline_rows for _, own in result.checked)
        least, most = (f"{extreme(each.used for each in healths):,}" for extreme in (min, max))
        used = f"{most if least == most else f'{least} to {most}'} rows used for each group"
        return [("Source", f"{'the first rows of this data' if here else 'earlier data'}: {used}")]
    health = result.model.process.health
    if not health.rows:
        return [("Source", "The mean and covariance were given, not estimated.")]
    source = f"rows 1–{result.baseline_rows:,} of this data" if result.baseline_rows else "earlier data"
    return [
        ("Source", f"{source}: {health.used:,} of {counted(health.rows, 'row')} used"),
        ("Outliers", f"{len(health.outliers):,} set aside" if health.outliers else "none"),
        ("Unstable stretches", f"{len(health.unstable):,} set aside" if health.unstable else "none"),
        ("Serial dependence", health.dependence),
    ]


def variables(figures: Figures, suffix: str = "") -> list[tuple[str, ...]]:
    """Each variable's name, mean and sigma in the baseline, and its lowest and highest value since."""
    process, ranges = figures.process, dict(zip(figures.table.names, figures.extremes.T, strict=True))
    rows = []
    for name, mean, sigma in zip(process.names, *process.as_measured, strict=True):
        unit, words = (100, " (%)") if name in figures.rates and figures.rates[name].share else (1, "")
        values = (unit * mean, unit * sigma, *ranges[name])
        rows.append(
            (
                name + words + suffix,
                *("–" if np.isnan(value) else figure(value, unit * sigma) for value in values),
            )
        )
    return rows


def group_variables(figures: GroupFigures, most: int) -> list[tuple[str, ...]]:
    groups = max(most // len(figures.result.table.names), 1)
    return [
        row for name in figures.checked[:groups] for row in variables(figures.of(name), f", group {name}")
    ]


def settings(result: Result) -> list[tuple[str, str]]:
    model, evidence = result.model.describe(), result.model.calibration
    confirmed = f"{evidence.runs:,} fresh simulated runs gave ARL0 {evidence.measured:,.0f}"
    confirmed += f" ± {evidence.standard_error:,.0f}"
    grouped = "groups" in model
    own = "each group has its own; that of the largest is " * grouped
    chance = f" in any of the {len(model['groups']):,} groups" if grouped else ""
    return [
        (
            "False alarms",
            f"ARL0 {evidence.arl0:,g}: on average at most one in {evidence.arl0:,g} rows, over all variables "
            f"together (α about {1 / evidence.arl0:.2g} a row)",
        ),
        (
            "Limit",
            f"{own}{figure(evidence.limit)} on the score; {confirmed}",
        ),
        ("Sigma estimator", model["sigma_estimator"]),
        ("T²", "from the baseline's covariance (shrunk under ten rows a variable); it has no limit here"),
        ("Subgroup size", str(model["subgroup"]) if model["subgroup"] > 1 else "1 (individual measurements)"),
        (
            "Rules",
            "a score above the limit is an alarm, with no run rules; "
            f"one that chance could have given{chance} is weak, and not in the verdict",
        ),
        ("Patterns looked for", ", ".join(model["patterns"])),
        ("Method", f"monitor: {model['monitor']}; classifier: {model['classifier']}"),
        ("Model", f"{model['fingerprint']}, Assignable {assignable.__version__}"),
    ]
