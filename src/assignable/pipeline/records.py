"""Keeps DVC's record true of what changes outside the stages, so that `dvc push` backs up the present."""

from assignable.pipeline import retention
from assignable.pipeline.execution import load_stage
from assignable.pipeline.graph import Graph
from assignable.workspace.deliveries import findings
from assignable.workspace.history import History


def record(graph: Graph) -> None:
    """The data folder, the versions and the reports of incidents."""
    workspace = graph.workspace
    history, (before, after) = History.load(workspace.models), graph.record_data()
    if before not in (None, after):
        retention.drop_superseded_data(graph, history, str(before), after)
    if history.champion is not None:
        history.install_champion()
        graph.record_outputs("register")
        findings.make_folders(workspace)
        graph.record_outputs("diagnose")


def run_here(graph: Graph, stage: str) -> None:
    """Bring a brief stage up to date, in this process."""
    if graph.is_stale(stage):
        graph.begin(stage)
        load_stage(*stage.split("@"))()
        graph.finish(stage)
