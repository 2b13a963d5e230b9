"""What a paper's module declares: units of work, published figures, tables and figures."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from assignable.papers.results import Results
    from assignable.report.diagrams.panels import Figure

PRODUCT = "assignable"


class Cell(NamedTuple):
    """A place in a paper's tables. `setting` tells apart the conditions within one table."""

    table: str
    method: str
    metric: str
    setting: str = ""


@dataclass(frozen=True)
class Measure:
    """One repeat's value for a cell, in the paper's units (accuracy in per cent).

    Attributes:
        se: its sampling error within this repeat, where that is known.
        windows: how many windows the method was trained on.
    """

    cell: Cell
    value: float
    se: float | None = None
    windows: int | None = None


@dataclass(frozen=True)
class Outcome:
    """What one repeat of a unit found. `details` is plain JSON: what figures need, and choices made."""

    measures: list[Measure]
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Unit:
    """A piece of work that is repeated, stored when done, and not done again after an interruption.

    Attributes:
        name: unique within the paper.
        tables: the tables that it contributes to.
        work: repeat number (from 0) -> outcome. All its randomness must follow from that number, so that
            units of the same repeat see the same data.
    """

    name: str
    tables: tuple[str, ...]
    work: Callable[[int], Outcome]


@dataclass(frozen=True)
class Paper:
    """
    Attributes:
        tables: name -> caption, in the order in which they are shown.
        units: quick -> the work to do. Listing it must be cheap.
        figures: drawn from whatever results there are; a run may cover only some tables.
    """

    name: str
    citation: str
    tables: Mapping[str, str]
    published: Mapping[Cell, float]
    units: Callable[[bool], Sequence[Unit]]
    figures: Callable[[Results], Sequence[Figure]]
