"""What MLflow's page shows first."""

import json
import time
from typing import Any

from assignable.pipeline.tracking import find_experiment
from assignable.workspace.history import History

_VIEW = "mlflow.sharedViewState."
_GATE = ("false_alarms", "delay", "right_variable", "right_pattern")
_SCORES = ("validation_macro_f1", "test_macro_f1", "train_seconds", "latency_ms")


def first_page(name: str | None) -> str:
    """The address of the experiment of that name, within MLflow's site."""
    experiment = find_experiment(name)
    view = "&viewStateShareKey=classifiers" if f"{_VIEW}classifiers" in experiment.tags else ""
    # The page would otherwise open with its menus for language models.
    return f"/#/experiments/{experiment.experiment_id}/runs?workflowType=machine_learning{view}"


def classifiers_view(comparison: str) -> dict[str, str]:
    """An experiment's tag: the classifiers of one comparison, in their order."""
    columns = [f"metrics.`{name}`" for name in ("rank", *_SCORES)]
    return _view("classifiers", f"tags.mlflow.parentRunId = '{comparison}'", "metrics.`rank`", True, columns)


def versions_view() -> dict[str, str]:
    """An experiment's tag: the versions, with what the gate measured."""
    measures = (f"metrics.`{side}{name}`" for name in _GATE for side in ("", "champion_"))
    columns = ["tags.`standing`", *measures, "params.`classifier`"]
    return _view("versions", "tags.standing != ''", "attributes.start_time", False, columns)


def _view(name: str, search: str, order: str, rising: bool, columns: list[str]) -> dict[str, str]:
    state = {
        "searchFilter": search,
        "orderByKey": order,
        "orderByAsc": rising,
        "selectedColumns": [*columns, "attributes.`Dataset`"],
        "columnOrder": ["attributes.`Run Name`", *columns],
        "columnWidths": {column: 50 + 8 * len(column.split("`")[1]) for column in columns},
    }
    saved = {"name": name.title(), "createdAt": 1000 * time.time(), "state": json.dumps(state)}
    return {f"{_VIEW}{name}": json.dumps(saved)}


def overview(history: History) -> str:
    """The experiment's description, in Markdown. The page shows its first 90 characters unasked."""
    assert history.champion is not None
    facts = history.facts(history.champion)
    why = facts.get("why", f"Its classifier is {facts['classifier']}.")
    paragraphs = [f"Champion: version {history.champion}. {why}", history.last_event(history.champion).reason]
    if history.latest != history.champion:
        paragraphs.append(f"Version {history.latest}: {history.standing(history.latest)[1]}")
    paragraphs.append(
        "Under Views, *Classifiers* has the newest ranking and *Versions* what the gate measured."
    )
    return "\n\n".join(paragraphs).translate({ord(mark): f"\\{mark}" for mark in "<[_"})


def run_length_note(facts: dict[str, Any]) -> str:
    """Why the run length in control, which stands beside the asked one, is longer."""
    asked, curve = facts["lineage"]["params"]["monitor"]["arl0"], facts.get("run_lengths")
    if not curve or curve[0][1] < 1.1 * asked:
        return ""
    return (
        f" arl_at_0_sigma is {curve[0][1]:,.0f} where arl0 asks for at least {asked:g}: "
        f"the limit leaves room for what a baseline of {facts['baseline_rows']:,} rows cannot show."
    )
