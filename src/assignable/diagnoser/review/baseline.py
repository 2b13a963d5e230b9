"""Which stretch of a history to learn from."""

import csv
import io
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import PurePath
from typing import Any

import numpy as np

from assignable import constants
from assignable.arrays import Array
from assignable.diagnoser.review.part import Part
from assignable.faults.patterns import FROZEN, MISSING
from assignable.process.blanks import runs_of
from assignable.process.estimation import FEWEST_ROWS
from assignable.process.health import SHORT_BASELINE

_MOST_UPSETS = 20
_BETTER = 2
_UNSTEADY = ("trend", FROZEN, MISSING)


@dataclass(frozen=True)
class Baseline:
    """A recommendation. Rows count from 1.

    Attributes:
        rows: how many are used.
        left_out: the first and last row of each stretch before `last_row` that is not.
        lenient: it holds minor changes, since no stage by itself was long enough.
        restless: the variables whose movement was then overlooked, as they have no steady level anywhere.
        reading: the options with which the file is to be read.
    """

    first_row: int
    last_row: int
    rows: int
    left_out: tuple[tuple[int, int], ...]
    lenient: bool
    restless: tuple[str, ...]
    reading: Mapping[str, Any] = field(default_factory=dict)

    @property
    def options(self) -> dict[str, Any]:
        """The keywords for `assignable.fit`."""
        exclude = list(chain.from_iterable(range(first, last + 1) for first, last in self.left_out))
        return {**self.reading, "baseline_rows": self.last_row, "exclude": exclude}

    @property
    def exclude(self) -> str:
        """As --exclude takes it."""
        return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in self.left_out)

    def command(self, file: str) -> str:
        options = {"baseline_rows": self.last_row, "exclude": self.exclude or None, **self.reading}
        words = ["assignable", "fit", f"./{file}" if file.startswith("-") else file]
        options["out"] = f"{PurePath(file).stem.lstrip('-') or 'model'}.assignable"
        for name, value in options.items():
            if value is not None:
                flag, text = f"--{name.replace('_', '-')}", _written(value)
                words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
        return shlex.join(words)

    def to_dict(self, file: str) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("first_row", "last_row", "rows", "exclude")}
        return own | {"command": self.command(file)}


def _written(value: Any) -> str:
    if not isinstance(value, list | tuple):
        return {"\t": "tab", " ": "space"}.get(str(value), str(value))
    csv.writer(line := io.StringIO(), lineterminator="").writerow(value or ["none"])
    return line.getvalue()


def recommend(parts: Sequence[Part], excluded: Array, reading: Mapping[str, Any]) -> Baseline | None:
    """The longest stretch in which nothing changes or trends. Of a user's own stages only the last counts."""
    chosen, lenient = np.zeros(len(excluded), dtype=bool), False
    restless: list[str] = []
    for together in _in_turns([*{part.group: part for part in parts if part.checked}.values()]):
        rows, fewest = _longest(together, strict=True), FEWEST_ROWS * len(together)
        wider = _longest(together, strict=False) if len(rows) < SHORT_BASELINE * len(together) else rows
        if len(wider) >= max(_BETTER * len(rows), fewest):
            rows, lenient = wider, True
            restless += (name for part in together for name in _overlooked(part))
        if len(rows) >= fewest:
            chosen[rows - 1] = True
    if not (chosen := chosen & ~excluded).any():
        return None
    # A lone outlier is set aside by the fit itself.
    upsets = [each for part in parts for each in part.events if each.kind == "upset"]
    for each in sorted(upsets, key=lambda each: -each.confidence)[:_MOST_UPSETS]:
        chosen[each.onset_row - 1 : each.end_row] = False
    if len(used := np.flatnonzero(chosen) + 1) < FEWEST_ROWS:
        return None
    left_out = tuple((start + 1, stop) for start, stop in runs_of(~chosen[: used[-1]]))
    return Baseline(
        int(used[0]), int(used[-1]), len(used), left_out, lenient, tuple(dict.fromkeys(restless)), reading
    )


def _in_turns(parts: list[Part]) -> Iterator[list[Part]]:
    """Groups whose rows lie among each other's share one stretch, which a short command can name."""
    together: list[Part] = []
    until = 0
    for part in sorted(parts, key=lambda part: part.numbers[0]):
        if together and part.numbers[0] > until:
            yield together
            together = []
        together.append(part)
        until = max(until, part.numbers[-1])
    yield from filter(None, [together])


def _overlooked(part: Part) -> list[str]:
    """A fit allows for a variable with no steady level, such as a temperature, if others have one."""
    restless = [each.name for each in part.variables if each.restless]
    return restless if any(each.course and not each.restless for each in part.variables) else []


def _longest(parts: list[Part], strict: bool) -> Array:
    """The numbers of its rows; of two as long, the later. Unless `strict`, only major changes count."""
    cuts, unsteady = [], []
    for part in parts:
        overlooked = () if strict else _overlooked(part)
        for row, name, move in ((row, *each) for row, moves in part.changes.items() for each in moves):
            if name in overlooked:
                if move.reach >= constants.FAR and any(each.pattern == "shift" for each in move.findings):
                    cuts.append(part.numbers[row - 1])
            elif strict or move.reach >= constants.MAJOR:
                lasting = [
                    part.numbers[row - 1 : each.end_row]
                    for each in move.findings
                    if each.pattern in _UNSTEADY
                ]
                cuts += [part.numbers[row - 1], *(rows[-1] + 1 for rows in lasting if len(rows))]
                unsteady += lasting
    rows = np.sort(np.concatenate([part.numbers for part in parts]), kind="stable")
    rows = rows[~np.isin(rows, np.concatenate([[0], *unsteady]), kind="table")]
    return max(np.split(rows, rows.searchsorted(np.unique(cuts)))[::-1], key=len)
