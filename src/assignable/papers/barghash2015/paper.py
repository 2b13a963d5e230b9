"""Barghash (2015): ensembles of networks that find small shifts with few false alarms."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from assignable.charts.kinds.cusum import Cusum
from assignable.charts.kinds.ewma import Ewma
from assignable.charts.kinds.means import XBar
from assignable.classifiers.perceptron import Perceptron
from assignable.faults.patterns import PATTERNS
from assignable.faults.scenario import Disturbance, Scenario
from assignable.monitors.bank.monitor import Bank
from assignable.monitors.base import Monitor
from assignable.monitors.run_length import first_alarms, score_chunks
from assignable.monitors.schemes.ensemble import TRAINING_WINDOWS, Ensemble, train_leader, train_specialist
from assignable.papers.base import PRODUCT, Cell, Measure, Outcome, Paper, Unit
from assignable.papers.monitoring import TEST, WARM_UP, Scheme, arl_measure
from assignable.papers.results import Results
from assignable.process.model import Process
from assignable.report.diagrams.panels import Curves, Figure

PROCESS = Process.given(0.0, 1.0)
ARL0 = 370
SHIFTS = (0.25, 0.5, 0.75, 1, 2, 3, 4)
THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)

# What each kind of specialist tells from normal.
SUBJECTS = {
    "normal": ("shift", "trend", "cycle"),
    "shift": ("shift",),
    "trend": ("trend",),
    "cycle": ("cycle",),
}
# The share of normal windows in the training of a kind's first, second and third specialist.
MIXES = (0.75, 0.30, 0.50)
# Section 5.3: how many specialists of each kind.
ENSEMBLES = {
    "Ensemble I": (3, 2, 1, 1),
    "Ensemble II": (3, 3, 1, 1),
    "Ensemble III": (3, 3, 0, 0),
    "Ensemble IV": (2, 2, 0, 0),
    "Ensemble V": (1, 1, 1, 1),
    "Ensemble VI": (1, 1, 0, 0),
}
# Sections 5.1 and 5.2: a shift specialist alone, as (its place in MIXES, consecutive decisions).
SINGLES = {
    "ANN 30/70, one decision": (1, 1),
    "ANN 30/70": (1, 2),
    "ANN 75/25, one decision": (0, 1),
    "ANN 75/25": (0, 2),
}
OTHERS: dict[str, Callable[[], Monitor]] = {
    "X-bar": lambda: XBar(PROCESS),
    "EWMA": lambda: Ewma(PROCESS, smoothing=0.1, steady=True),
    "CUSUM": lambda: Cusum(PROCESS, allowance=0.5),
    PRODUCT: lambda: Bank.build(PROCESS, tuple(PATTERNS)),
    f"{PRODUCT}, shifts only": lambda: Bank.build(PROCESS, ("shift",)),
}


@dataclass(frozen=True)
class Effort:
    """Training windows for each network, and runs for each figure of a network and of the other methods."""

    windows: int
    network_runs: int
    runs: int


FULL, QUICK = Effort(TRAINING_WINDOWS, 4000, 8000), Effort(TRAINING_WINDOWS // 2, 600, 8000)


@lru_cache(maxsize=32)
def _specialist(kind: str, place: int, windows: int, repeat: int) -> Perceptron:
    seed = 1000 * (repeat + 1) + 10 * list(SUBJECTS).index(kind) + place
    return train_specialist(SUBJECTS[kind], MIXES[place], windows, seed)


def network_scheme(name: str, windows: int, repeat: int) -> Ensemble:
    if name in SINGLES:
        place, decisions = SINGLES[name]
        return Ensemble(PROCESS, (_specialist("shift", place, windows, repeat),), decisions=decisions)
    counts = dict(zip(SUBJECTS, ENSEMBLES[name], strict=True))
    team = tuple(
        _specialist(kind, k, windows, repeat) for kind, count in counts.items() for k in range(count)
    )
    patterns = [kind for kind in SUBJECTS["normal"] if counts[kind]]
    return Ensemble(PROCESS, team, train_leader(team, patterns, windows, 1000 * (repeat + 1)))


def _at_equal_arl0(name: str, monitor: Monitor, runs: int, repeat: int) -> list[Measure]:
    scheme = Scheme.calibrated(monitor, PROCESS, ARL0, runs, repeat)
    measures = [arl_measure(Cell("arl", name, "arl0"), scheme.run_lengths(0.0, 2 * runs, horizon=2 * ARL0))]
    for shift in SHIFTS:
        for table, warm_up in (("arl", WARM_UP), ("zero state", 0)):
            lengths = scheme.run_lengths(
                shift, min(2 * runs, 4000), horizon=round(100 / shift), warm_up=warm_up
            )
            measures.append(arl_measure(Cell(table, name, "arl1", f"shift {shift:g}"), lengths))
    return measures


def _at_thresholds(name: str, monitor: Monitor, runs: int, repeat: int) -> Outcome:
    """The paper's curves. Its moving window is full from the start, so alarms while it fills are ignored."""
    measures, curves = [], []
    for shift in (0, *SHIFTS):
        scenario = Scenario(PROCESS, (Disturbance("shift", shift, WARM_UP + 1),))
        rows = WARM_UP + round(1500 / (1 + 12 * shift))
        scores = np.hstack(list(score_chunks(monitor, scenario, runs, rows, (repeat, TEST))))[:, WARM_UP:]
        found = {level: first_alarms(scores, -math.log(1 - level)) for level in THRESHOLDS}
        curves.append([lengths.mean for lengths in found.values()])
        if shift in (0, 0.5):
            metric = "arl1 at 0.5" if shift else "arl0"
            measures += [
                arl_measure(Cell("thresholds", name, metric, f"threshold {level}"), found[level])
                for level in (0.5, 0.7, 0.9)
            ]
    return Outcome(measures, {name: curves})


