"""One run of a workspace. It finds out whether there is anything to do before it starts Prefect or MLflow."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import asdict

from assignable.pipeline import graph
from assignable.pipeline.timing import StageTime, overhead_share
from assignable.workspace.choices import check_choices
from assignable.workspace.folder import Workspace, write_json
from assignable.workspace.intake import take_in
from assignable_flows.recovery import close_records, dead_runs, live_run, repair_files
from assignable_flows.server import prefect_server


def run_workspace(
    workspace: Workspace, progress: Callable[[str, str], None], started: float | None = None
) -> list[StageTime]:
    """Take in new measurements and bring every stage up to date. Returns the stages that ran.

    `started` is when the command began, for the run's record of its own time.
    """
    started = started or time.time()
    check_choices(workspace.params)
    graph.check_space(workspace.root)
    with workspace.exclusive():
        if dead := dead_runs(workspace):
            repair_files(workspace)
        for batch in take_in(workspace):
            progress(batch.file, batch.note)
        with live_run(workspace) as lock:
            plan = graph.plan(workspace)
            if not plan.stale and not dead:
                return []
            with prefect_server(meanwhile=lambda: _get_ready(workspace, plan)):
                from assignable_flows.pipeline import run_stages

                close_records(workspace, dead)
                stages = run_stages(workspace, plan, lock, progress)
        if stages:
            wall = time.time() - started
            record = {"wall_seconds": wall, "overhead_share": overhead_share(stages, wall)}
            write_json(workspace.reports / "timing.json", record | {"stages": [*map(asdict, stages)]})
        return stages


def _get_ready(workspace: Workspace, plan: graph.Plan) -> None:
    """While Prefect starts: find a bad file or an absent MLflow server before DVC has removed anything."""
    if "baseline" in plan.stale or "calibrate" in plan.stale:
        from assignable.workspace.inputs import check_inputs

        check_inputs(workspace)
    if workspace.store != "workspace":
        from assignable.pipeline.tracking import Tracker

        Tracker(workspace.params.name)
    import assignable_flows.pipeline  # noqa: F401
