"""A default run of the pipeline, and a second one with nothing to do."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.command import ASSIGNABLE
from benchmarks.speed.measure import run_command
from benchmarks.speed.tables import Sheet, duration, megabytes
from benchmarks.speed.workload import Workload

EXAMPLE = Path(__file__).parents[2] / "examples" / "tool_wear.csv"


def run(workload: Workload) -> Iterator[Sheet]:
    sheet, folder = Sheet("The pipeline", ("run", "time", "largest process")), workload.folder / "workspace"
    run_command((ASSIGNABLE, "init", folder, "--baseline", EXAMPLE, "--baseline-rows", 24))
    full = run_command((ASSIGNABLE, "run", folder))
    idle = run_command((ASSIGNABLE, "run", folder))
    for name, cost in (("default", full), ("nothing to do", idle)):
        sheet.add(name, duration(cost.seconds), megabytes(cost.peak_bytes))
    sheet.ratio("a run with nothing to do / a default run", idle.seconds, full.seconds, "at most", 0.1)
    yield sheet