def measure_network(name: str, effort: Effort, repeat: int) -> Outcome:
    monitor = network_scheme(name, effort.windows, repeat)
    outcome = _at_thresholds(name, monitor, min(effort.network_runs // 2, 600), repeat)
    return Outcome(
        outcome.measures + _at_equal_arl0(name, monitor, effort.network_runs, repeat), outcome.details
    )


def measure_other(name: str, effort: Effort, repeat: int) -> Outcome:
    return Outcome(_at_equal_arl0(name, OTHERS[name](), effort.runs, repeat))


def _units(quick: bool) -> list[Unit]:
    effort, tables = QUICK if quick else FULL, ("arl", "zero state")
    others = [Unit(name, tables, partial(measure_other, name, effort)) for name in OTHERS]
    return others + [
        Unit(name, (*tables, "thresholds"), partial(measure_network, name, effort))
        for name in (*SINGLES, *ENSEMBLES)
    ]


def _figures(results: Results) -> list[Figure]:
    axes, curves = ("Shift (standard deviations)", "ARL", True), results.curves("arl", "arl1")
    shown = {
        name: (SHIFTS, curves[name][1]) for name in (*OTHERS, "ANN 75/25", "Ensemble VI") if name in curves
    }
    panels = []
    for name in (*SINGLES, *ENSEMBLES):
        if name in results.details:
            arls = zip(THRESHOLDS, np.mean(results.details[name], axis=0).T, strict=True)
            panels.append(Curves(name, {f"{level}": ((0, *SHIFTS), line) for level, line in arls}, *axes))
    return [
        Figure(
            "arl",
            f"Steady-state run lengths at an ARL0 of at least {ARL0}",
            [Curves("", shown, *axes)] if shown else [],
        ),
        Figure("thresholds", "Run lengths for each threshold on the output", panels, columns=4),
    ]


PAPER = Paper(
    "barghash2015",
    "Barghash (2015), An Effective and Novel Neural Network Ensemble for Shift Pattern Detection in Control "
    "Charts. Computational Intelligence and Neuroscience, 939248.",
    {
        "arl": f"Steady state, at an ARL0 of at least {ARL0} (published: under 150 at a shift of 0.5)",
        "zero state": "The same limits, with the shift present from the first row",
        "thresholds": "The networks at the paper's thresholds, from a full window",
    },
    {Cell("arl", "X-bar", "arl0"): 373, Cell("arl", "X-bar", "arl1", "shift 0.5"): 150},
    _units,
    _figures,
)
