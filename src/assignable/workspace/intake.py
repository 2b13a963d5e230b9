"""The record of which delivered rows are part of a baseline."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from pydantic_core import to_json

from assignable.arrays import Array
from assignable.workspace.deliveries.journal import Journal
from assignable.workspace.folder import Workspace, read_json
from assignable.workspace.history import History


@dataclass(frozen=True)
class Batch:
    """One delivery. `used` lists the [first, last] rows of its file that are part of the baseline."""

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
        proposed: the batches' rows are a lasting incident, offered in place of the old baseline.
        moved: the groups whose part of that baseline has been replaced, if the others keep theirs.
        reference, since: the reference version, and how many rows had been delivered when it became that.
    """

    origin: str
    original: bool = True
    proposed: bool = False
    batches: tuple[Batch, ...] = ()
    reference: int = 0
    since: int = 0
    moved: tuple[str, ...] = ()

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Intake:
        return replace(
            cls(**saved),
            batches=tuple(Batch(**batch) for batch in saved["batches"]),
            moved=tuple(saved.get("moved", ())),
        )

    @classmethod
    def of(cls, workspace: Workspace) -> Intake:
        """As last written; the plain baseline if params.yaml has since named another."""
        data, path = workspace.params.data, workspace.data / "intake.json"
        # Stored intakes are recognised by this very text, so the order of its keys is fixed.
        origin = {"baseline": data.baseline, "baseline_rows": data.baseline_rows, "given": data.given}
        origin |= {"baseline_each": data.baseline_each} if data.baseline_each else {}
        plain = cls(to_json(origin).decode())
        saved = cls.from_dict(read_json(path)) if path.exists() else plain
        return saved if saved.origin == plain.origin else plain

    @classmethod
    def of_version(cls, history: History, version: int) -> Intake:
        return cls.from_dict(history.facts(version)["intake"])

    def mask(self, journal: Journal) -> Array:
        """Which of the journal's rows are used."""
        known = {each.md5 for each in journal.deliveries}
        # Workspace 1 had no journal. There a file may have been renamed, or have grown, since it was judged.
        used: dict[Any, list[list[int]]] = {}
        for batch in self.batches:
            used[batch.file, batch.md5] = batch.used
            used[batch.md5 if batch.md5 in known else batch.file] = batch.used
        mask = np.zeros(journal.rows, dtype=bool)
        for span, stretch in journal.stretches:
            file, md5 = journal.deliveries[stretch.delivery].file, journal.deliveries[stretch.delivery].md5
            for first, last in next((used[key] for key in ((file, md5), md5, file) if key in used), ()):
                mask[span][max(first - stretch.first, 0) : max(last - stretch.first + 1, 0)] = True
        return mask


def accepted_changes(history: History, journal: Journal) -> list[tuple[int, int]]:
    """For each offer that a person accepted: its first row, counted from 0, and the champion before it."""
    found = []
    for former, reign in pairwise(history.reigns):
        if reign.action == "accepted" and (after := Intake.of_version(history, reign.version)).proposed:
            new = after.mask(journal) & ~Intake.of_version(history, former.version).mask(journal)
            found += [(int(new.argmax()), former.version)] if new.any() else []
    return found
