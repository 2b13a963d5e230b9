"""Figures as plain data. `assignable.report.diagrams.drawing` draws them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Curves:
    """`lines` maps a name to (x, y). The x values may be text."""

    kind: ClassVar[str] = "curves"
    title: str
    lines: Mapping[str, tuple[ArrayLike, ArrayLike]]
    x_label: str = ""
    y_label: str = ""
    log_y: bool = False


@dataclass(frozen=True)
class Heatmap:
    """With `labels`, a confusion matrix: the axes are named and the cells show their numbers."""

    kind: ClassVar[str] = "heatmap"
    title: str
    values: ArrayLike
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class Figure:
    """Written as <name>.png, with `columns` panels to a row. One without panels is left out."""

    name: str
    title: str
    panels: Sequence[Curves | Heatmap]
    columns: int = 3
