"""The pipeline as a Prefect flow: one task for each stage of dvc.yaml that may be out of date."""

from __future__ import annotations

import os
from collections.abc import Callable
from graphlib import TopologicalSorter
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from prefect import flow, tags, task
from prefect.cache_policies import NO_CACHE
from prefect.context import TagsContext

from assignable.pipeline.graph import Plan
from assignable.pipeline.timing import StageTime
from assignable.workspace.folder import Workspace
from assignable_flows.processes import owner_lock
from assignable_flows.server import task_runner, usable_cores
from assignable_flows.stage import run_stage

Progress = Callable[[str, str], None]
"""Hears a stage's name and what has become of it."""

_FOR_WORKERS = ("ASSIGNABLE_DEFAULTS", "MLFLOW_", "BENTOML_")


@task(task_run_name="{name}", cache_policy=NO_CACHE, persist_result=False)
def stage(name: str, root: Path, lock: Path, settings: dict[str, str]) -> StageTime | None:
    return run_stage(root, name, lock, settings)


def run_stages(workspace: Workspace, plan: Plan, lock: Path, progress: Progress) -> list[StageTime]:
    """Run the flow, tagged with its lock's name. Returns the times of the stages that had work."""
    execution = workspace.params.execution
    # A cluster of the user's has a size of its own.
    workers = execution.workers or (usable_cores() if execution.dask in (None, "local") else len(plan.needs))
    settings = {name: value for name, value in os.environ.items() if name.startswith(_FOR_WORKERS)}

    @flow(name=f"{workspace.params.name}-pipeline", task_runner=task_runner(execution.dask, workers))
    def pipeline() -> list[StageTime]:
        def submit(name: str, after: list[Any]) -> Any:
            return stage.submit(name, workspace.root, lock, settings, wait_for=after, return_state=False)

        # Held inside the flow: after Ctrl+C, Prefect would otherwise wait for the running stages to finish.
        # Tasks go untagged: a tagged one asks the server for a slot, which often stalls for two seconds.
        with owner_lock(lock), TagsContext(current_tags=set()):
            return _walk(plan, workers, submit, progress)

    with tags(lock.name):
        return pipeline()


def _walk(
    plan: Plan, workers: int, submit: Callable[[str, list[Any]], Any], progress: Progress
) -> list[StageTime]:
    """Submit a stage only if it may have work, and only once it can start: a waiting task holds a worker."""
    graph = TopologicalSorter(plan.needs)
    graph.prepare()
    futures: dict[str, Any] = {}
    times: dict[str, StageTime] = {}
    ready: set[str] = set()
    finished: SimpleQueue[str] = SimpleQueue()
    running = 0
    while graph.is_active():
        ready.update(graph.get_ready())
        if ready and running < workers:
            name = next(name for name in plan.needs if name in ready)
            ready.remove(name)
            if name not in plan.stale and not times.keys() & plan.needs[name]:
                graph.done(name)
                continue
            progress(name, "started")
            futures[name] = submit(name, [futures[need] for need in plan.needs[name] if need in futures])
            futures[name].add_done_callback(lambda _, name=name: finished.put(name))
            running += 1
            continue
        name = finished.get()
        running -= 1
        graph.done(name)
        try:
            time = futures[name].result()
        except Exception:
            for _ in range(running):
                finished.get()  # The other stages' work is kept for the next run.
            raise
        if time is not None:
            times[name] = time
        progress(name, "unchanged" if time is None else f"{time.end - time.start:.1f} s")
    return list(times.values())
