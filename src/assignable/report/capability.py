"""The report on capability: which plots it has, and their geometry."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from assignable.arrays import Array
from assignable.charts.sigma import ESTIMATORS
from assignable.diagnoser.capability import result as words
from assignable.diagnoser.capability.result import Capability
from assignable.process import subgroups
from assignable.report import facts
from assignable.report.html import render
from assignable.report.panel import Line, Panel, labelled_limits, thin, with_limits
from assignable.report.svg import Frame, Tick, round_numbers, tick_labels
from assignable.specifications.capability.families import FAMILIES
from assignable.specifications.capability.study import Study

_FEWEST_BINS, _MOST_BINS = 6, 50
# In spans of the data. With a limit further out, the bars would be a sliver.
_FURTHEST_LIMIT = 5


@dataclass(frozen=True, eq=False)
class Histogram:
    """In percent of the plot. `outside` is the part of the bars that is out of specification."""

    bars: str
    outside: str
    curve: str
    marks: list[Tick]
    off_scale: list[tuple[str, float]]
    x_ticks: list[Tick]
    y_ticks: list[Tick]


def render_capability(result: Capability, page: bool = True, **heading: str | None) -> str:
    name = f"{facts.headline(result.on_stability)[0]}: {result.table.source}" if page else None
    helpers = {"words": words, "histogram": histogram, "run_chart": run_chart, "FAMILIES": FAMILIES}
    return render("capability.html", name, heading, result=result, ESTIMATORS=ESTIMATORS, **helpers)


def run_chart(study: Study) -> Panel:
    """The rows in time order, side by side, so that the reader can see whether they were stable."""
    steps, grouped = np.arange(1, len(study.rows) + 1), study.values.shape[1] > 1
    means = subgroups.means(study.values[..., None])[:, 0] * (100 if study.defectives else 1)
    counted = "percent of the sample" if study.defectives else "for each unit"
    panel = Panel(
        "In time order",
        (1, len(steps)),
        thin(steps, means),
        Line(steps[:0], means[:0]),
        counted if study.rate else "subgroup means" * grouped,
        "Subgroup" if grouped else "Row",
        band=(float(means.mean()),) * 3,
        number=lambda step: int(study.rows[round(step) - 1]),
    )
    return panel if study.rate else with_limits(panel, study.spec, study.values)


def histogram(study: Study) -> Histogram:
    values, spec = study.values[study.values == study.values], study.spec
    least, span = float(values.min()), float(np.ptp(values))
    wanted = np.clip(round(2.5 * len(values) ** (1 / 3)), _FEWEST_BINS, _MOST_BINS)
    width = 1.0001 * span / wanted or 0.01 * abs(least) or 1.0
    if study.step:
        # Bins that hold unequal numbers of the gauge's levels would make a comb.
        width = study.step * max(round(width / study.step), 1)
    start = least - (study.step if span else width) / 2

    def place(value: float) -> float:
        """On the axis, whose unit is a bin."""
        return (value - start) / width - 0.5

    bins = np.floor((values - start) / width).astype(int)
    counts = np.bincount(bins)
    limits = (*labelled_limits(spec), *([] if spec.target is None else [("target", spec.target)]))
    reach = _FURTHEST_LIMIT * span or math.inf
    near = [(label, value) for label, value in limits if least - reach <= value <= least + span + reach]
    ends = [0, len(counts) - 1, *(place(value) for _, value in near)]
    margin = max(0.06 * (max(ends) - min(ends)), 1)
    first, last = math.floor(min(ends) - margin), math.ceil(max(ends) + margin)
    along = np.linspace(first - 0.5, last + 0.5, 300)
    curve = Line(along[:0], along[:0])
    if fit := study.distribution:
        shares = np.diff(ndtr(fit.score(start + (along + 0.5) * width))) / np.diff(along)
        curve = Line((along[1:] + along[:-1]) / 2, len(values) * shares)
    top = 1.08 * min(max(counts.max(), curve.values.max(initial=0)), 1.5 * counts.max())
    frame = Frame(Panel("", (first, last), curve, curve), 0.0, top)

    def bars(heights: Array) -> str:
        filled = np.flatnonzero(heights)
        sides = zip(frame.x(filled - 0.5), frame.y(heights[filled]), frame.x(filled + 0.5), strict=True)
        return "".join(f"M{left:g} 100V{y:g}H{right:g}V100z" for left, y, right in sides)

    ticks = round_numbers(start + first * width, start + (last + 1) * width, most=7)
    return Histogram(
        bars(counts),
        bars(np.bincount(bins[np.logical_or(*spec.beyond(values))])),
        frame.path(curve),
        [(float(frame.x(place(value))), f"{label} {value:.12g}") for label, value in near],
        [each for each in limits if each not in near],
        [
            (float(frame.x(place(value))), label)
            for value, label in zip(ticks, tick_labels(ticks), strict=True)
        ],
        [(float(frame.y(count)), f"{count:,.0f}") for count in round_numbers(0, top, most=5, finest=1)],
    )
