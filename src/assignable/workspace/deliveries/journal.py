"""The record of delivered rows: each row once, in time order, with the file that it came in.

It keeps the rows themselves, so that it stays true when a file grows or is overwritten. Rows are numbered
from 1 through all deliveries. Late rows, which are older than rows that came before them, have no number.
"""

from bisect import bisect_right
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.tables.table import group_key, rows_by_code
from assignable.workspace.folder import Workspace, read_json, write_json

FOLDER = "intake.rows"


@dataclass(frozen=True)
class Delivery:
    """One state of one file, with its number of rows."""

    file: str
    md5: str
    rows: int


class Stretch(NamedTuple):
    """Rows that follow each other in a delivery, from its row `first`."""

    delivery: int
    first: int
    rows: int


@dataclass(frozen=True)
class Part:
    """The new rows that one run found. `newest` is their greatest date, and `reached` that at their end."""

    stretches: tuple[Stretch, ...]
    late: bool
    newest: int | None
    reached: int | None


@dataclass(frozen=True)
class Journal:
    folder: Path
    deliveries: tuple[Delivery, ...] = ()
    parts: tuple[Part, ...] = ()

    @classmethod
    def of(cls, workspace: Workspace) -> Journal:
        folder = workspace.data / FOLDER
        if not (path := folder / "journal.json").exists():
            return cls(folder)
        saved = read_json(path)
        parts = (
            part | {"stretches": tuple(map(Stretch._make, part["stretches"]))} for part in saved["parts"]
        )
        return cls(
            folder, tuple(Delivery(**each) for each in saved["deliveries"]), tuple(Part(**p) for p in parts)
        )

    def save(self) -> None:
        """Commits the parts, whose files must be there."""
        saved = {"deliveries": [*map(asdict, self.deliveries)], "parts": [*map(asdict, self.parts)]}
        write_json(self.folder / "journal.json", saved)

    def path(self, part: int) -> Path:
        return self.folder / f"{part + 1:05}.npz"

    @cached_property
    def spans(self) -> dict[int, slice]:
        """For each part that is not late, where its rows lie, counted from 0."""
        spans, start = {}, 0
        for number, part in enumerate(self.parts):
            if not part.late:
                spans[number] = slice(start, start := start + sum(each.rows for each in part.stretches))
        return spans

    @property
    def rows(self) -> int:
        return max((span.stop for span in self.spans.values()), default=0)

    @cached_property
    def stretches(self) -> list[tuple[slice, Stretch]]:
        """The same for each of their stretches."""
        return placed([stretch for number in self.spans for stretch in self.parts[number].stretches])

    def members(self) -> dict[str, Array]:
        """Where each group's rows lie, by its key. Parts that were stored without groups are in none."""
        found: dict[str, list[Array]] = {}
        for number, span in self.spans.items():
            with np.load(self.path(number)) as part:
                if "groups" in part:
                    for name, rows in zip(
                        part["group_names"].tolist(), rows_by_code(part["groups"]), strict=True
                    ):
                        found.setdefault(group_key(name), []).append(span.start + rows)
        return {key: np.concatenate(rows) for key, rows in found.items()}

    def place(self, row: int, stretches: list[tuple[slice, Stretch]]) -> tuple[str, int]:
        """The file of a row among these stretches, and its number there."""
        span, stretch = stretches[
            max(bisect_right(stretches, row - 1, key=lambda each: each[0].start) - 1, 0)
        ]
        return self.deliveries[stretch.delivery].file, stretch.first + row - 1 - span.start

    def withdrawn(self, present: dict[str, str]) -> set[int]:
        """The deliveries whose file was removed, not renamed. `present` maps files to their MD5."""
        digests = set(present.values())
        kept = {*present, *(each.file for each in self.deliveries if each.md5 in digests)}
        return {number for number, each in enumerate(self.deliveries) if each.file not in kept}


def placed(stretches: list[Stretch] | tuple[Stretch, ...]) -> list[tuple[slice, Stretch]]:
    """Stretches laid end to end."""
    found, start = [], 0
    for stretch in stretches:
        found.append((slice(start, start + stretch.rows), stretch))
        start += stretch.rows
    return found
