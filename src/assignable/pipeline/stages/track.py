"""The comparison in MLflow: one run for each classifier, under one parent."""

from __future__ import annotations

import tempfile
from pathlib import Path

from matplotlib import rc_context

from assignable.pipeline import pyfunc
from assignable.pipeline.lineage import lineage_tags
from assignable.pipeline.tracking import Run, Tracker
from assignable.report.diagrams.drawing import draw_figure
from assignable.report.diagrams.panels import Curves, Figure, Heatmap
from assignable.workspace.folder import Workspace, read_json, run_tag, write_json


def run(workspace: Workspace) -> None:
    board = read_json(workspace.reports / "leaderboard.json")
    tags = lineage_tags(read_json(workspace.build / "lineage.json")) | run_tag()
    with tempfile.TemporaryDirectory() as scratch:
        tracker = Tracker(workspace.params.name)
        with tracker.run(f"comparison on data {tags['dvc.datasets'][:7]}", tags=tags) as parent:
            parent.log({"classifier": board["best"]}, board["classifiers"][board["best"]])
            _log_monitor(parent, workspace, Path(scratch))
            for name, metrics in board["classifiers"].items():
                with tracker.run(
                    name, parent, tags | {"chosen": str(name == board["best"]).lower()}
                ) as child:
                    child.log({"classifier": name, "seed": workspace.params.seed}, metrics)
                    _log_classifier(child, workspace, name, Path(scratch) / name)
    write_json(workspace.build / "tracked.json", {"store": workspace.store, "mlflow_run": parent.id})


def _log_monitor(run: Run, workspace: Workspace, scratch: Path) -> None:
    params, curve = workspace.params, read_json(workspace.build / "detector" / "run_lengths.json")
    run.log(
        {"seed": params.seed, "monitor": params.monitor.name, "arl0": params.monitor.arl0},
        {f"arl_at_{size:g}_sigma": arl for size, arl in curve},
    )
    line = {params.monitor.name: ([size for size, _ in curve], [arl for _, arl in curve])}
    panel = Curves("Zero state, a shift in any one variable", line, "shift, in sigmas", "rows", log_y=True)
    draw_figure(Figure("arl_curve", "Average run length", [panel]), scratch / "arl_curve.png")
    run.log_file(scratch / "arl_curve.png")
    run.log_file(workspace.root / "params.yaml")


def _log_classifier(run: Run, workspace: Workspace, name: str, scratch: Path) -> None:
    scores = read_json(workspace.build / "classifiers" / name / "scores.json")
    run.log(scores["settings"])
    for curve, values in scores["history"].items():
        run.log_curve(f"epoch_{curve}", values)
    panel = Heatmap("Test windows", scores["test"]["confusion"], scores["test"]["classes"])
    # A $ in a user's class name is no formula.
    with rc_context({"text.parse_math": False}):
        draw_figure(Figure("confusion_matrix", name, [panel]), scratch / "confusion_matrix.png")
    run.log_file(scratch / "confusion_matrix.png")
    run.log_file(workspace.build / "classifiers" / name / "scores.json")
    run.log_model(name, pyfunc.__name__, *pyfunc.packed_classifier(workspace, name, scratch / "classifier"))
