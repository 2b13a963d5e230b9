"""One round of watching: receive, diagnose, tell, take in. It needs nothing but the champion.

With nothing new, it loads neither the model nor the reader.
"""

from __future__ import annotations

from collections.abc import Callable
from logging import WARNING
from typing import TYPE_CHECKING

import assignable
from assignable.errors import InputError
from assignable.workspace.deliveries.files import incoming_files
from assignable.workspace.deliveries.findings import STREAM, Findings, Found, folder
from assignable.workspace.deliveries.journal import Journal
from assignable.workspace.folder import Workspace, file_digest, measurements_file
from assignable.workspace.history import History
from assignable.workspace.intake import Intake, accepted_changes
from assignable.workspace.news import INCIDENT, UNCHECKED, VERDICT, News
from assignable.workspace.taking_in import take_in

if TYPE_CHECKING:
    from assignable.workspace.deliveries.diagnosis import Diagnosis


def watch(workspace: Workspace, say: Callable[[News], None]) -> None:
    present, seen = incoming_files(workspace), Journal.of(workspace).rows
    for problem in (*_receive_new(workspace, present), *diagnose_new(workspace)):
        say(problem)
    _tell(workspace, say)
    for news in take_in(workspace, present, seen):
        say(news)


def _receive_new(workspace: Workspace, present: dict[str, str]) -> list[News]:
    """Add the new rows of the incoming files to the journal. Returns a warning for each unreadable file."""
    history = History.load(workspace.models)
    known = {(each.file, each.md5) for each in Journal.of(workspace).deliveries}
    new = [name for name in present if (name, present[name]) not in known]
    if history.champion is None or not new:
        return []
    from assignable.workspace.deliveries.receiving import receive

    problems = receive(workspace, assignable.load(history.model(history.champion)).layout, present, new)
    return [_unchecked(workspace, problem) for problem in problems]


def _unchecked(workspace: Workspace, error: Exception) -> News:
    text = str(error).replace(f"{workspace.root}/", "")
    where = " In a workspace, such options go under data.layout in params.yaml." if " --" in text else ""
    return News(UNCHECKED, text + where, WARNING)


def diagnose_new(workspace: Workspace) -> list[News]:
    """Diagnose what has not been. Returns a warning if the file that params.yaml names is unreadable."""
    history, journal, findings = History.load(workspace.models), Journal.of(workspace), Findings.of(workspace)
    if (champion := history.champion) is None:
        return []

    def begin() -> Diagnosis:
        from assignable.workspace.deliveries.diagnosis import Diagnosis

        return Diagnosis(workspace, history, journal, findings, accepted_changes(history, journal))

    if findings.parts > len(journal.parts):
        findings.forget_deliveries()
    problems = []
    try:
        _diagnose_named(workspace, findings, begin, champion)
    except InputError as error:
        problems.append(_unchecked(workspace, error))
    if findings.parts < len(journal.parts):
        accepted = Intake.of_version(history, history.reference)
        first_row = 1 if accepted.original or not journal.rows else int(accepted.mask(journal).argmax()) + 1
        begin().deliveries(first_row)
        findings.save(workspace)
    return problems


def _diagnose_named(
    workspace: Workspace, findings: Findings, begin: Callable[[], Diagnosis], version: int
) -> None:
    data = workspace.params.data
    if (path := measurements_file(workspace)) is None:
        named = None
    else:
        # Once there are deliveries, the rest of the baseline's file is past: no new champion rereads it.
        past = bool(findings.judged) and not data.measurements
        named = [
            file_digest(path),
            None if data.measurements else data.baseline_rows or [data.baseline_each],
            version,
        ]
        if findings.named and named[: 2 if past else 3] == findings.named[: 2 if past else 3]:
            return
    if named != findings.named:
        from assignable.workspace.inputs import read_measurements

        diagnosis = begin()
        findings.end_apart()
        if named and (measurements := read_measurements(workspace, diagnosis.champion.layout)):
            diagnosis.named(*measurements, str(named[0]))
        findings.named = named
        findings.save(workspace)


def _tell(workspace: Workspace, say: Callable[[News], None]) -> None:
    """Say the new verdicts and incidents, and again those that last. They count as told only afterwards."""
    findings, history = Findings.of(workspace), History.load(workspace.models)
    for verdict in findings.verdicts:
        say(News(VERDICT, verdict))
    for problem in findings.unchecked:
        say(News(UNCHECKED, problem, WARNING))
    for found in findings.incidents:
        if not found.told or (found.lasting and not _accepted(workspace, found, findings, history)):
            report = (folder(workspace) / found.report).relative_to(workspace.root)
            named = f"{found.file}: " if found.among.startswith("file") else ""
            say(News(INCIDENT, f"{named}{found.words} See {report}", WARNING))
    if findings.verdicts or not all(found.told for found in findings.incidents):
        findings.verdicts, findings.unchecked = [], []
        for found in findings.incidents:
            found.told = True
        findings.save(workspace)


def _accepted(workspace: Workspace, found: Found, findings: Findings, history: History) -> bool:
    """Whether a person has since made the incident's rows the baseline."""
    if found.among != STREAM or findings.judged[-1][2] == history.reference:
        return False
    accepted = Intake.of_version(history, history.reference)
    if accepted.moved and found.group not in accepted.moved:
        return False
    rows = accepted.mask(Journal.of(workspace))
    return accepted.proposed and bool(rows[found.incident["alarm_row"] - 1 :].any())
