"""What every monitor offers."""

from pathlib import Path
from typing import Protocol, Self

from assignable.arrays import Array, State
from assignable.process.model import Process


class Monitor(Protocol):
    def score(self, streams: Array, state: State | None = None) -> tuple[Array, State]:
        """Scores (runs, time) for streams (runs, time, subgroup, variables) in data units; higher is worse.

        A score depends on earlier rows only, and a stream in chunks scores as the whole does. `state` is None
        at the start; its arrays have the runs as first axis, keep their shapes, and are not changed in place.
        A monitor holds no limit.
        """
        ...


class SelectableMonitor(Monitor, Protocol):
    """A monitor that a Diagnoser can be built on and saved with."""

    @classmethod
    def build(cls, process: Process, patterns: tuple[str, ...], seed: int) -> Self: ...

    def save(self, folder: Path) -> None: ...

    @classmethod
    def load(cls, folder: Path, process: Process) -> Self: ...
