"""The record of a workspace's versions and of which one is champion. MLflow's registry mirrors it.

Writing history.json is the one step that commits a change. Everything else is written before it, or is made
to follow it afterwards, so a crash at any point leaves either the old champion or the new one.
"""

import filecmp
import shutil
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal

from assignable.arrays import atomic_write
from assignable.errors import InputError
from assignable.workspace.folder import read_json, write_json

FORMAT = 2
Action = Literal["promoted", "rejected", "held", "lapsed", "accepted", "restored"]
"""The first four are the pipeline's decisions; a person accepts a version, or restores it by a rollback."""


@dataclass(frozen=True)
class Event:
    time: str
    version: int
    action: Action
    reason: str


@dataclass(frozen=True)
class History:
    folder: Path
    events: tuple[Event, ...] = ()

    @classmethod
    def load(cls, folder: Path) -> History:
        if not (path := folder / "history.json").exists():
            return cls(folder)
        try:
            saved = read_json(path)
            if saved["format"] in (1, FORMAT):
                return cls(folder, tuple(Event(**event) for event in saved["events"]))
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged. `dvc checkout --force register` restores it.") from error
        raise InputError(
            f"{path} has format {saved['format']}; this version of Assignable reads up to {FORMAT}."
        )

    @property
    def reigns(self) -> list[Event]:
        """How each champion came to be, oldest first, without those that were rolled back."""
        reigns: list[Event] = []
        for event in self.events:
            if event.action in ("promoted", "accepted"):
                reigns.append(event)
            elif event.action == "restored":
                reigns.pop()
        return reigns

    @property
    def champion(self) -> int | None:
        return self.reigns[-1].version if self.events else None

    @property
    def reference(self) -> int:
        """The last champion that a person accepted, or the first. Drift is measured from its baseline."""
        first, *later = self.reigns
        return next((event for event in reversed(later) if event.action == "accepted"), first).version

    @property
    def latest(self) -> int:
        return max((event.version for event in self.events), default=0)

    @property
    def waiting(self) -> bool:
        """Whether the newest version is there for `promote` to take."""
        return self.latest not in (0, self.champion) and self.last_event(self.latest).action != "lapsed"

    def standing(self, version: int) -> tuple[str, str]:
        """What is true of a version now: in a word or two, and in full."""
        event = self.last_event(version)
        if version == self.champion:
            return "champion", f"The champion. {event.reason}"
        if event.action in ("rejected", "held", "lapsed"):
            return event.action, f"Not in use: {event.action}. {event.reason}"
        after = [*takewhile(lambda each: each is not event, reversed(self.events))][::-1]
        successor = next(each for each in after if each.action in ("promoted", "accepted", "restored"))
        if successor.action == "restored":
            return "rolled back", f"Withdrawn: a person rolled it back to version {successor.version}."
        return "former champion", f"A former champion, replaced by version {successor.version}."

    def existing(self, version: int) -> int:
        if not self.events:
            raise InputError("This workspace has no versions yet. Make one with `assignable run`.")
        if version > self.latest:
            raise InputError(f"There is no version {version}. The newest is {self.latest}.")
        return version

    def last_event(self, version: int) -> Event:
        return next(event for event in reversed(self.events) if event.version == version)

    def model(self, version: int) -> Path:
        return self.folder / "versions" / f"{version}.assignable"

    def facts(self, version: int) -> dict[str, Any]:
        """A version's fingerprint, classifier, evidence, intake and lineage."""
        return read_json(self.model(version).with_suffix(".json"))

    def add(self, model: Path, facts: dict[str, Any], action: Action, reason: str) -> History:
        version = self.latest + 1
        _copy(model, self.model(version))
        write_json(self.model(version).with_suffix(".json"), facts)
        return self._commit(version, action, reason)

    def accept(self, version: int | None = None) -> History:
        """Make a version, by default the newest, the champion and its baseline the reference."""
        if version is None and self.events and (last := self.last_event(self.latest)).action == "lapsed":
            raise InputError(
                f"Version {self.latest} has lapsed. {last.reason} "
                f"To use it even so, give --version {self.latest}."
            )
        version = self.existing(version or self.latest)
        if version == self.champion:
            raise InputError(f"Version {version} is the champion already.")
        return self._commit(version, "accepted", f"A person promoted it in place of version {self.champion}.")

    def lapse(self, reason: str) -> History:
        """The newest version is no longer on offer."""
        return self._commit(self.latest, "lapsed", reason)

    def roll_back(self) -> History:
        if len(reigns := self.reigns) < 2:
            raise InputError("There is no earlier champion to go back to.")
        return self._commit(reigns[-2].version, "restored", f"A person rolled back version {self.champion}.")

    def install_champion(self) -> None:
        """Make the champion file, which servers watch, follow the record."""
        from assignable.diagnoser.saved import CHAMPION

        if self.champion is not None:
            source, target = self.model(self.champion), self.folder.parent / CHAMPION
            if not (target.exists() and filecmp.cmp(source, target, shallow=False)):
                _copy(source, target)

    def _commit(self, version: int, action: Action, reason: str) -> History:
        if not self.model(version).exists():
            raise InputError(
                f"{self.model(version)} is missing. If DVC has a remote, `dvc pull` restores it."
            )
        event = Event(datetime.now(UTC).isoformat(timespec="seconds"), version, action, reason)
        changed = replace(self, events=(*self.events, event))
        write_json(self.folder / "history.json", {"format": FORMAT, "events": [*map(asdict, changed.events)]})
        changed.install_champion()
        return changed


def _copy(source: Path, target: Path) -> None:
    with atomic_write(target) as scratch:
        shutil.copyfile(source, scratch)
