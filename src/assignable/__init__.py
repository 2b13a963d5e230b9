"""Tells whether a process is in control and, if not, since when, where, how and why."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from assignable.charts.charting import chart
    from assignable.diagnoser.capability.studying import capability
    from assignable.diagnoser.fitting import fit
    from assignable.diagnoser.loading import load
    from assignable.diagnoser.model import Diagnoser
    from assignable.diagnoser.review.reviewing import review
    from assignable.errors import InputError
    from assignable.process.model import Process

__version__ = "0.1.0"
__all__ = ["Diagnoser", "InputError", "Process", "capability", "chart", "fit", "load", "review"]

# Imported on first use, so that `assignable --help` does not wait for NumPy.
_HOMES = {
    "Diagnoser": "diagnoser.model",
    "InputError": "errors",
    "Process": "process.model",
    "capability": "diagnoser.capability.studying",
    "chart": "charts.charting",
    "fit": "diagnoser.fitting",
    "load": "diagnoser.loading",
    "review": "diagnoser.review.reviewing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'assignable' has no attribute {name!r}")
    return getattr(import_module(f"assignable.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
