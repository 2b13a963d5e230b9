"""The command, from start to exit."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.measure import run_command
from benchmarks.speed.tables import Sheet, duration, megabytes
from benchmarks.speed.workload import BASELINE_ROWS, Workload

ASSIGNABLE = Path(sys.executable).with_name("assignable")


def run(workload: Workload) -> Iterator[Sheet]:
    sheet = Sheet("The command", ("command", "rows", "variables", "time", "peak memory"))
    # The first run fills the caches of the disk and of the compiler.
    run_command(
        (ASSIGNABLE, "diagnose", workload.csv(100, 10, fault=True), "--model", workload.model_file(10))
    )
    for name, size, words in [("--help", ("", ""), ("--help",)), *_commands(workload)]:
        cost = run_command((ASSIGNABLE, *words))
        sheet.add(name, *size, duration(cost.seconds), megabytes(cost.peak_bytes))
    yield sheet


def _commands(workload: Workload) -> Iterator[tuple[str, tuple[int, int], tuple[object, ...]]]:
    report = ("--report", workload.folder / "report.html")
    for size in workload.sizes((100, 100_000, 1_000_000)):
        data = workload.csv(*size, fault=True)
        diagnose = ("diagnose", data, "--model", workload.model_file(size[1]))
        yield "diagnose --model --json", size, (*diagnose, "--json")
        if size[1] == 10:
            yield "diagnose --model --report", size, (*diagnose, *report)
        if size[0] > size[1]:
            kind = "t2" if size[1] > 1 else "individuals"
            yield f"chart {kind}", size, ("chart", kind, data)
    size, data = (BASELINE_ROWS, 10), workload.csv(BASELINE_ROWS, 10)
    yield "fit", size, ("fit", data, "--out", workload.folder / "fitted.assignable")
    yield "diagnose --baseline-rows --report", size, ("diagnose", data, "--baseline-rows", 100, *report)
