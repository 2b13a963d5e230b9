"""Keeps MLflow's model registry in step with the workspace's history."""

import tempfile
from pathlib import Path
from typing import Any

from assignable.pipeline import pyfunc
from assignable.pipeline.first_page import overview, run_length_note, versions_view
from assignable.pipeline.lineage import lineage_tags
from assignable.pipeline.tracking import NOTE, Run, Tracker
from assignable.report.diagrams.drawing import draw_figure
from assignable.report.diagrams.panels import Curves, Figure
from assignable.workspace.folder import Workspace, run_tag, write_json
from assignable.workspace.history import History


def run(workspace: Workspace) -> None:
    """All versions are registered, in order, so that MLflow's numbers are ours."""
    history, tracker = History.load(workspace.models), Tracker(workspace.params.name)
    registered = tracker.versions()
    for number in range(1, history.latest + 1):
        facts, event = history.facts(number), history.last_event(number)
        standing, words = history.standing(number)
        identity = f"{number}-{facts['fingerprint']}"
        version = registered.get(identity) or _register(tracker, history, number, identity)
        if version.description != (description := words + run_length_note(facts)):
            decision = "rolled back" if standing == "rolled back" else event.action
            tags = {"standing": standing, "decision": decision, "reason": words}
            tracker.describe_version(version, f"version {number}: {decision}", description, tags)
        if number == history.champion:
            tracker.set_champion(version.version)
    tracker.describe({NOTE: overview(history)} | versions_view())
    write_json(workspace.build / "registered.json", {"store": workspace.store})


def _register(tracker: Tracker, history: History, number: int, identity: str) -> Any:
    facts = history.facts(number)
    lineage, tags = facts["lineage"], lineage_tags(facts["lineage"]) | {"identity": identity}
    with tracker.run(f"version {number}", tags=tags | run_tag()) as run:
        monitor = lineage["params"]["monitor"]
        settings = {"classifier": facts["classifier"], "monitor": monitor["name"], "arl0": monitor["arl0"]}
        run.log(lineage["params"], facts["evidence"])
        run.log(settings)
        run.log_dataset("data", lineage["data"], "baseline")
        run.log_file(history.model(number).with_suffix(".json"))
        if curve := facts.get("run_lengths"):
            _log_run_lengths(run, monitor, curve)
        uri = run.log_model("diagnoser", pyfunc.__name__, *pyfunc.packed_diagnoser(history.model(number)))
        return tracker.register(uri, run, tags | {"classifier": facts["classifier"]})


def _log_run_lengths(run: Run, monitor: dict[str, Any], curve: list[list[float]]) -> None:
    run.log(metrics={f"arl_at_{size:g}_sigma": arl for size, arl in curve})
    line = {monitor["name"]: ([size for size, _ in curve], [arl for _, arl in curve])}
    panel = Curves("Zero state, a shift in any one variable", line, "shift, in sigmas", "rows", log_y=True)
    with tempfile.TemporaryDirectory() as scratch:
        draw_figure(Figure("arl_curve", "Average run length", [panel]), Path(scratch, "arl_curve.png"))
        run.log_file(Path(scratch, "arl_curve.png"))
