"""The diagnoser before it has its classifier: the monitor, its limit, and how soon it finds a shift."""

import numpy as np

from assignable.diagnoser.fitting import calibrated
from assignable.faults.scenario import Disturbance
from assignable.incidents.causes import Cause
from assignable.monitors.run_length import first_alarms
from assignable.process.groups import Processes
from assignable.specifications.specs import Specs
from assignable.workspace.folder import Workspace, read_json, write_json
from assignable.workspace.stored_tables import load_table
from assignable.workspace.trial import Background

SHIFTS = (0.5, 1.0, 1.5, 2.0, 2.5, 3.0)
_RUNS, _HORIZON, _MOST_VALUES = 200, 400, 2_000_000


def run(workspace: Workspace) -> None:
    params, folder = workspace.params, workspace.build / "detector"
    processes, inputs = Processes.load(workspace.build / "process.npz"), workspace.build / "inputs"
    baseline, facts = load_table(inputs / "baseline.npz"), read_json(inputs / "facts.json")
    detector = calibrated(
        processes,
        baseline.layout,
        params.monitor.arl0,
        params.patterns,
        causes=tuple(Cause(**line) for line in facts["causes"]),
        monitor=params.monitor.name,
        seed=params.seed,
    ).specified(Specs.from_list(facts["specs"]))
    detector.save(folder / "detector.assignable")
    background, rng = Background.of(detector, baseline, params.seed), np.random.default_rng(params.seed)
    p = len((process := detector.process).names)
    runs = int(np.clip(_MOST_VALUES // (_HORIZON * p * process.subgroup), 20, _RUNS))
    curve = [[0.0, detector.calibration.measured]]
    for size in SHIFTS:
        # The runs take turns at the variables, so that the curve stands for a shift in any one of them.
        shift = Disturbance("shift", size * np.eye(p)[np.arange(runs) % p])
        scores = detector.monitor.score(background.disturbed(shift, runs, int(_HORIZON / (2 * size)), rng))[0]
        curve.append([size, first_alarms(scores, detector.limit).mean])
    write_json(folder / "run_lengths.json", curve)
