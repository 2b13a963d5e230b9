"""The model being served, kept in step with its file."""

import asyncio
import logging
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import anyio.to_thread

import assignable
from assignable.compiled import compile_from_now_on
from assignable.diagnoser.model import Diagnoser
from assignable.diagnoser.saved import CHAMPION
from assignable_serving import samples

logger = logging.getLogger(__name__)

Stamp = tuple[int, int, int] | None


@dataclass(frozen=True)
class Loaded:
    diagnoser: Diagnoser
    at: str


class Champion:
    """Every request looks at the file's stamp, which costs microseconds. So once the file is replaced, no
    worker answers from the earlier model, and a client never goes back and forth between two models."""

    def __init__(self, source: Path) -> None:
        compile_from_now_on()
        self.file = source / CHAMPION if source.is_dir() else source
        self.problem: str | None = None
        self._lock = asyncio.Lock()
        self._seen = self._stamp()
        self.loaded = _load(source)

    async def current(self) -> Diagnoser:
        if self._stamp() != self._seen:
            async with self._lock:
                if (stamp := self._stamp()) != self._seen:
                    await anyio.to_thread.run_sync(self._reload)
                    self._seen = stamp
        return self.loaded.diagnoser

    def _reload(self) -> None:
        try:
            self.loaded, self.problem = _load(self.file), None
        except Exception as error:  # Whatever is wrong with the new file, the model in memory still works.
            self.problem = f"The new model cannot be used, so the earlier one is still served: {error}"
            logger.warning(self.problem)

    def _stamp(self) -> Stamp:
        try:
            status = self.file.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size


def _load(source: Path) -> Loaded:
    """Load a model and try it on a fault, so that no request meets a compiler or a missing library."""
    diagnoser = assignable.load(source)
    diagnoser.diagnose(samples.rows(diagnoser)).to_dict()
    diagnoser.name_windows(**samples.windows(diagnoser))
    return Loaded(diagnoser, datetime.now(UTC).isoformat(timespec="seconds"))
