"""Chooses the delivered rows that are part of the baseline.

Rows join only if the champion found them in control, and only once later rows have shown that no fault began
among them. The rows of a lasting incident never join; they are offered as a new baseline, for a person to
accept. With groups, all this holds for each group's own rows.
"""

import math
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.faults.patterns import FROZEN, MISSING
from assignable.incidents.incident import MAJOR
from assignable.process.blanks import runs_of
from assignable.tables.table import group_key
from assignable.workspace.deliveries.findings import Findings
from assignable.workspace.deliveries.journal import Journal
from assignable.workspace.folder import Workspace, write_json
from assignable.workspace.history import History
from assignable.workspace.intake import Batch, Intake
from assignable.workspace.news import News
from assignable.workspace.params import Retraining

MARGIN = 10
"""Rows left out on each side of an incident, whose onset and end are only estimates."""
UNSETTLED = 32
"""The newest rows wait for later ones: a small fault takes about this long to show."""
MOST_IN_INCIDENTS = 0.4
"""Past this share of a file, its quiet rows are more likely gaps between alarms than a process in control."""
SET_ASIDE = "out of control; not used"


def take_in(workspace: Workspace, present: dict[str, str], seen: int) -> list[News]:
    """Bring data/intake.json up to date with what watching has found. Returns what is new in it.

    `present` maps the incoming files to their MD5. `seen` is the number of rows that earlier runs received.
    """
    history, journal, before = History.load(workspace.models), Journal.of(workspace), Intake.of(workspace)
    if history.champion is None or not journal.deliveries:
        return []
    champion = Intake.of_version(history, history.champion)
    if champion.origin != before.origin:
        return []  # The champion is no judge of rows for a baseline that it was not made from.
    findings, limits = Findings.of(workspace), workspace.params.retraining
    rows = _Rows(journal, findings, history, champion, journal.withdrawn(present))
    offer, moved = rows.offer(limits)
    if offer is None and history.waiting and Intake.of_version(history, history.latest).proposed:
        history.lapse("The process no longer runs as it did in the rows that were offered.")

    current = before
    if before.reference != history.reference or (before.proposed and offer is None):
        # A person's choice stands until new rows speak against it.
        since = before.since if before.reference in (0, history.reference) else seen
        current = replace(champion, proposed=False, reference=history.reference, since=since)
    waiting: list[News] = []
    used, fixed = current.mask(journal), champion.original and bool(workspace.params.data.given)
    if offer is not None and journal.rows > current.since:
        others = rows.good(limits) & champion.mask(journal) & ~rows.of_groups(moved)
        original, moved = bool(moved) and champion.original, tuple(sorted({*champion.moved, *moved}))
        if not current.proposed or current.moved != moved or _outdated(used & ~others, offer, 0, limits):
            current, used = replace(current, original=original, proposed=True, moved=moved), offer | others
    elif not fixed:
        first = history.facts(history.champion).get("baseline_rows", 0) - champion.mask(journal).sum()
        good = rows.good(limits) if journal.rows > current.since else rows.good(limits) & used
        if _outdated(used, good, max(first, 0), limits):
            used = good
        elif journal.rows > seen and used.sum() < good.sum() < limits.max_rows:
            enough = math.ceil(limits.min_growth * (used.sum() + max(first, 0)))
            more = good.sum() - used.sum()
            waiting = [News("baseline", f"{more:,} rows are ready to join; it is fitted again at {enough:,}")]
    after = replace(current, batches=rows.batches(used, offer, fixed))
    if after != before:
        write_json(workspace.data / "intake.json", asdict(after))
    said = {(batch.file, batch.md5, batch.note) for batch in before.batches}
    new = (batch for batch in after.batches if (batch.file, batch.md5, batch.note) not in said)
    return [*(News(batch.file, batch.note) for batch in new), *waiting]


def _outdated(used: Array, wanted: Array, other_rows: int, limits: Retraining) -> bool:
    """A row that should not be in the baseline leaves at once. New ones wait until they make a difference."""
    more = wanted.sum() - used.sum()
    return bool((used & ~wanted).any() or more >= max(limits.min_growth * (used.sum() + other_rows), 1))


