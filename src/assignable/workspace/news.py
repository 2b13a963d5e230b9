"""What a run says."""

from dataclasses import dataclass
from logging import INFO

VERDICT, INCIDENT, UNCHECKED = "verdict", "incident", "unchecked"


@dataclass(frozen=True)
class News:
    """Something for the operator to hear. `level` is one of the logging module's."""

    subject: str
    text: str
    level: int = INFO

    def __str__(self) -> str:
        return f"{self.subject}: {self.text}"
