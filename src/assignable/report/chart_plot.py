"""A classical chart as a Matplotlib figure."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from assignable.arrays import Array, atomic_write
from assignable.errors import InputError
from assignable.report.canvas import font_families, literal, new_figure
from assignable.report.panel import COLOURS, MOST_DOTS, marked, thin

if TYPE_CHECKING:
    from assignable.charts.groups import GroupCharts
    from assignable.charts.result import ChartResult
    from assignable.tables.table import Table

_MOST_BARS, _MOST_GROUPS = 12, 8


def plot_chart(result: ChartResult, path: str | Path | None = None) -> Figure:
    """The points, limits and signals; for T², beside them the decomposition of the highest signal."""
    figure = new_figure(10, 4.2)
    highest = max(result.signals, key=lambda row: np.nan_to_num(result.statistic[row - 1]), default=0)
    if highest and len(terms := result.decomposition(highest)) > 1:
        axes, beside = figure.subplots(1, 2, width_ratios=(4, 1))
        _draw_terms(beside, terms[:_MOST_BARS], highest)
    else:
        axes = figure.subplots()
    rows = np.arange(1, len(result.table) + 1)
    _draw_limits(axes, result, rows)
    _draw_points(axes, result, rows)
    _draw_frame(axes, result, result.table, rows, "")
    return _finished(figure, path)


def plot_groups(result: GroupCharts, path: str | Path | None = None) -> Figure:
    groups: dict[str | None, list[str]] = {}
    for name, part in result.parts.items():
        groups.setdefault(part.group, []).append(name)
    charted = {
        group: [result.charts[name] for name in names if name in result.charts]
        for group, names in groups.items()
    }
    shown = sorted(
        filter(charted.get, charted), key=lambda group: all(each.in_control for each in charted[group])
    )[:_MOST_GROUPS]
    figure = new_figure(10, max(1 + 2.4 * len(shown), 4.2))
    for axes, group in zip(figure.subplots(len(shown), squeeze=False)[:, 0], shown, strict=True):
        rows = np.concatenate([result.rows[name] for name in groups[group]])
        for name in groups[group]:
            _draw_part(axes, result, name, int(rows.searchsorted(result.rows[name][0])), len(rows))
        _draw_frame(
            axes, charted[group][0], result.table, rows + 1, "" if group is None else f", group {group}"
        )
    if len(shown) < len(charted):
        figure.suptitle(f"{len(shown)} of {len(charted):,} groups, those with signals first", fontsize=9)
    return _finished(figure, path)


def _draw_part(axes: Axes, result: GroupCharts, name: str, before: int, total: int) -> None:
    """After `before` rows, of the `total` on these axes."""
    _, stage, own = result.parts[name]
    rows = before + np.arange(1, len(own) + 1)
    if chart := result.charts.get(name):
        _draw_limits(axes, chart, rows, labelled=rows[-1] == total)
        _draw_points(axes, chart, rows)
    if before:
        axes.axvline(before + 0.5, color="black", linestyle=":", linewidth=1)
    if stage is not None and len(own) > total / 15:
        label, place = literal(f" {stage[: 4 + 100 * len(own) // total]}"), axes.get_xaxis_transform()
        axes.text(before + 0.5, 0.99, label, transform=place, va="top", fontsize=9, family=font_families())


def _finished(figure: Figure, path: str | Path | None) -> Figure:
    if marks := {
        label: mark
        for axes in figure.axes
        for mark, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }:
        figure.legend(marks.values(), marks, loc="outside lower center", ncols=4, frameon=False, fontsize=8)
    if path is not None:
        if Path(path).suffix.lower()[1:] not in FigureCanvasBase.get_supported_filetypes():
            raise InputError(f"Cannot write a plot to {path}. End its name in .png, .svg or .pdf.")
        with atomic_write(path) as scratch:
            figure.savefig(scratch, dpi=120)
    return figure


def _draw_limits(axes: Axes, result: ChartResult, rows: Array, labelled: bool = True) -> None:
    lower, upper = result.bounds
    lines = [("UCL", upper, "alarm")]
    # The centre and lower limit of a distance, such as T², are both 0.
    if np.any(result.center != lower):
        lines += [("CL", np.broadcast_to(result.center, rows.shape), "guide"), ("LCL", lower, "alarm")]
    for name, values, colour in lines:
        line, style = thin(rows, values), "-" if name == "CL" else "--"
        axes.step(line.rows, line.values, style, where="mid", color=COLOURS[colour], linewidth=1)
        if labelled:
            label, place = f" {name} {values[-1]:.6g}", axes.get_yaxis_transform()
            axes.text(1, values[-1], label, transform=place, va="center", color=COLOURS[colour], fontsize=8)
    if result.design.rules:
        unit = np.broadcast_to(np.ravel(result.trace.unit), rows.shape)
        for zone in (-2, -1, 1, 2):
            line = thin(rows, np.maximum(result.center + zone * unit, result.chart.floor))
            axes.step(line.rows, line.values, ":", where="mid", color=COLOURS["guide"], linewidth=0.5)
    if result.baseline.silent:
        axes.axvspan(
            0.5, result.baseline.silent + 0.5, color=COLOURS["baseline"], alpha=0.1, lw=0, label="Baseline"
        )


def _draw_points(axes: Axes, result: ChartResult, rows: Array) -> None:
    parts, series = result.trace.parts, [result.statistic]
    if "lower_sum" in parts:
        series = [parts["upper_sum"][0, :, 0], -parts["lower_sum"][0, :, 0]]
    for values in series:
        line, dots = thin(rows, values), "o" if len(rows) <= MOST_DOTS else ""
        axes.plot(line.rows, line.values, marker=dots, markersize=3, linewidth=1, color=COLOURS["data"])
    hits = [row for found in result.rules.values() for row in found]
    for label, chosen, colour, marker in (
        ("Baseline row beyond limits", result.baseline_signals, "baseline", "D"),
        ("Run rule", np.setdiff1d(hits, result.signals), "fit", "s"),
        ("Signal", result.signals, "alarm", "o"),
    ):
        if len(chosen):
            points = marked(rows, result.statistic, np.isin(rows - rows[0] + 1, chosen))
            axes.plot(points.rows, points.values, marker, markersize=5, color=COLOURS[colour], label=label)


def _draw_frame(axes: Axes, result: ChartResult, table: Table, numbers: Array, group: str) -> None:
    """`numbers` are the rows of the table that are drawn."""
    names = result.chart.process.names
    subject = ", ".join(names) if len(names) <= 4 else f"{len(names)} variables"

    def tick(row: float, _: int) -> str:
        if not 1 <= row <= len(numbers):
            return ""
        row = int(numbers[int(row) - 1])
        time = table.time_at(row - 1)
        return f"{row:,.0f}" if time in (None, f"{row:.0f}") else f"{row:,.0f}\n{literal(str(time))}"

    axes.set_title(literal(f"{result.title} of {subject}{group}"), loc="left")
    axes.set(xlim=(0.5, len(numbers) + 0.5), ylabel=result.chart.label)
    axes.set_xlabel("Subgroup" if table.values.shape[1] > 1 else "Row")
    axes.xaxis.set(major_locator=MaxNLocator(6, integer=True), major_formatter=FuncFormatter(tick))
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)


def _draw_terms(axes: Axes, terms: list[dict], row: int) -> None:
    places = np.arange(len(terms))
    axes.barh(places, [term["given_others"] or 0 for term in terms], color=COLOURS["data"])
    axes.set_yticks(places, [literal(term["name"][:24]) for term in terms])
    axes.invert_yaxis()
    axes.set_title(f"Row {row:,}", loc="left")
    axes.set_xlabel("T² given the others")
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
