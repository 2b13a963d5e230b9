"""The comparison: choose on validation data, report on test data, and log it all to MLflow."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

from matplotlib import rc_context

import assignable
from assignable.classifiers.registry import load_classifier
from assignable.errors import InputError
from assignable.papers.figures import Curves, Figure, Heatmap
from assignable.pipeline import pyfunc
from assignable.pipeline.lineage import lineage, lineage_tags
from assignable.pipeline.timing import overhead
from assignable.pipeline.tracking import Run, Tracker
from assignable.pipeline.workspace import Workspace, read_json, run_tag, write_json
from assignable.report.paper_figures import draw_figure

_SCORES = ("accuracy", "macro_f1", "brier")


def run(workspace: Workspace) -> None:
    folder = workspace.build / "classifiers"
    found = {name: read_json(folder / name / "scores.json") for name in workspace.params.classifiers}
    left_out = {name: scores["left_out"] for name, scores in found.items() if "left_out" in scores}
    ranked = rank({name: scores for name, scores in found.items() if name not in left_out})
    if not ranked:
        reasons = " ".join(f"{name}: {reason}" for name, reason in left_out.items())
        raise InputError(f"No classifier could learn the labelled windows. {reasons}")
    best = next(iter(ranked))
    detector = assignable.load(workspace.build / "detector" / "detector.assignable")
    challenger = detector.with_classifier(load_classifier(folder / best / "model", detector.process))
    challenger.save(workspace.build / "challenger.assignable")
    with overhead:
        run_id = _log(workspace, ranked, detector.limit)
    board = {name: metrics(scores) for name, scores in ranked.items()}
    summary = {"best": best, "classifiers": board, "left_out": left_out, "mlflow_run": run_id}
    write_json(workspace.reports / "leaderboard.json", summary)


def rank(scores: dict[str, Any]) -> dict[str, Any]:
    """Best first, by validation data alone. Few windows often give ties, which the Brier score settles."""

    def place(name: str) -> tuple[float, float]:
        return -scores[name]["validation"]["macro_f1"], scores[name]["validation"]["brier"]

    return {name: scores[name] for name in sorted(scores, key=place)}


def metrics(scores: dict[str, Any]) -> dict[str, float]:
    """The same names for every classifier."""
    return {
        **{f"{split}_{name}": scores[split][name] for split in ("validation", "test") for name in _SCORES},
        **{f"test_recall_{label}": recall for label, recall in scores["test"]["recall"].items()},
        **{name: scores[name] for name in ("train_seconds", "latency_ms", "windows")},
    }


def _log(workspace: Workspace, ranked: dict[str, Any], limit: float) -> str:
    params, facts = workspace.params, lineage(workspace)
    tracker, tags, best = Tracker(params.name), lineage_tags(facts) | run_tag(), next(iter(ranked))
    curve = read_json(workspace.build / "detector" / "run_lengths.json")
    with (
        tempfile.TemporaryDirectory() as scratch,
        tracker.run(f"comparison on data {facts['datasets'][:7]}", tags=tags) as parent,
    ):
        parent.log(
            {
                "classifier": best,
                "seed": params.seed,
                "monitor": params.monitor.name,
                "arl0": params.monitor.arl0,
            },
            metrics(ranked[best]) | {"limit": limit} | {f"arl_at_{size:g}_sigma": arl for size, arl in curve},
        )
        line = {params.monitor.name: ([size for size, _ in curve], [arl for _, arl in curve])}
        panel = Curves(
            "Zero state, a shift in any one variable", line, "shift, in sigmas", "rows", log_y=True
        )
        _log_figure(parent, Figure("arl_curve", "Average run length", [panel]), Path(scratch))
        parent.log_file(workspace.root / "params.yaml")
        for name, scores in ranked.items():
            with tracker.run(name, parent, tags | {"chosen": str(name == best).lower()}) as child:
                _log_classifier(child, workspace, name, scores, Path(scratch) / name)
    return parent.id


def _log_classifier(run: Run, workspace: Workspace, name: str, scores: dict[str, Any], scratch: Path) -> None:
    run.log({"classifier": name, "seed": workspace.params.seed, **scores["settings"]}, metrics(scores))
    for curve, values in scores["history"].items():
        run.log_curve(f"epoch_{curve}", values)
    test = scores["test"]
    panel = Heatmap("Test windows", test["confusion"], test["classes"])
    _log_figure(run, Figure("confusion_matrix", name, [panel]), scratch)
    run.log_file(workspace.build / "classifiers" / name / "scores.json")
    run.log_model(name, pyfunc.__name__, *pyfunc.packed_classifier(workspace, name, scratch / "classifier"))


def _log_figure(run: Run, figure: Figure, scratch: Path) -> None:
    # A $ in a user's class name is no formula.
    with rc_context({"text.parse_math": isinstance(figure.panels[0], Curves)}):
        draw_figure(figure, scratch / f"{figure.name}.png")
    run.log_file(scratch / f"{figure.name}.png")
