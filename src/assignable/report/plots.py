"""A result as a Matplotlib figure: the report's panels, one above the other."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from assignable.report.canvas import font_families, literal, new_figure
from assignable.report.group_figures import figures_of
from assignable.report.panel import COLOURS, Panel
from assignable.report.review import panel_of, plotted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from assignable.diagnoser.result import Result
    from assignable.diagnoser.review.result import Review

MOST_PANELS = 4
LONGEST_TITLE = 70


def plot_result(result: Result) -> Figure:
    """The variables at fault in the gravest incident, or else those that strayed furthest; then the score."""
    figures = figures_of(result)
    worst = [result.incidents[index] for index in figures.gravest(1)]
    panels = [figures.finding(one, finding) for one in worst for finding in one.variables[:MOST_PANELS]]
    panels = [*(panels or figures.overview(MOST_PANELS)), figures.closest.score()]
    return _stacked(panels)


def plot_review(review: Review) -> Figure:
    return _stacked([panel_of(review, *each) for each in plotted(review, MOST_PANELS)])


def _stacked(panels: list[Panel]) -> Figure:
    figure = new_figure(9, max(2 * len(panels), 3))
    for axes, each in zip(figure.subplots(len(panels), squeeze=False)[:, 0], panels, strict=True):
        _draw(axes, each)
    return figure


def _draw(axes: Axes, panel: Panel) -> None:
    first, last = panel.extent
    if panel.edges:
        rows = np.union1d(*(edge.rows for edge in panel.edges))
        lower, upper = (np.interp(rows, edge.rows, edge.values) for edge in panel.edges)
        axes.fill_between(rows, lower, upper, step="mid", color=COLOURS["band"])
    elif panel.band:
        axes.axhspan(panel.band[0], panel.band[2], color=COLOURS["band"])
    if panel.band:
        axes.axhline(panel.band[1], color=COLOURS["guide"], linewidth=0.8)
    if panel.baseline >= first:
        axes.axvspan(first - 0.5, panel.baseline + 0.5, color=COLOURS["baseline"], alpha=0.1, linewidth=0)
    if panel.limit is not None:
        axes.axhline(panel.limit, color=COLOURS["alarm"], linestyle="--", linewidth=1)
    for value in panel.near_limits if panel.spec else ():
        axes.axhline(value, color=COLOURS["spec"], linewidth=1.2)
    if panel.outside:
        axes.plot(
            panel.outside.rows, panel.outside.values, "o", color=COLOURS["spec"], markersize=4, zorder=3
        )
    if panel.onset:
        axes.axvline(panel.onset - 0.5, color="black", linestyle=":", linewidth=1)
    for start, _, _ in panel.stages[1:]:
        axes.axvline(start - 0.5, color="black", linestyle=":", linewidth=1)
    dots = "." if panel.dotted else ""
    axes.plot(panel.data.rows, panel.data.values, marker=dots, color=COLOURS["data"], linewidth=1)
    axes.plot(panel.alarms.rows, panel.alarms.values, "o", color=COLOURS["alarm"], markersize=4)
    for fit in panel.fits:
        axes.plot(fit.rows, fit.values, color=COLOURS["fit"], linewidth=2)
    axes.ticklabel_format(axis="y", useOffset=False)
    if panel.knee:
        axes.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(panel.knee)))
    axes.set_xlim(first - 0.5, last + 0.5)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.xaxis.set_major_formatter(lambda row, _: f"{panel.number(row):,}")
    axes.set_title(literal(panel.title[:LONGEST_TITLE]), loc="left", fontsize=10, family=font_families())
    axes.set_title(literal(panel.caption), loc="right", fontsize=8)
    axes.set_xlabel(literal(panel.axis), fontsize=8, family=font_families())
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
