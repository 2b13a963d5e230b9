"""Keeps MLflow's model registry in step with the workspace's history."""

from __future__ import annotations

from assignable.pipeline import pyfunc
from assignable.pipeline.lineage import lineage_tags
from assignable.pipeline.tracking import Tracker
from assignable.workspace.folder import Workspace, run_tag
from assignable.workspace.history import History


def mirror(workspace: Workspace, history: History) -> None:
    """Register the champion and the newest version if they are missing, and move the alias."""
    assert history.champion is not None
    tracker = Tracker(workspace.params.name)
    for version in sorted({history.champion, history.latest}):
        identity = f"{version}-{history.facts(version)['fingerprint']}"
        registered = tracker.find_version(identity) or _register(tracker, history, version, identity)
        event = history.last_event(version)
        tracker.tag_version(registered, {"decision": event.action, "reason": event.reason})
        if version == history.champion:
            tracker.set_champion(registered)


def _register(tracker: Tracker, history: History, version: int, identity: str) -> str:
    facts, event = history.facts(version), history.last_event(version)
    tags = lineage_tags(facts["lineage"]) | {"identity": identity}
    with tracker.run(f"version {version}: {event.action}", tags=tags | run_tag()) as run:
        run.log({"classifier": facts["classifier"]}, facts["evidence"], {"mlflow.note.content": event.reason})
        run.log_file(history.model(version).with_suffix(".json"))
        uri = run.log_model("diagnoser", pyfunc.__name__, *pyfunc.packed_diagnoser(history.model(version)))
        return tracker.register(uri, run, tags | {"classifier": facts["classifier"]}, event.reason)
