"""Which new measurements may join the baseline.

Rows must be in control for the champion and also for the reference, the last model that a person accepted.
The reference reads all rows since then as one stream, so a drift that each champion would pass adds up.
"""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic_core import to_json

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.workspace.folder import Workspace, file_digest, read_json, write_json
from assignable.workspace.history import History

if TYPE_CHECKING:
    from assignable.diagnoser.model import Diagnoser
    from assignable.incidents.incident import Incident
    from assignable.tables.table import Table

MARGIN = 10
"""Rows left out on each side of an incident, whose onset and end are only estimates."""
MOST_IN_INCIDENTS = 0.4
"""Past this share of a file, its quiet rows are more likely gaps between alarms than a process in control."""


@dataclass(frozen=True)
class Batch:
    """One file of new measurements. `used` lists the [first, last] rows that are part of the baseline."""

    file: str
    md5: str
    rows: int
    used: list[list[int]]
    note: str


@dataclass(frozen=True)
class Intake:
    """What the baseline consists of.

    Attributes:
        origin: the baseline that params.yaml named when the batches were judged.
        original: whether that baseline is still a part.
        proposed: the batches' rows are a lasting alarm, offered in place of the old baseline.
    """

    origin: str
    original: bool = True
    proposed: bool = False
    batches: tuple[Batch, ...] = ()

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Intake:
        return replace(cls(**saved), batches=tuple(Batch(**batch) for batch in saved["batches"]))

    @classmethod
    def of(cls, workspace: Workspace) -> Intake:
        """As last written; the plain baseline if params.yaml has since named another."""
        data, path = workspace.params.data, workspace.data / "intake.json"
        # Stored intakes are recognised by this very text, so the order of its keys is fixed.
        origin = {"baseline": data.baseline, "baseline_rows": data.baseline_rows, "given": data.given}
        plain = cls(to_json(origin).decode())
        saved = cls.from_dict(read_json(path)) if path.exists() else plain
        return saved if saved.origin == plain.origin else plain


def take_in(workspace: Workspace) -> list[Batch]:
    """Judge the incoming files and record the outcome in the data folder. Returns the new verdicts."""
    history, before = History.load(workspace.models), Intake.of(workspace)
    files = {file: file_digest(file) for file in workspace.files(workspace.params.retraining.incoming)}
    if history.champion is None or not (files or before.batches):
        return []
    # Judging loads two models. Remembering the last question keeps a run with nothing to do quick.
    judges = [history.champion, history.reference, workspace.params.retraining.min_rows, before.origin]
    question = [*judges, *(f"{file.name} {md5}" for file, md5 in files.items())]
    asked = workspace.state / "intake.json"
    if asked.exists() and read_json(asked) == [question, repr(before)]:
        return []
    after = _judge(workspace, history, before.origin, files)
    if after != before:
        write_json(workspace.data / "intake.json", asdict(after))
    write_json(asked, [question, repr(after)])
    return [batch for batch in after.batches if batch not in before.batches]


