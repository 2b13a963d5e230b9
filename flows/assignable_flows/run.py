"""One run of a workspace: watch first, then train. Prefect and MLflow start only if a stage has work."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from assignable.pipeline import retention
from assignable.pipeline.graph import Graph, check_space, open_graph
from assignable.pipeline.records import record, run_here
from assignable.pipeline.timing import StageTime, overhead_share
from assignable.workspace.choices import check_choices
from assignable.workspace.folder import Workspace, write_json
from assignable.workspace.history import History
from assignable.workspace.news import News
from assignable.workspace.watching import watch
from assignable_flows.recovery import close_records, dead_runs, in_charge, live_run
from assignable_flows.server import prefect_server

_WITHOUT_PREFECT = {"code", "read"}


def run_workspace(
    workspace: Workspace, say: Callable[[News], None], started: float | None = None
) -> list[StageTime]:
    """Diagnose and take in new measurements, and bring every stage up to date. Returns the flow's stages.

    `started` is when the command began, for the run's record of its own time.
    """
    started, said = started or time.time(), set[News]()

    def say_once(news: News) -> None:
        if news not in said:
            said.add(news)
            say(news)

    check_space(workspace.root)
    with in_charge(workspace):
        dead = dead_runs(workspace)
        with live_run(workspace) as lock, _telling_decisions(workspace, say):
            watch(workspace, say_once)
            with open_graph(workspace) as graph:
                _record_watching(graph)
                check_choices(workspace.params)
                champion = History.load(workspace.models).champion
                try:
                    stages = _train(graph, dead, lock, say)
                finally:
                    # A first champion has seen nothing yet, and a new one may read a file anew.
                    if History.load(workspace.models).champion != champion:
                        watch(workspace, say_once)
                    _record_watching(graph)
                retention.prune_outputs(graph)
        if stages:
            wall = time.time() - started
            times = {"wall_seconds": wall, "overhead_share": overhead_share(stages, wall)}
            write_json(workspace.reports / "timing.json", times | {"stages": [*map(asdict, stages)]})
        return stages


@contextmanager
def _telling_decisions(workspace: Workspace, say: Callable[[News], None]) -> Iterator[None]:
    known = len(History.load(workspace.models).events)
    try:
        yield
    finally:
        for event in History.load(workspace.models).events[known:]:
            say(News(f"version {event.version}", f"{event.action}. {event.reason}"))


def _record_watching(graph: Graph) -> None:
    """Watching has done the work of the stage `diagnose`."""
    record(graph)
    if History.load(graph.workspace.models).champion is not None and graph.is_stale("diagnose"):
        graph.begin("diagnose")
        graph.finish("diagnose")


def _train(graph: Graph, dead: list[Path], lock: Path, say: Callable[[News], None]) -> list[StageTime]:
    run_here(graph, "code")
    run_here(graph, "read")
    if not dead and not any(graph.is_stale(name) for name in graph.needs if name not in _WITHOUT_PREFECT):
        return []
    with prefect_server(meanwhile=lambda: _get_ready(graph.workspace)):
        from prefect.exceptions import TerminationSignal

        from assignable_flows.pipeline import run_stages

        close_records(graph.workspace, dead)
        try:
            return run_stages(graph, _WITHOUT_PREFECT, lock, say)
        except KeyboardInterrupt, TerminationSignal:
            close_records(graph.workspace, [lock], stopped=True)
            raise


def _get_ready(workspace: Workspace) -> None:
    """While Prefect starts: find an absent MLflow server before any time is spent on training."""
    if workspace.store not in ("workspace", "none"):
        from assignable.pipeline.tracking import Tracker

        Tracker(workspace.params.name)
    import assignable_flows.pipeline  # noqa: F401
