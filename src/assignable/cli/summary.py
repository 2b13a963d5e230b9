"""What `assignable run` ends with. It reads the stages' reports, so it costs no import of a model."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from assignable.cli.output import print_notes, print_paragraph, print_table, printable
from assignable.workspace.folder import Workspace, read_json
from assignable.workspace.history import History

_MOST_INCIDENTS = 10
_COLUMNS = {
    "validation F1": ("validation_macro_f1", ".4f"),
    "test F1": ("test_macro_f1", ".4f"),
    "test accuracy": ("test_accuracy", ".2%"),
    "windows": ("windows", ","),
    "training s": ("train_seconds", ".1f"),
    "ms a window": ("latency_ms", ".2f"),
}


def print_summary(workspace: Workspace, folder: str) -> None:
    """`folder` is the workspace as the user named it."""
    board = read_json(workspace.reports / "leaderboard.json")
    print("\nClassifiers, ranked on validation data; a lead within chance does not count against the safest")
    rows = board["classifiers"].items()
    print_table(
        ["classifier", *_COLUMNS],
        ([name, *(format(row[key], form) for key, form in _COLUMNS.values())] for name, row in rows),
    )
    for name, reason in board["left_out"].items():
        print_paragraph(f"{name} was left out. {reason}", "  ")

    history = History.load(workspace.models)
    assert history.champion is not None
    newest = history.events[-1]
    print()
    print_paragraph(f"Version {newest.version} was {newest.action}. {newest.reason}")
    print_paragraph(
        f"The champion is version {history.champion} ({history.facts(history.champion)['classifier']})."
    )

    words = read_json(workspace.reports / "diagnosis" / "words.json")
    print()
    print_paragraph(words["verdict"])
    for incident in words["incidents"][:_MOST_INCIDENTS]:
        print_paragraph(incident, "  - ")
    if (more := len(words["incidents"]) - _MOST_INCIDENTS) > 0:
        print(f"  The report has {more:,} more.")
    print_notes(words["notes"])
    _print_next_steps(workspace, folder, waiting=newest.action in ("held", "rejected"))


def _print_next_steps(workspace: Workspace, folder: str, waiting: bool) -> None:
    where = "" if folder == "." else f" {shlex.quote(folder)}"
    if (report := Path(folder, "reports", "diagnosis", "report.html")).exists():
        print(printable(f"\nReport: {report}"))
    home = shlex.quote(os.path.relpath(os.environ["BENTOML_HOME"]))
    print(printable(f"Bento:  {read_json(workspace.build / 'bento.json')['tag']}, in BENTOML_HOME={home}"))
    steps = {
        **({f"promote{where}": "make the newest version the champion"} if waiting else {}),
        f"ui{where}": "compare the classifiers in MLflow",
        f"serve{where}": "serve the champion over HTTP",
        f"diagnose FILE --model {shlex.quote(folder)}": "diagnose another file",
        f"schedule{where} --cron '0 2 * * *'": "retrain every night",
    }
    print("\nNext")
    for command, purpose in steps.items():
        print(printable(f"  assignable {command:<{max(map(len, steps))}}  {purpose}"))
