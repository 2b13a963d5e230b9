"""What a run leaves behind when it is killed, and how the next one clears it up."""

from __future__ import annotations

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from assignable.arrays import atomic_write
from assignable.pipeline.graph import is_readable
from assignable.workspace.folder import RUN, Workspace


@contextmanager
def live_run(workspace: Workspace) -> Iterator[Path]:
    """The file for this run's owner lock. Unless the block ends well, it stays and marks the run as dead."""
    if (record := workspace.root / "dvc.lock").exists():
        with atomic_write(workspace.state / "dvc.lock.before") as scratch:
            shutil.copyfile(record, scratch)
    lock = workspace.state / "runs" / f"run-{uuid.uuid4().hex[:12]}"
    lock.parent.mkdir(exist_ok=True)
    lock.touch()
    yield lock
    lock.unlink()


def dead_runs(workspace: Workspace) -> list[Path]:
    """Call with the workspace locked, so that none of them can be alive."""
    return sorted((workspace.state / "runs").glob("run-*"))


def repair_files(workspace: Workspace) -> None:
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


def close_records(workspace: Workspace, dead: list[Path]) -> None:
    """End the dead runs' MLflow runs as killed, and their Prefect runs as crashed."""
    from assignable.pipeline.tracking import Tracker

    for lock in dead:
        Tracker(workspace.params.name).close_runs(RUN, lock.name)
        _crash_prefect_runs(lock.name)
        lock.unlink()


def _crash_prefect_runs(tag: str) -> None:
    from prefect.client.orchestration import get_client
    from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterTags
    from prefect.states import Crashed, State

    def is_open(state: State | None) -> bool:
        return state is None or not state.is_final()

    tagged, message = FlowRunFilter(tags=FlowRunFilterTags(all_=[tag])), "Its process was killed."
    with get_client(sync_client=True) as client:
        for task_run in client.read_task_runs(flow_run_filter=tagged):
            if is_open(task_run.state):
                client.set_task_run_state(task_run.id, Crashed(message=message), force=True)
        for flow_run in client.read_flow_runs(flow_run_filter=tagged):
            if is_open(flow_run.state):
                client.set_flow_run_state(flow_run.id, Crashed(message=message), force=True)