class _Rows:
    """Masks over the journal's rows."""

    def __init__(
        self, journal: Journal, findings: Findings, history: History, champion: Intake, withdrawn: set[int]
    ) -> None:
        self.journal, self.findings, self.history, self.champion = journal, findings, history, champion
        self.withdrawn = withdrawn
        self.spans: list[list[tuple[slice, int]]] = [[] for _ in journal.deliveries]
        for span, stretch in journal.stretches:
            self.spans[stretch.delivery].append((span, stretch.first))
        known = set(map(group_key, history.facts(history.champion or 0).get("groups", ())))
        self.all = np.arange(journal.rows)
        self.members: dict[str | None, Array] = (
            {key: rows for key, rows in journal.members().items() if key in known}
            if known
            else {None: self.all}
        )
        self.inside, self.faulty = self._none(), self._none()
        for found in findings.in_stream:
            rows = self.members.get(found.group, self.all)
            start, stop = np.searchsorted(rows, [found.incident["onset_row"] - 1, found.last_row])
            self.inside[rows[start:stop]] = True
            self.faulty[rows[max(start - MARGIN, 0) : stop + MARGIN]] = True

    def _none(self) -> Array:
        return np.zeros(self.journal.rows, dtype=bool)

    def of_groups(self, groups: Iterable[str | None]) -> Array:
        """All rows if there are no groups."""
        mask = self._none()
        for key in [None] if None in self.members else groups:
            mask[self.members[key]] = True
        return mask

    def offer(self, limits: Retraining) -> tuple[Array | None, tuple[str, ...]]:
        """The rows since the process last changed, if it has stayed so, and the groups that they are of."""
        lasting: dict[str | None, list[dict[str, Any]]] = {}
        for found in self.findings.in_stream:
            if (
                found.lasting
                and found.group in self.members
                and self.findings.judged[-1][2] == self.history.reference
            ):
                lasting.setdefault(found.group, []).append(found.incident)
        offer, moved, gone = self._none(), [], self._of(self.withdrawn)
        for key, incidents in lasting.items():
            rows = self._since_change(key, incidents, limits)
            if len(rows := rows[~gone[rows]]) >= limits.min_rows:
                offer[rows] = True
                moved.append(key)
        return offer if moved else None, tuple(key for key in moved if key is not None)

    def _since_change(self, group: str | None, lasting: list[dict[str, Any]], limits: Retraining) -> Array:
        """A gauge at fault is no new normal."""
        rows, major = self.members[group], [one for one in lasting if one["severity"] == MAJOR]
        change = (max if major else min)(major or lasting, key=lambda one: one["onset_row"])
        gauge = any(each["pattern"] in (FROZEN, MISSING) for one in lasting for each in one["variables"])
        if gauge or self.findings.outlook(group)[1] or (rows >= change["alarm_row"]).sum() < limits.min_rows:
            return rows[:0]
        return rows[rows >= change["onset_row"] - 1][: limits.max_rows]

    def good(self, limits: Retraining) -> Array:
        judged, settled, aside = self._none(), self._none(), self._none()
        for first, last, reference in self.findings.judged:
            judged[first - 1 : last] = reference == self.history.reference
        delivery = np.zeros(self.journal.rows, dtype=int)
        for span, stretch in self.journal.stretches:
            delivery[span] = stretch.delivery
        for key, rows in self.members.items():
            doubtful = int(np.searchsorted(rows, (self.findings.outlook(key)[0] or 2**62) - 1))
            stop = min(len(rows) - UNSETTLED, doubtful - MARGIN)
            settled[rows[: max(stop, 0)]] = True
            own = delivery[rows]
            aside[rows] = (np.bincount(own, self.inside[rows]) > MOST_IN_INCIDENTS * np.bincount(own))[own]
        good = (judged & settled) | self.champion.mask(self.journal)
        good &= ~self.faulty & ~aside & ~self._of(self.withdrawn)
        accepted = Intake.of_version(self.history, self.history.reference)
        if accepted.origin == self.champion.origin and (accepted.moved or not accepted.original):
            good |= accepted.mask(self.journal) & self.of_groups(
                key for key in accepted.moved if key in self.members
            )
        good[np.flatnonzero(good)[limits.max_rows :]] = False
        return good

    def _of(self, deliveries: set[int]) -> Array:
        mask = self._none()
        for span, _ in (each for number in deliveries for each in self.spans[number]):
            mask[span] = True
        return mask

    def _count(self, mask: Array, delivery: int) -> int:
        return sum(int(mask[span].sum()) for span, _ in self.spans[delivery])

    def _share(self, mask: Array, delivery: int) -> float:
        return self._count(mask, delivery) / max(sum(s.stop - s.start for s, _ in self.spans[delivery]), 1)

    def batches(self, used: Array, offer: Array | None, fixed: bool) -> tuple[Batch, ...]:
        late = {stretch.delivery for part in self.journal.parts if part.late for stretch in part.stretches}
        accepted, unchecked = used & self.inside, ~self.of_groups(self.members)

        def note(number: int) -> str:
            if not self.spans[number]:
                return "older than rows before it; not used" if number in late else "has no new rows"
            if offer is not None and self._count(offer, number):
                return "out of control; offered as a new baseline"
            if self._count(accepted, number):
                return "accepted as the new baseline"
            if number in self.withdrawn and not self._count(used, number):
                return "removed; not used"
            if self._share(self.inside, number) > MOST_IN_INCIDENTS and len(self.members) == 1:
                return SET_ASIDE
            if (unknown := self._count(unchecked, number)) and not self._count(self.faulty, number):
                return f"{unknown:,} rows are of groups that were not checked, and are not used"
            if not (faulty := self._count(self.faulty, number)):
                return "in control" if fixed else "in control; joins the baseline"
            if self._share(self.faulty, number) == 1:
                return "too near an incident; not used"
            others = "" if fixed else "; the others join the baseline"
            return f"{faulty:,} rows are in or near incidents{others}"

        return tuple(
            Batch(
                each.file,
                each.md5,
                each.rows,
                [pair for span, first in self.spans[number] for pair in _ranges(used[span], first)],
                note(number),
            )
            for number, each in enumerate(self.journal.deliveries)
        )


def _ranges(chosen: Array, first: int) -> list[list[int]]:
    return [[first + start, first + stop - 1] for start, stop in runs_of(chosen)]
