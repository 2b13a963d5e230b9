"""How soon a fault in one of five variables is found, beside MEWMA, and how well it is described."""

from collections.abc import Iterator

import numpy as np

import assignable
from assignable.charts.kinds.mewma import Mewma
from assignable.faults.scenario import Disturbance, Scenario, simulate
from assignable.monitors.run_length import run_lengths
from benchmarks.speed.tables import Sheet, Target

PROCESS = assignable.Process.given(np.zeros(5), 0.5 + 0.5 * np.eye(5))
MEWMA_LIMIT = 16.28645  # ARL0 370 for five variables and λ = 0.1, from R's spc.
WARM_UP = 50
DETECTED = (("shift", 1.0), ("cycle", 1.5), ("systematic", 1.5), ("variance", 2.0))
DESCRIBED = (*DETECTED, ("shift", 2.0), ("trend", 0.1), ("mixture", 3.0), ("spike", 6.0))


def fault(pattern: str, size: float, onset: int) -> Scenario:
    return Scenario(PROCESS, (Disturbance(pattern, [0, 0, size, 0, 0], onset),))


def run() -> Iterator[Sheet]:
    fitted = [assignable.fit(baseline[:, 0]) for baseline in simulate(Scenario(PROCESS), 10, 2000, seed=1)]
    yield delays(fitted)
    yield descriptions(fitted)


def delays(fitted: list[assignable.Diagnoser]) -> Sheet:
    sheet = Sheet("Rows to the alarm", ("fault", "from row 1", "MEWMA", f"after {WARM_UP} rows", "MEWMA"))
    for pattern, size in DETECTED:
        cells = []
        for warm_up in (0, WARM_UP):
            scenario = fault(pattern, size, warm_up + 1)
            ours = np.mean(
                [
                    run_lengths(d.monitor, d.limit, scenario, 500, seed=seed, warm_up=warm_up).mean
                    for seed, d in enumerate(fitted)
                ]
            )
            peer = run_lengths(Mewma(PROCESS), MEWMA_LIMIT, scenario, 5000, warm_up=warm_up).mean
            cells += [f"{ours:.1f}", f"{peer:.1f}"]
            what = f"{pattern} after {warm_up} rows: delay over MEWMA's"
            sheet.targets.append(Target(what, ours / peer, "at most", 1 if pattern == "shift" else 0.5))
        sheet.add(f"{pattern}, {size:g}σ", *cells)
    return sheet


def descriptions(fitted: list[assignable.Diagnoser]) -> Sheet:
    header = ("fault", "right variable leads", "right pattern", "median onset error", "median size")
    sheet, claims, leads = Sheet("Twenty rows after the alarm", header), [], []
    for pattern, size in DESCRIBED:
        found = []
        for index, values in enumerate(
            simulate(fault(pattern, size, WARM_UP + 1), 500, 200, seed=2)[:, :, 0]
        ):
            diagnoser = fitted[index % len(fitted)]
            incidents = diagnoser.diagnose(values).incidents
            if not incidents:
                continue
            first, later = (
                diagnoser.diagnose(values[: incidents[0].alarm_row + k]).incidents[0] for k in (0, 20)
            )
            real = first.alarm_row > WARM_UP
            # A false alarm's diagnosis counts as wrong.
            claims.append((first.confidence, real and first.pattern == pattern))
            if real:
                claims.append((later.confidence, later.pattern == pattern))
                found.append(later)
        lead = np.mean([incident.variables[0].name == "x3" for incident in found])
        error = np.median([abs(incident.onset_row - WARM_UP - 1) for incident in found])
        right = np.mean([incident.pattern == pattern for incident in found])
        estimate = np.median([incident.variables[0].size for incident in found])
        sheet.add(f"{pattern}, {size:g}σ", f"{lead:.1%}", f"{right:.1%}", f"{error:g}", f"{estimate:.2f}")
        leads.append(lead)
        if (pattern, size) == ("shift", 2.0):
            sheet.targets.append(Target("median onset error of a 2σ shift", error, "at most", 1))
    confidence, right = np.array(claims).T
    sheet.targets.append(Target("right variable leads, worst fault", min(leads), "at least", 0.95))
    sheet.targets.append(
        Target("right when confidence is 0.9 or more", right[confidence >= 0.9].mean(), "at least", 0.88)
    )
    for low, high in ((0.5, 0.7), (0.7, 0.9)):
        share = right[(confidence >= low) & (confidence < high)].mean()
        sheet.targets.append(Target(f"right when confidence is {low} to {high}", share, "at least", low))
    return sheet
