"""The report's words and numbers, apart from those that it shares with the command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

import assignable
from assignable.arrays import Array
from assignable.diagnoser.result import Result
from assignable.faults.patterns import pattern_named
from assignable.incidents.wording import VIEWS, figure
from assignable.tables.names import counted, listed

if TYPE_CHECKING:
    from assignable.incidents.incident import Finding, Incident


def headline(result: Result) -> tuple[str, str]:
    """The verdict, as its first words and the rest."""
    first, _, rest = result.verdict.partition(": ")
    return first, rest[:1].upper() + rest[1:]


def extent(result: Result) -> str:
    _, subgroup, _ = result.table.values.shape
    rows = counted(len(result.table), "row" if subgroup == 1 else "subgroup")
    return f"{rows}, {counted(len(result.table.names), 'variable')}"


def names(incident: Incident, most: int = 4) -> str:
    return listed([finding.name for finding in incident.variables], most)


def size(finding: Finding) -> str:
    """In the user's units, with a sign where the pattern has one."""
    if finding.direction is None:
        return "–"
    means = pattern_named(finding.pattern).size_is
    sign = "" if means.startswith("±") else "+" if finding.direction == "up" else "−"
    period = f", every {finding.period:.3g} rows" if finding.period else ""
    return f"{sign}{figure(finding.size_in_units)}{means.lstrip('±')}{period}{VIEWS.get(finding.view, '')}"


def confidence(incident: Incident) -> str:
    """No diagnosis is certain, so none is rounded up to 100%."""
    return "over 99%" if incident.confidence > 0.99 else f"{incident.confidence:.0%}"


def baseline(result: Result) -> list[tuple[str, str]]:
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


def variables(result: Result, extremes: Array) -> list[tuple[str, ...]]:
    """Each variable's name, mean and sigma in the baseline, and its lowest and highest value since."""
    process, ranges = result.model.process, dict(zip(result.table.names, extremes.T, strict=True))
    return [
        (name, *("–" if np.isnan(value) else figure(value, sigma) for value in (mean, sigma, *ranges[name])))
        for name, mean, sigma in zip(process.names, process.mean, process.sigma, strict=True)
    ]


def settings(result: Result) -> list[tuple[str, str]]:
    model, evidence = result.model.describe(), result.model.calibration
    confirmed = f"{evidence.runs:,} fresh simulated runs gave ARL0 {evidence.measured:,.0f}"
    confirmed += f" ± {evidence.standard_error:,.0f}"
    return [
        (
            "False alarms",
            f"ARL0 {evidence.arl0:,g}: on average at most one in {evidence.arl0:,g} rows, over all variables "
            f"together (α about {1 / evidence.arl0:.2g} a row)",
        ),
        (
            "Limit",
            f"{figure(evidence.limit)} on the score; {confirmed}",
        ),
        ("Sigma estimator", model["sigma_estimator"]),
        ("T²", "from the baseline's covariance (shrunk under ten rows a variable); it has no limit here"),
        ("Subgroup size", str(model["subgroup"]) if model["subgroup"] > 1 else "1 (individual measurements)"),
        (
            "Rules",
            "a score above the limit is an alarm, with no run rules; "
            "one that chance could have given is weak, and not in the verdict",
        ),
        ("Patterns looked for", ", ".join(model["patterns"])),
        ("Method", f"monitor: {model['monitor']}; classifier: {model['classifier']}"),
        ("Model", f"{model['fingerprint']}, Assignable {assignable.__version__}"),
    ]
