"""The champion's verdict on the user's measurements."""

from __future__ import annotations

import assignable
from assignable.errors import InputError
from assignable.incidents.wording import describe_incident
from assignable.workspace.folder import Workspace, write_json
from assignable.workspace.history import History
from assignable.workspace.inputs import read_measurements


def run(workspace: Workspace) -> None:
    folder, champion = workspace.reports / "diagnosis", assignable.load(workspace.root)
    history = History.load(workspace.models)
    folder.mkdir(parents=True, exist_ok=True)
    reason = "Nothing to diagnose: no rows follow the baseline, and data.measurements names no file."
    try:
        measurements = read_measurements(workspace, champion.layout)
    except InputError as error:
        if history.events[-1].action != "held":
            raise
        measurements, reason = None, f"The champion cannot read the new measurements. {error}"
    if measurements is None:
        words = {"verdict": reason, "incidents": [], "notes": champion.process.health.notes()}
        for name in ("report.html", "incidents.json"):
            (folder / name).unlink(missing_ok=True)
    else:
        result = champion.diagnose(*measurements)
        result.to_html(folder / "report.html")
        write_json(folder / "incidents.json", result.to_dict())
        incidents = [describe_incident(incident) for incident in result.leading]
        words = {
            "verdict": f"{result.table.source}: {result.verdict}",
            "incidents": incidents,
            "notes": list(result.notes),
        }
    write_json(folder / "words.json", words)
