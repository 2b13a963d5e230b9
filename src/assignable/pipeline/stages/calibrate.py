"""The diagnoser before it has its classifier: the monitor, its limit, and how soon it finds a shift."""

from __future__ import annotations

import numpy as np

from assignable.diagnoser.model import Diagnoser
from assignable.faults.scenario import Disturbance, Scenario
from assignable.monitors.run_length import run_lengths
from assignable.process.model import Process
from assignable.tables.table import Layout
from assignable.workspace.folder import Workspace, read_json, write_json
from assignable.workspace.inputs import named_file

SHIFTS = (0.5, 1.0, 1.5, 2.0, 2.5, 3.0)
_RUNS, _HORIZON = 200, 400


def run(workspace: Workspace) -> None:
    params, folder = workspace.params, workspace.build / "detector"
    process = Process.load(workspace.build / "process.npz")
    detector = Diagnoser.for_process(
        process,
        params.monitor.arl0,
        params.patterns,
        layout=Layout.from_dict(read_json(workspace.build / "layout.json")),
        causes=named_file(workspace, "monitor.causes", params.monitor.causes),
        monitor=params.monitor.name,
        seed=params.seed,
    )
    detector.save(folder / "detector.assignable")
    # The runs take turns at the variables, so that the curve stands for a shift in any one of them.
    struck = np.eye(len(process.names))[np.arange(_RUNS) % len(process.names)]
    curve = [[0.0, detector.calibration.measured]]
    for size in SHIFTS:
        scenario = Scenario(process, (Disturbance("shift", size * struck),))
        curve.append(
            [size, run_lengths(detector.monitor, detector.limit, scenario, _RUNS, _HORIZON, params.seed).mean]
        )
    write_json(folder / "run_lengths.json", curve)
