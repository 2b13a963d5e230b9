"""Chooses the delivered rows that are part of the baseline.

Rows join only if the champion found them in control, and only once later rows have shown that no fault began
among them. The rows of a lasting incident never join; they are offered as a new baseline, for a person to
accept.
"""

from __future__ import annotations

import math
from dataclasses import asdict, replace

import numpy as np

from assignable.arrays import Array
from assignable.faults.patterns import FROZEN, MISSING
from assignable.incidents.incident import MAJOR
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
    offer = rows.offer(limits)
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
        if not current.proposed or _outdated(used, offer, 0, limits):
            current, used = replace(current, original=False, proposed=True), offer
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
        self.inside, self.faulty = self._none(), self._none()
        for found in findings.in_stream:
            self.inside[found.incident["onset_row"] - 1 : found.last_row] = True
            self.faulty[max(found.incident["onset_row"] - 1 - MARGIN, 0) : found.last_row + MARGIN] = True

    def _none(self) -> Array:
        return np.zeros(self.journal.rows, dtype=bool)

    def offer(self, limits: Retraining) -> Array | None:
        """The rows since the process last changed, if it has stayed so. A gauge at fault is no new normal."""
        lasting = [found.incident for found in self.findings.in_stream if found.lasting]
        if not lasting or self.findings.recovering or self.findings.judged[-1][2] != self.history.reference:
            return None
        if any(each["pattern"] in (FROZEN, MISSING) for one in lasting for each in one["variables"]):
            return None
        major = [one for one in lasting if one["severity"] == MAJOR]
        change = (max if major else min)(major or lasting, key=lambda one: one["onset_row"])
        if self.journal.rows - change["alarm_row"] < limits.min_rows:
            return None
        offer = self._none()
        offer[change["onset_row"] - 1 :][: limits.max_rows] = True
        offer &= ~self._of(self.withdrawn)
        return offer if offer.sum() >= limits.min_rows else None

    def good(self, limits: Retraining) -> Array:
        good, findings = self._none(), self.findings
        for first, last, reference in findings.judged:
            good[first - 1 : last] = reference == self.history.reference
        unsettled = min(len(good) - UNSETTLED, (findings.doubtful_from or 2**62) - 1 - MARGIN)
        good[max(unsettled, 0) :] = False
        good |= self.champion.mask(self.journal)
        out = {n for n in range(len(self.spans)) if self._share(self.inside, n) > MOST_IN_INCIDENTS}
        good &= ~self.faulty & ~self._of(out | self.withdrawn)
        accepted = Intake.of_version(self.history, self.history.reference)
        if not accepted.original and accepted.origin == self.champion.origin:
            good |= accepted.mask(self.journal)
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
        accepted = used & self.inside

        def note(number: int) -> str:
            if not self.spans[number]:
                return "older than rows before it; not used" if number in late else "has no new rows"
            if offer is not None and self._count(offer, number):
                return "out of control; offered as a new baseline"
            if self._count(accepted, number):
                return "accepted as the new baseline"
            if number in self.withdrawn and not self._count(used, number):
                return "removed; not used"
            if self._share(self.inside, number) > MOST_IN_INCIDENTS:
                return SET_ASIDE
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
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)
    return (edges + np.array([first, first - 1])).tolist()
