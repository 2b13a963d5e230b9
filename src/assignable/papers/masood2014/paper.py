"""Masood and Hassan (2014): MEWMA, then two summed networks, to find and name a shift in two variables."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from assignable.arrays import Array
from assignable.charts.base import Chart
from assignable.charts.kinds.hotelling import Hotelling
from assignable.charts.kinds.mcusum import Mcusum
from assignable.charts.kinds.mewma import Mewma
from assignable.diagnoser.fitting import fit
from assignable.monitors.bank.monitor import Bank
from assignable.monitors.run_length import first_alarms
from assignable.monitors.schemes.shift_recogniser import WINDOW, ShiftRecogniser, shift_families
from assignable.monitors.schemes.sources import SourceNamer, source_label
from assignable.monitors.schemes.two_stage import TRAINING_WINDOWS, TwoStage
from assignable.papers.base import PRODUCT, Cell, Measure, Outcome, Paper, Unit
from assignable.papers.masood2014 import published
from assignable.papers.masood2014.published import CASES, CORRELATIONS, SIZES, SOURCES
from assignable.papers.monitoring import TEST, VALIDATION, Alarms, Scheme, Verdicts, arl_measure
from assignable.papers.results import Results
from assignable.papers.trials import mean_measure
from assignable.process.model import Process
from assignable.report.diagrams.panels import Curves, Figure
from assignable.simulation.dataset import draw_dataset

TWO_STAGE = "2S-IMS"
LIMIT = 8.64
WANTED_ACCURACY = 0.97
_SHIFTED_ROWS, _LIKELIHOOD_ROWS = 120, 48


@dataclass(frozen=True)
class Effort:
    """Runs for each of the 36 shifts, and runs in control."""

    shifted: int
    in_control: int


# The product's limit and sureness keep margins of standard errors, which few runs would make wide.
FULL, QUICK, FOR_PRODUCT = Effort(500, 3000), Effort(150, 600), Effort(2000, 8000)


def process(correlation: float) -> Process:
    return Process.given([0, 0], [[1, correlation], [correlation, 1]])


def _setting(correlation: float, size: float | None = None) -> str:
    return f"rho {correlation}" + (f", shift {size:g}" if size else "")


def _cell(method: str, metric: str, correlation: float, size: float | None = None) -> Cell:
    return Cell("4 by shift" if size else "4", method, metric, _setting(correlation, size))


def _charts(of: Process) -> dict[str, Chart]:
    return {"Chi-square": Hotelling(of), "MCUSUM": Mcusum(of, 0.5, "mc1"), "MEWMA": Mewma(of, 0.1)}


@lru_cache(maxsize=4)
def _recogniser(repeat: int) -> ShiftRecogniser:
    """Table 1: one pair of networks for all correlations."""
    return ShiftRecogniser.train(
        [process(rho) for rho in (0.1, 0.3, 0.5, 0.7, 0.9)], TRAINING_WINDOWS, 1000 + repeat
    )


def _alarms(scheme: Scheme, effort: Effort, part: int = TEST) -> Alarms:
    shifts = (np.array(SIZES)[:, None, None] * SOURCES).reshape(-1, 2)
    return scheme.alarms(np.tile(shifts, (effort.shifted, 1)), _SHIFTED_ROWS, part)


def _averages(method: str, correlation: float, shifts: Array, values: dict[str, Array]) -> Iterator[Measure]:
    """Each metric over all shifts, and over those of each size."""
    sizes = np.abs(shifts).max(axis=1)
    for size in (None, *SIZES):
        for metric, each in values.items():
            chosen = each if size is None else each[sizes == size]
            yield mean_measure(_cell(method, metric, correlation, size), chosen)


def measure_two_stage(correlation: float, effort: Effort, repeat: int) -> Outcome:
    monitor = TwoStage(process(correlation), _recogniser(repeat))
    scheme = Scheme(monitor, LIMIT, process(correlation), repeat)
    alarms = _alarms(scheme, effort)
    right = monitor.recogniser.name(alarms.windows(WINDOW)) == alarms.sources
    values = {"arl1": alarms.delays, "accuracy": 100.0 * right}
    in_control = arl_measure(
        _cell(TWO_STAGE, "arl0", correlation), scheme.run_lengths(0.0, effort.in_control, 1000)
    )
    return Outcome([in_control, *_averages(TWO_STAGE, correlation, alarms.shifts, values)])


def measure_rival(method: str, correlation: float, effort: Effort, repeat: int) -> Outcome:
    """A classical chart or the product, at no less than the ARL0 that the paper gives for its own scheme."""
    of, arl0 = process(correlation), published.ARL0[CORRELATIONS.index(correlation)]
    monitor = Bank.build(of, ("shift",)) if method == PRODUCT else _charts(of)[method]
    scheme = Scheme.calibrated(monitor, of, arl0, effort.in_control, repeat)
    alarms, details = _alarms(scheme, effort), {}
    values = {"arl1": alarms.delays}
    if method == PRODUCT:
        name = SourceNamer.fit(of, draw_dataset(of, shift_families(of), 1000, WINDOW, 1000 + repeat))
        validation = Verdicts.after(_alarms(scheme, effort, VALIDATION), name, _LIKELIHOOD_ROWS)
        sureness = validation.sureness_for(WANTED_ACCURACY)
        verdicts = Verdicts.after(alarms, name, _LIKELIHOOD_ROWS, sureness)
        right, waits = verdicts.when(sureness)
        values |= {
            "accuracy at alarm": 100.0 * verdicts.when(0)[0],
            "delay": alarms.delays + waits,
            "accuracy": 100.0 * right,
        }
        details[f"sureness, {_setting(correlation)}"] = sureness
    in_control = arl_measure(
        _cell(method, "arl0", correlation), scheme.run_lengths(0.0, 2 * effort.in_control, round(2 * arl0))
    )
    return Outcome([in_control, *_averages(method, correlation, alarms.shifts, values)], details)


def measure_charts(effort: Effort, repeat: int) -> Outcome:
    measures = []
    for method, monitor in _charts(process(0)).items():
        limit, sizes = published.CHARTS[method]
        for size in sizes:
            lengths = Scheme(monitor, limit, process(0), repeat).run_lengths([size, 0], effort.in_control)
            measures.append(arl_measure(Cell("4 charts", method, "arl", f"shift {size:g}"), lengths))
    return Outcome(measures)


def measure_case(name: str, repeat: int) -> Outcome:
    case, rows = CASES[name], published.BASELINE_ROWS
    baseline = case.diameters[:rows]
    streams = ((case.diameters - baseline.mean(axis=0)) / baseline.std(axis=0, ddof=1))[None, :, None]
    monitor = TwoStage(process(np.corrcoef(baseline.T)[0, 1]), _recogniser(repeat))
    row = rows + int(first_alarms(monitor.score(streams)[0][:, rows:], LIMIT).lengths[0])
    found = {TWO_STAGE: (row, monitor.recogniser.name(streams[:, row - WINDOW : row])[0])}
    diagnoser = fit(baseline, seed=repeat)
    for incident in diagnoser.diagnose(case.diameters, baseline_rows=rows).incidents[:1]:
        signs = {finding.name: 1 if finding.direction == "up" else -1 for finding in incident.variables}
        found[PRODUCT] = (
            incident.alarm_row,
            source_label([signs.get(name, 0) for name in diagnoser.process.names]),
        )
    return Outcome(
        [
            Measure(Cell(case.table, method, metric), value)
            for method, (row, source) in found.items()
            for metric, value in (("first signal", row), ("source right", 100.0 * (source == case.source)))
        ]
    )


def _units(quick: bool) -> list[Unit]:
    effort, tables = QUICK if quick else FULL, ("4", "4 by shift")
    work = {TWO_STAGE: measure_two_stage} | {
        method: partial(measure_rival, method) for method in (*published.CHARTS, PRODUCT)
    }
    return [
        *(
            Unit(
                f"{method}, {_setting(rho)}",
                tables,
                partial(run, rho, FOR_PRODUCT if method == PRODUCT else effort),
            )
            for method, run in work.items()
            for rho in CORRELATIONS
        ),
        Unit("classical charts", ("4 charts",), partial(measure_charts, effort)),
        *(Unit(name, (case.table,), partial(measure_case, name)) for name, case in CASES.items()),
    ]


def _published() -> dict[Cell, float]:
    figures = {
        _cell(TWO_STAGE, "arl0", rho): arl0 for rho, arl0 in zip(CORRELATIONS, published.ARL0, strict=True)
    }
    for metric, table in (("arl1", published.ARL1), ("accuracy", published.ACCURACY)):
        for size, values in table.items():
            figures |= {
                _cell(TWO_STAGE, metric, rho, size): value
                for rho, value in zip(CORRELATIONS, values, strict=True)
            }
    for method, (_, arls) in published.CHARTS.items():
        figures |= {Cell("4 charts", method, "arl", f"shift {size:g}"): arl for size, arl in arls.items()}
    for case in CASES.values():
        figures |= {
            Cell(case.table, TWO_STAGE, "first signal"): case.signal,
            Cell(case.table, TWO_STAGE, "source right"): 100,
        }
    return figures


def _figures(results: Results) -> list[Figure]:
    panels = []
    for metric, label in (("arl1", "ARL"), ("accuracy", "Sources named right (%)")):
        for rho in CORRELATIONS:
            lines = {
                method: (
                    SIZES,
                    [
                        value
                        for setting, value in zip(*curve, strict=True)
                        if setting.startswith(_setting(rho))
                    ],
                )
                for method, curve in results.curves("4 by shift", metric).items()
            }
            lines = {method: line for method, line in lines.items() if line[1]}
            if lines:
                panels.append(
                    Curves(_setting(rho), lines, "Shift (standard deviations)", label, log_y=metric == "arl1")
                )
    return [
        Figure(
            "shifts", "Steady-state run lengths, and sources named at the alarm (2S-IMS) or once sure", panels
        )
    ]


PAPER = Paper(
    "masood2014",
    "Masood and Hassan (2014), Bivariate quality control using two-stage intelligent monitoring scheme. "
    "Expert Systems with Applications 41, 7579-7595.",
    {
        "4": "Steady-state averages over 36 shifts (`delay` includes the product's wait until it is sure)",
        "4 by shift": "The same, for each size of shift",
        "4 charts": "The classical charts at their published limits: no correlation, zero state",
        "6": "Roller heads, tool wear from row 41",
        "8": "Roller heads, a loading error from row 40",
    },
    _published(),
    _units,
    _figures,
)