def _judge(workspace: Workspace, history: History, origin: str, files: dict[Path, str]) -> Intake:
    import assignable
    from assignable.tables.read import read_like

    assert history.champion is not None
    known, accepted = (
        Intake.from_dict(history.facts(n)["intake"]) for n in (history.champion, history.reference)
    )
    if known.origin != origin:
        return Intake(origin)  # The champion is no judge of rows for a baseline that it was not made from.
    champion, reference = (assignable.load(history.model(n)) for n in (history.champion, history.reference))
    settled = {batch.md5: batch for batch in accepted.batches if batch.rows and accepted.origin == origin}
    batches: dict[str, Batch] = {}
    tables: dict[str, Table] = {}
    for file, md5 in files.items():
        name = file.relative_to(workspace.data).as_posix()
        if md5 in batches:
            continue  # A second copy would count its rows twice.
        if md5 in settled:
            batches[md5] = replace(settled[md5], file=name)
            continue
        try:
            tables[md5] = read_like(file, champion.layout)
            batches[md5] = Batch(name, md5, len(tables[md5]), [], "")
        except InputError as error:
            batches[md5] = Batch(name, md5, 0, [], f"not used: {error}".replace(f"{workspace.root}/", ""))
    original = accepted.original or not any(batch.used for batch in batches.values())
    if not tables:
        return Intake(origin, original, batches=tuple(batches.values()))

    stream = joined(list(tables.values()))
    edges = np.cumsum([0, *map(len, tables.values())])
    parts = {md5: slice(start, stop) for md5, start, stop in zip(tables, edges, edges[1:], strict=False)}
    incidents = reference.diagnose(stream).incidents
    if (onset := _lasting_onset(incidents, len(stream), workspace.params.retraining.min_rows)) is not None:
        offered = np.arange(1, len(stream) + 1) >= onset
        batches = {md5: replace(batch, used=[]) for md5, batch in batches.items()}
        for md5, part in parts.items():
            note = "out of control; offered as a new baseline" if offered[part].any() else "before the change"
            batches[md5] = replace(batches[md5], used=_ranges(offered[part]), note=note)
        return Intake(origin, original=False, proposed=True, batches=tuple(batches.values()))

    faulty = _near(incidents, len(stream)) | _faulty_for(champion, known, stream, parts)
    for md5, part in parts.items():
        batches[md5] = _verdict(
            batches[md5], faulty[part], fixed=original and bool(workspace.params.data.given)
        )
    return Intake(origin, original, batches=tuple(batches.values()))


def _faulty_for(champion: Diagnoser, known: Intake, stream: Table, parts: dict[str, slice]) -> Array:
    """Files that the champion was made with keep the verdict they had: it cannot judge its own baseline."""
    faulty = _near(champion.diagnose(stream).incidents, len(stream))
    for batch in known.batches:
        if batch.md5 in parts and batch.rows:
            faulty[parts[batch.md5]] = ~used_rows(batch)
    return faulty


def _verdict(batch: Batch, faulty: Array, fixed: bool) -> Batch:
    """`fixed` says that the process is a given one, which no data changes."""
    if faulty.mean() > MOST_IN_INCIDENTS:
        return replace(batch, note="out of control; not used")
    left_out = f", except {faulty.sum()} rows in or near incidents" if faulty.any() else ""
    return replace(
        batch, used=_ranges(~faulty), note=f"in control{'' if fixed else '; joins the baseline'}{left_out}"
    )


def _lasting_onset(incidents: list[Incident], rows: int, least: int) -> int | None:
    lasting = (found for found in incidents if found.end_row is None and rows - found.alarm_row >= least)
    return min((found.onset_row for found in lasting if found.severity != "weak"), default=None)


def _near(incidents: list[Incident], rows: int) -> Array:
    near = np.zeros(rows, dtype=bool)
    for found in incidents:
        near[max(found.onset_row - 1 - MARGIN, 0) : (found.end_row or rows) + MARGIN] = True
    return near


def _ranges(chosen: Array) -> list[list[int]]:
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)
    return [[int(start) + 1, int(stop)] for start, stop in edges]


def used_rows(batch: Batch) -> Array:
    used = np.zeros(batch.rows, dtype=bool)
    for first, last in batch.used:
        used[first - 1 : last] = True
    return used


def joined(tables: list[Table]) -> Table:
    """Tables of one layout, end to end. Smaller subgroups are filled up with blanks."""
    width = max(table.values.shape[1] for table in tables)
    padded = [
        np.pad(table.values, [(0, 0), (0, width - table.values.shape[1]), (0, 0)], constant_values=np.nan)
        for table in tables
    ]
    dates = [table.stamps for table in tables if table.stamps is not None and table.stamps.dtype.kind == "M"]
    stamps = np.concatenate(dates) if len(dates) == len(tables) else None
    return replace(
        tables[0], values=np.concatenate(padded), stamps=stamps if len(tables) > 1 else tables[0].stamps
    )
