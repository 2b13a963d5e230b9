"""What every kind of result does with its report."""

from abc import ABC, abstractmethod
from pathlib import Path

from assignable.arrays import atomic_write


class Reported(ABC):
    @abstractmethod
    def _page(self, **heading: str | None) -> str: ...

    def to_html(
        self,
        path: str | Path,
        *,
        title: str | None = None,
        part: str | None = None,
        period: str | None = None,
    ) -> None:
        """Write the report: one file that works offline. The keywords stand at its top."""
        text = self._page(title=title, part=part, period=period)
        with atomic_write(path) as scratch:
            scratch.write_text(text, encoding="utf-8", errors="replace")
