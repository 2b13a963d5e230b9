"""How much of a run's wall time is work, and how much is orchestration, imports and logging."""

from __future__ import annotations

import builtins
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any


@dataclass(frozen=True)
class StageTime:
    """`start` and `end` enclose DVC's process. `work` is the seconds of it that the stage spent computing."""

    name: str
    start: float
    end: float
    work: float


class _Overhead:
    """Adds up the time spent in its blocks; a block inside another counts once."""

    def __init__(self) -> None:
        self.seconds, self._depth, self._since = 0.0, 0, 0.0

    def __enter__(self) -> None:
        if not self._depth:
            self._since = time.perf_counter()
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            self.seconds += time.perf_counter() - self._since


overhead = _Overhead()


def work_clock() -> float:
    """Seconds, on a clock that stands still inside `with overhead`."""
    return time.perf_counter() - overhead.seconds


@contextmanager
def imports_as_overhead() -> Iterator[None]:
    """Classifiers import their libraries in the middle of `fit`, which would pass for training time."""
    original = builtins.__import__

    def timed(*arguments: Any, **options: Any) -> Any:
        with overhead:
            return original(*arguments, **options)

    builtins.__import__ = timed
    try:
        yield
    finally:
        builtins.__import__ = original


def overhead_share(stages: Sequence[StageTime], wall: float) -> float:
    """The share of `wall` seconds that was not work.

    Each moment is split evenly between the stages then running, so that one stage's training does not hide
    another's imports. A moment with no stage is overhead.
    """
    edges = sorted({edge for stage in stages for edge in (stage.start, stage.end)})
    work = 0.0
    for start, end in pairwise(edges):
        shares = [s.work / (s.end - s.start) for s in stages if s.start <= start and end <= s.end]
        work += (end - start) * sum(shares) / max(len(shares), 1)
    return 1 - work / wall
