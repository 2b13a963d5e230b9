"""What a run leaves behind when it is killed, and how the next one clears it up."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from assignable.arrays import atomic_write
from assignable.pipeline.graph import is_readable
from assignable.workspace.folder import RUN, Workspace
from assignable.workspace.params import FORMAT


@contextmanager
def in_charge(workspace: Workspace) -> Iterator[None]:
    """Lock the workspace, with its files whole and in today's format."""
    with workspace.exclusive():
        if dead_runs(workspace):
            _repair_files(workspace)
        if workspace.params.format != FORMAT:
            from assignable.workspace.migration import migrate

            migrate(workspace)
        yield


@contextmanager
def live_run(workspace: Workspace) -> Iterator[Path]:
    """The file for this run's owner lock. Unless the block ends well, it stays and marks the run as dead."""
    if (record := workspace.root / "dvc.lock").exists():
        with atomic_write(workspace.state / "dvc.lock.before") as scratch:
            shutil.copyfile(record, scratch)
    lock = workspace.state / "runs" / f"run-{uuid.uuid4().hex[:12]}"
    lock.parent.mkdir(exist_ok=True)
    # Prefect names the scheduled run that this is a part of.
    lock.write_text(os.environ.get("PREFECT__FLOW_RUN_ID", ""))
    yield lock
    lock.unlink()


def dead_runs(workspace: Workspace) -> list[Path]:
    """Call with the workspace locked, so that none of them can be alive."""
    return sorted((workspace.state / "runs").glob("run-*"))


def _repair_files(workspace: Workspace) -> None:
    root, before = workspace.root, workspace.state / "dvc.lock.before"
    (root / ".dvc" / "tmp" / "rwlock").unlink(missing_ok=True)
    for folder in (workspace.models, workspace.reports, workspace.build, workspace.data):
        for scratch in folder.rglob(".*.partial*"):
            scratch.unlink()
    for path in (root / "dvc.lock", root / f"{Path(workspace.params.data.folder)}.dvc"):
        if path.exists() and not is_readable(path):
            path.unlink()
    if before.exists() and not (root / "dvc.lock").exists():
        with atomic_write(root / "dvc.lock") as scratch:
            shutil.copyfile(before, scratch)


def close_records(workspace: Workspace, dead: list[Path], stopped: bool = False) -> None:
    """End the runs' records: killed in MLflow; crashed in Prefect or, if `stopped`, cancelled."""
    from prefect.client.schemas.filters import FlowRunFilter

    for lock in dead:
        close_flow_runs(
            FlowRunFilter.model_validate({"tags": {"all_": [lock.name]}}), stopped, ended_too=stopped
        )
        if not stopped and (scheduled := lock.read_text()):
            close_flow_runs(FlowRunFilter.model_validate({"id": {"any_": [scheduled]}}), stopped)
        if workspace.store != "none":
            from assignable.pipeline.tracking import Tracker

            Tracker(workspace.params.name).close_runs(RUN, lock.name)
        lock.unlink()


def close_flow_runs(which: Any, stopped: bool, ended_too: bool = False) -> None:
    """With their tasks. `ended_too` also takes those that have just failed because they were stopped."""
    from prefect.client.orchestration import get_client
    from prefect.events.worker import EventsWorker
    from prefect.states import Cancelled, Crashed, State

    def is_open(state: State | None) -> bool:
        return state is None or not (state.is_completed() if ended_too else state.is_final())

    def end() -> State:
        return Cancelled(message="It was stopped.") if stopped else Crashed(message="Its process was killed.")

    EventsWorker.drain_all(timeout=10)
    with get_client(sync_client=True) as client:
        for task_run in client.read_task_runs(flow_run_filter=which):
            if is_open(task_run.state):
                client.set_task_run_state(task_run.id, end(), force=True)
        for flow_run in client.read_flow_runs(flow_run_filter=which):
            if is_open(flow_run.state):
                client.set_flow_run_state(flow_run.id, end(), force=True)
