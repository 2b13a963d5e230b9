"""The pipeline as a Prefect flow: one task for each stage of dvc.yaml that is out of date."""

import os
import time
from collections.abc import Callable
from contextvars import ContextVar
from graphlib import TopologicalSorter
from logging import ERROR
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from prefect import flow, tags, task
from prefect.cache_policies import NO_CACHE
from prefect.context import TagsContext

from assignable.pipeline.graph import Graph, check_space
from assignable.pipeline.timing import StageTime
from assignable.workspace.news import News
from assignable_flows.processes import owner_lock
from assignable_flows.server import task_runner, usable_cores
from assignable_flows.stage import Job, dismiss_workers, run_stage

_FOR_WORKERS = ("ASSIGNABLE_DEFAULTS", "MLFLOW_", "BENTOML_")
_PROGRESS_SECONDS, _SILENT_SECONDS = 5, 30
# A flow travels to Dask's workers with its closure and arguments, and an open DVC repository cannot.
_work: ContextVar[Callable[[], list[StageTime]]] = ContextVar("work")


@task(task_run_name="{name}", cache_policy=NO_CACHE, persist_result=False)
def stage(name: str, job: Job) -> StageTime:
    return run_stage(job)


def run_stages(graph: Graph, done: set[str], lock: Path, say: Callable[[News], None]) -> list[StageTime]:
    """Run the flow, tagged with its lock's name, on all stages but `done`. Returns the stages that ran."""
    workspace, execution = graph.workspace, graph.workspace.params.execution
    # A cluster of the user's has a size of its own.
    workers = execution.workers or (usable_cores() if execution.dask in (None, "local") else len(graph.needs))
    settings = {name: value for name, value in os.environ.items() if name.startswith(_FOR_WORKERS)}

    walk = _Walk(graph, lambda name: Job(name, *graph.command(name), workspace.root, lock, settings), say)
    token = _work.set(lambda: walk.run(done, workers))
    as_flow = flow(name=f"{workspace.params.name}-pipeline", task_runner=task_runner(execution.dask, workers))
    try:
        with tags(lock.name):
            return as_flow(_pipeline)(lock)
    finally:
        _work.reset(token)


def _pipeline(lock: Path) -> list[StageTime]:
    # Held inside the flow: after Ctrl+C, Prefect would otherwise wait for the running stages to finish.
    # Tasks go untagged: a tagged one asks the server for a slot, which often stalls for two seconds.
    with owner_lock(lock), TagsContext(current_tags=set()):
        try:
            return _work.get()()
        finally:
            dismiss_workers(lock)


class _Walk:
    """Submits a stage only if it has work, and only once it can start: a waiting task holds a worker."""

    def __init__(self, graph: Graph, job: Callable[[str], Job], say: Callable[[News], None]) -> None:
        self.graph, self.job, self.say = graph, job, say
        self.futures: dict[str, Any] = {}
        self.finished: SimpleQueue[str] = SimpleQueue()
        # For each running stage: when it started, and what was last said of it and when.
        self.running: dict[str, tuple[float, str | None, float]] = {}

    def run(self, done: set[str], workers: int) -> list[StageTime]:
        order, ready, times = TopologicalSorter(self.graph.needs), set[str](), []
        failure: Exception | None = None
        order.prepare()
        # After a failure the running stages finish, so that their work is kept for the next run.
        while self.running or (order.is_active() and not failure):
            ready.update(order.get_ready())
            if ready and len(self.running) < workers and not failure:
                ready.remove(name := next(name for name in self.graph.needs if name in ready))
                if name in done or not self.graph.is_stale(name):
                    order.done(name)
                else:
                    self._start(name)
                continue
            name = self._next_finished()
            try:
                times.append(self.futures[name].result())
                self.graph.finish(name)
            except Exception as error:
                self.say(News(name, "failed", ERROR))
                failure = failure or error
            else:
                self.say(News(name, f"{times[-1].end - times[-1].start:.1f} s"))
                order.done(name)
        if failure:
            raise failure
        return times

    def _start(self, name: str) -> None:
        self.say(News(name, "started"))
        self.graph.begin(name)
        after = [self.futures[need] for need in self.graph.needs[name] if need in self.futures]
        self.futures[name] = stage.submit(name, self.job(name), wait_for=after)  # type: ignore[call-overload]
        self.futures[name].add_done_callback(lambda _: self.finished.put(name))
        self.running[name] = time.time(), None, time.time()

    def _next_finished(self) -> str:
        while True:
            try:
                self.running.pop(name := self.finished.get(timeout=0.5))
                return name
            except Empty:
                check_space(self.graph.workspace.root)
                self._show_progress()

    def _show_progress(self) -> None:
        for name, (start, said, when) in self.running.items():
            quiet, progress = time.time() - when, self.job(name).progress()
            if quiet > (_SILENT_SECONDS if progress == said else _PROGRESS_SECONDS):
                self.say(News(name, progress or f"running for {time.time() - start:.0f} s"))
                self.running[name] = start, progress, time.time()
