"""Draws the figures that a paper's module describes."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure as Canvas

from assignable.arrays import atomic_write

if TYPE_CHECKING:
    from assignable.report.diagrams.panels import Curves, Figure, Heatmap

# Lines differ in their markers too, for readers who cannot tell the colours apart.
_MARKERS = "osD^v<>PX*"
_MOST_MARKED_POINTS = 16


def draw_figure(figure: Figure, path: Path) -> None:
    columns = min(figure.columns, len(figure.panels))
    rows = -(-len(figure.panels) // columns)
    width = min(6.5, 15 / columns)
    canvas = Canvas(figsize=(width * columns, 0.8 * width * rows + 0.4), layout="constrained")
    canvas.suptitle(figure.title)
    for position, panel in enumerate(figure.panels, start=1):
        axes = canvas.add_subplot(rows, columns, position)
        axes.set_title(panel.title, fontsize="medium")
        _PAINTERS[panel.kind](axes, panel)
    with atomic_write(path) as scratch:
        canvas.savefig(scratch, dpi=80)


def _draw_curves(axes: Any, panel: Curves) -> None:
    for k, (name, (x, y)) in enumerate(panel.lines.items()):
        marker = _MARKERS[k % len(_MARKERS)] if np.size(y) <= _MOST_MARKED_POINTS else None
        axes.plot(x, y, marker=marker, markersize=4, label=name)
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
    if panel.log_y:
        axes.set_yscale("log")
    if any(len(label.get_text()) > 7 for label in axes.get_xticklabels()):
        axes.tick_params(axis="x", labelrotation=30)
    axes.grid(alpha=0.3)
    if len(panel.lines) > 1:
        axes.legend(fontsize="small")


def _draw_heatmap(axes: Any, panel: Heatmap) -> None:
    values = np.asarray(panel.values)
    axes.imshow(values, cmap="Blues")
    if not panel.labels:
        return
    axes.set_xticks(range(len(panel.labels)), panel.labels, rotation=40, ha="right")
    axes.set_yticks(range(len(panel.labels)), panel.labels)
    axes.set(xlabel="named", ylabel="true")
    for (i, j), value in np.ndenumerate(values):
        colour = "white" if value > values.max() / 2 else "black"
        axes.text(j, i, f"{value:.0f}", ha="center", va="center", color=colour, fontsize="small")


_PAINTERS: dict[str, Any] = {"curves": _draw_curves, "heatmap": _draw_heatmap}
