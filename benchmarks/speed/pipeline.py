"""A default run of the pipeline, and the nights after it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.speed.command import ASSIGNABLE
from benchmarks.speed.measure import run_command
from benchmarks.speed.tables import Sheet, duration, megabytes
from benchmarks.speed.workload import Workload

EXAMPLE = Path(__file__).parents[2] / "examples" / "tool_wear.csv"


def run(workload: Workload) -> Iterator[Sheet]:
    sheet, folder = (
        Sheet("The pipeline", ("run", "time", "CPU time", "largest process")),
        workload.folder / "workspace",
    )
    run_command((ASSIGNABLE, "init", folder, "--baseline", EXAMPLE, "--baseline-rows", 24))
    full = run_command((ASSIGNABLE, "run", folder))
    idle = run_command((ASSIGNABLE, "run", folder))
    costs, first = {"default": full, "nothing to do": idle}, pd.read_csv(EXAMPLE)[["ID1", "ID2"]][:24]
    for name, rows in (("a healthy delivery that renews the baseline", 100), ("one that is only watched", 5)):
        values = np.random.default_rng(rows).multivariate_normal(first.mean(), first.cov(), rows)
        pd.DataFrame(values, columns=first.columns).to_csv(folder / f"data/incoming/{rows}.csv", index=False)
        costs[name] = run_command((ASSIGNABLE, "run", folder))
    for name, cost in costs.items():
        sheet.add(name, duration(cost.seconds), duration(cost.cpu_seconds), megabytes(cost.peak_bytes))
    sheet.ratio("a run with nothing to do / a default run", idle.seconds, full.seconds, "at most", 0.1)
    yield sheet
