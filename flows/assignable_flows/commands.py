"""What a person does to a workspace between runs."""

import subprocess
import sys
from collections.abc import Callable

from assignable.errors import InputError
from assignable.pipeline.graph import open_graph
from assignable.pipeline.records import record, run_here
from assignable.workspace.folder import Workspace
from assignable.workspace.history import Event, History
from assignable_flows.recovery import in_charge, live_run


def change_champion(workspace: Workspace, change: Callable[[History], History]) -> Event:
    """`change` is `History.accept` or `History.roll_back`. DVC's record, the Bento and MLflow follow it."""
    with in_charge(workspace):
        history = change(History.load(workspace.models))
        try:
            with live_run(workspace), open_graph(workspace) as graph:
                record(graph)
                for stage in ("code", "bento", "mirror"):
                    run_here(graph, stage)
        except (InputError, OSError) as error:
            raise InputError(
                f"Version {history.champion} is the champion now, and servers take it up. "
                f"The Bento and MLflow will follow with the next run, since this failed: {error}"
            ) from error
    return history.events[-1]


def back_up(workspace: Workspace) -> None:
    """`dvc push`, with the files that were delivered since the last run."""
    with in_charge(workspace):
        with live_run(workspace), open_graph(workspace) as graph:
            record(graph)
        _run(workspace, "dvc", "push")


def containerize(workspace: Workspace, options: list[str]) -> None:
    """`bentoml containerize` on the champion's Bento, with the workspace's store and no telemetry."""
    if (tag := workspace.latest_bento) is None:
        raise InputError(f"{workspace.root} has no Bento yet. Make one with `assignable run`.")
    _run(workspace, "bentoml", "containerize", tag, *options)


def _run(workspace: Workspace, program: str, *arguments: str) -> None:
    if subprocess.run([sys.executable, "-P", "-m", program, *arguments], cwd=workspace.root).returncode:
        raise InputError(f"`{program} {arguments[0]}` failed, for the reason above.")
