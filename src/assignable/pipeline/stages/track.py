"""The comparison in MLflow: one run for each classifier, under one parent."""

import filecmp
import tempfile
from pathlib import Path
from typing import Any

from matplotlib import rc_context

from assignable.pipeline import pyfunc
from assignable.pipeline.first_page import classifiers_view
from assignable.pipeline.lineage import lineage, lineage_tags
from assignable.pipeline.tracking import NOTE, Run, Tracker
from assignable.report.diagrams.drawing import draw_figure
from assignable.report.diagrams.panels import Figure, Heatmap
from assignable.workspace.folder import Workspace, read_json, run_tag, write_json
from assignable.workspace.history import History


def run(workspace: Workspace) -> None:
    board, made_from = read_json(workspace.reports / "leaderboard.json"), lineage(workspace)
    tracker, tags = Tracker(workspace.params.name), lineage_tags(made_from) | run_tag()
    scores = {
        name: read_json(workspace.build / "classifiers" / name / "scores.json")
        for name in board["classifiers"]
    }
    title = f"comparison for version {_version(workspace)}: {board['best']} won"
    with (
        tempfile.TemporaryDirectory() as scratch,
        tracker.run(title, tags=tags | {NOTE: board["why"]}) as parent,
    ):
        parent.log(made_from["params"] | {"classifier": board["best"]}, board["classifiers"][board["best"]])
        parent.log_dataset("windows", made_from["datasets"], "training")
        parent.log_file(workspace.root / "params.yaml")
        shared = {name: made_from["params"][name] for name in ("seed", "patterns", "generate", "labelled")}
        for rank, (name, metrics) in enumerate(board["classifiers"].items(), 1):
            span = scores[name]["began"], scores[name]["began"] + scores[name]["train_seconds"]
            with tracker.run(name, parent, tags | {"chosen": str(rank == 1).lower()}, span) as child:
                child.log(shared | scores[name]["settings"] | {"classifier": name}, metrics | {"rank": rank})
                child.log_dataset("windows", made_from["datasets"], "training")
                _log_classifier(child, name, scores[name], Path(scratch) / name)
                packed = pyfunc.packed_classifier(workspace, name, Path(scratch) / name / "classifier")
                child.log_model(
                    name, pyfunc.__name__, *packed, {"role": "classifier", "comparison": parent.id}
                )
                child.log_file(workspace.build / "classifiers" / name / "scores.json")
    tracker.describe(classifiers_view(parent.id))
    tracker.prune_models(workspace.params.retention.keep)
    write_json(workspace.build / "tracked.json", {"store": workspace.store, "mlflow_run": parent.id})


def _version(workspace: Workspace) -> int:
    """The one that the challenger became, or already was."""
    history, challenger = History.load(workspace.models), workspace.build / "challenger.assignable"
    same = history.champion and filecmp.cmp(challenger, history.model(history.champion), shallow=False)
    return history.champion if same and history.champion else history.latest


def _log_classifier(run: Run, name: str, scores: dict[str, Any], scratch: Path) -> None:
    for curve, values in scores["history"].items():
        run.log_curve(f"epoch_{curve}", values)
    panel = Heatmap("Test windows", scores["test"]["confusion"], scores["test"]["classes"])
    # A $ in a user's class name is no formula.
    with rc_context({"text.parse_math": False}):
        draw_figure(Figure("confusion_matrix", name, [panel]), scratch / "confusion_matrix.png")
    run.log_file(scratch / "confusion_matrix.png")
