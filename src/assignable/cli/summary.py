"""What `assignable run` ends with. It reads the stages' reports, so it costs no import of a model."""

import os
import shlex
from pathlib import Path

from assignable.cli.output import print_notes, print_paragraph, print_table
from assignable.terminal import printable
from assignable.workspace.deliveries.findings import Findings
from assignable.workspace.folder import Workspace, read_json
from assignable.workspace.history import History
from assignable.workspace.news import INCIDENT, UNCHECKED, VERDICT, News

_MOST_INCIDENTS = 10
_COLUMNS = {
    "validation F1": ("validation_macro_f1", ".4f"),
    "test F1": ("test_macro_f1", ".4f"),
    "test accuracy": ("test_accuracy", ".2%"),
    "windows": ("windows", ","),
    "training s": ("train_seconds", ".1f"),
    "ms a window": ("latency_ms", ".2f"),
}


def print_summary(workspace: Workspace, folder: str, heard: list[News]) -> None:
    """`folder` is the workspace as the user named it, and `heard` what the run has said."""
    board = read_json(workspace.reports / "leaderboard.json")
    print("\nClassifiers, ranked on validation data")
    rows = board["classifiers"].items()
    print_table(
        ["classifier", *_COLUMNS],
        ([name, *(format(row[key], form) for key, form in _COLUMNS.values())] for name, row in rows),
    )
    print_paragraph(board["why"], "  ")
    for name, reason in board["left_out"].items():
        print_paragraph(f"{name} was left out. {reason}", "  ")

    history = History.load(workspace.models)
    assert history.champion is not None
    newest = history.events[-1]
    print()
    verb = "has" if newest.action == "lapsed" else "was"
    print_paragraph(f"Version {newest.version} {verb} {newest.action}. {newest.reason}")
    print_paragraph(
        f"The champion is version {history.champion} ({history.facts(history.champion)['classifier']})."
    )

    print()
    _print_findings(Findings.of(workspace), heard)
    _print_next_steps(workspace, folder, waiting=newest.action in ("held", "rejected"))


def _print_findings(findings: Findings, heard: list[News]) -> None:
    verdicts, incidents, unchecked = (
        [news.text for news in heard if news.subject == subject] for subject in (VERDICT, INCIDENT, UNCHECKED)
    )
    for problem in unchecked:
        print_paragraph(f"Not checked: {problem}")
    for verdict in verdicts:
        print_paragraph(verdict)
    if not verdicts and not unchecked:
        print_paragraph(
            f"No new rows. The last were {findings.verdict}"
            if findings.verdict
            else "Nothing to diagnose: no rows follow the baseline, and none have been delivered."
        )
    for incident in incidents[:_MOST_INCIDENTS]:
        print_paragraph(incident, "  - ")
    if (more := len(incidents) - _MOST_INCIDENTS) > 0:
        print(f"  The reports have {more:,} more.")
    print_notes(findings.notes if verdicts else [])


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
