"""Variables that moved together are one incident."""

import math
from bisect import bisect_left, insort
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from assignable import constants
from assignable.diagnoser.review.moves import Move
from assignable.incidents.causes import Cause, likely_causes
from assignable.incidents.incident import MAJOR, MINOR, WEAK, Incident


@dataclass(frozen=True)
class Event(Incident):
    """An incident in a history. Nothing alarmed, so its alarm is its onset.

    A change is measured against the stage before it, and ends when the same variables change again.
    """

    kind: Literal["change", "upset", "outlier"] = "change"


def changes_among(moves: Iterable[tuple[str, Move]]) -> dict[int, list[tuple[str, Move]]]:
    """The lasting moves of named variables, by the row that they share. The best placed one sets that."""
    found: dict[int, list[tuple[str, Move]]] = {}
    rows: list[int] = []
    for name, move in sorted(moves, key=lambda each: (each[1].doubt, -each[1].reach)):
        at = bisect_left(rows, move.row)
        row = min(rows[max(at - 1, 0) : at + 1], key=lambda row: abs(row - move.row), default=move.row)
        if abs(row - move.row) > move.doubt or row == 1 or name in dict(found.get(row, ())):
            row = move.row
        if row not in found:
            insort(rows, row)
        found.setdefault(row, []).append((name, move))
    return {row: found[row] for row in rows}


def upsets_among(moves: Iterable[Move]) -> list[list[Move]]:
    """The brief moves, with those that overlap together."""
    found: list[list[Move]] = []
    until = 0
    for move in sorted(moves, key=lambda each: each.row):
        if move.row > until:
            found.append([])
        found[-1].append(move)
        until = max(until, move.last_row or 0)
    return found


def event(row: int, moves: list[Move], causes: tuple[Cause, ...], time: Callable[[int], str | None]) -> Event:
    moves = sorted(moves, key=lambda move: (move.odds > 1, bool(move.findings), move.reach), reverse=True)
    lead, brief = moves[0], moves[0].last_row is not None
    findings = tuple(
        each if brief else replace(each, onset_row=row) for move in moves for each in move.findings
    )
    ends = [finding.end_row for finding in findings]
    end = None if None in ends else max(row, *filter(None, ends))
    odds = max(move.odds for move in moves) * (constants.DOUBTFUL if brief else 1)
    return Event(
        row,
        row,
        end,
        time(row),
        time(row),
        time(end) if end else None,
        findings[0].pattern,
        WEAK if lead.odds <= 1 else MAJOR if lead.reach >= constants.MAJOR else MINOR,
        constants.MOST_CONFIDENT
        if math.isinf(odds)
        else round(min(odds / (odds + 1), constants.MOST_CONFIDENT), 3),
        likely_causes(causes, findings[0].pattern, findings),
        findings,
        kind="change" if not brief else "outlier" if all(move.last_row == row for move in moves) else "upset",
    )
