"""How much of a run's wall time is work, and how much is orchestration and start-up."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class StageTime:
    """`start` and `end` enclose DVC's process. `work` is the seconds of it after the stage's start-up."""

    name: str
    start: float
    end: float
    work: float


def overhead_share(stages: Sequence[StageTime], wall: float) -> float:
    """The share of `wall` seconds that was not work.

    Each moment is split evenly between the stages then running, so that one stage's training does not hide
    another's start-up. A moment with no stage is overhead.
    """
    edges = sorted({edge for stage in stages for edge in (stage.start, stage.end)})
    work = 0.0
    for start, end in pairwise(edges):
        shares = [s.work / (s.end - s.start) for s in stages if s.start <= start and end <= s.end]
        work += (end - start) * sum(shares) / max(len(shares), 1)
    return 1 - work / wall
