"""The command, from start to exit, beside `python -c "import pandas"`."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.measure import Cost, command_medians, run_command
from benchmarks.speed.tables import Sheet, duration, megabytes
from benchmarks.speed.workload import BASELINE_ROWS, Workload

ASSIGNABLE = Path(sys.executable).with_name("assignable")
PANDAS = (sys.executable, "-c", "import pandas")


def run(workload: Workload) -> Iterator[Sheet]:
    sheet = Sheet(
        "The command", ("command", "rows", "variables", "time", "times `import pandas`", "peak memory")
    )
    small = (ASSIGNABLE, "diagnose", workload.csv(100, 10, fault=True), "--model", workload.model_file(10))
    run_command(small)
    pandas, helping, diagnosing = command_medians(PANDAS, (ASSIGNABLE, "--help"), small, repeats=7)
    sheet.ratio("`--help` / `import pandas`", helping.seconds, pandas.seconds, "at most", 1)
    sheet.ratio(
        "`diagnose --model`, 100 x 10 / `import pandas`", diagnosing.seconds, pandas.seconds, "at most", 2
    )
    costs: list[tuple[str, str | int, str | int, Cost]] = [
        ("import pandas", "", "", pandas),
        ("--help", "", "", helping),
    ]
    costs += [(name, *size, run_command((ASSIGNABLE, *words))) for name, size, words in _commands(workload)]
    for *labels, cost in costs:
        sheet.add(
            *labels,
            duration(cost.seconds),
            f"{cost.seconds / pandas.seconds:.2f}",
            megabytes(cost.peak_bytes),
        )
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
