"""`fit`, with the calibration of its limit."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import assignable
from assignable.compiled import compile_from_now_on
from benchmarks.speed.measure import Work, timed
from benchmarks.speed.tables import Sheet, Target, duration
from benchmarks.speed.workload import BASELINE_ROWS, VARIABLES, Workload


def run(workload: Workload) -> Iterator[Sheet]:
    sheet = Sheet("Fitting", ("baseline", "time"))
    compile_from_now_on()
    workload.fit(1)  # Loads the libraries and the compiled kernels.
    for variables in VARIABLES:
        if BASELINE_ROWS * variables <= workload.most_values:
            _add(
                sheet,
                f"{BASELINE_ROWS} x {variables}",
                partial(workload.fit, variables),
                {10: 2}.get(variables),
            )
    if workload.shared_data:
        _add(
            sheet,
            "Tennessee Eastman",
            partial(assignable.fit, workload.shared_data / "tennessee_eastman" / "d00.csv"),
            15,
        )
    if workload.most_values >= 4000 * 300:
        _add_blanks(sheet)
    yield sheet


def _add_blanks(sheet: Sheet) -> None:
    rng = np.random.default_rng(0)
    values = rng.standard_normal((4000, 300)) + rng.standard_normal((4000, 1))
    times = []
    for share in (0, 0.05):
        holed = np.where(rng.random(values.shape) < share, np.nan, values)
        times.append(timed(lambda holed=holed: assignable.fit(holed[:2000]).diagnose(holed[2000:]))[0])
        sheet.add(f"2000 x 300 with {share:.0%} blanks, and a diagnosis of as much", duration(times[-1]))
    sheet.targets.append(
        Target("time with scattered blanks over that without", times[1] / times[0], "at most", 3)
    )


def _add(sheet: Sheet, baseline: str, fit: Work, target: float | None) -> None:
    seconds, _ = timed(fit)
    sheet.add(baseline, duration(seconds))
    if target:
        sheet.targets.append(Target(f"fit, {baseline}: seconds", seconds, "at most", target))
