"""A review's report: which plots and tables tell a history."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from assignable.arrays import Array
from assignable.diagnoser.review import wording
from assignable.diagnoser.review.stages import Level, Limits
from assignable.incidents.wording import figure
from assignable.report import facts
from assignable.report.html import render
from assignable.report.panel import Line, Panel, marked, thin, with_limits
from assignable.tables.names import counted

if TYPE_CHECKING:
    from assignable.diagnoser.review.part import Part
    from assignable.diagnoser.review.result import Review

MOST_PLOTS, MOST_STAGES, MOST_COLUMNS = 8, 100, 4
_MOST_LINES = 200


def render_review(review: Review, **heading: str | None) -> str:
    """`heading` may hold a title, a part and a period."""
    return _render(review, f"{facts.headline(review.control)[0]}: {review.table.source}", heading)


def review_fragment(review: Review) -> str:
    """Without a page around it, for a notebook."""
    return _render(review, None, {})


def _render(review: Review, page: str | None, heading: dict[str, str | None]) -> str:
    shown = plotted(review, MOST_PLOTS)
    content = {
        "review": review,
        "words": wording,
        "panels": [panel_of(review, *each) for each in shown],
        "stages": review.stages[:MOST_STAGES],
        "columns": [review.variables.index(name) for name in dict.fromkeys(name for _, name in shown)][
            :MOST_COLUMNS
        ],
        "about": _about,
        "settings": _settings(review),
    }
    return render("review.html", page, heading, **content)


def plotted(review: Review, most: int) -> list[tuple[str | None, str]]:
    """Groups and variables: those in the gravest incidents, then those out of specification, then any."""
    wanted = [(each.group, finding.name) for each in review.leading for finding in each.variables[:2]]
    wanted += [(each.get("group"), each["variable"]) for each in review.out_of_spec]
    every = [*dict.fromkeys((part.group, name) for part in review.parts for name in review.variables)]
    chosen = set(
        [each for each in dict.fromkeys(wanted + every[:most]) if each[1] in review.variables][:most]
    )
    return [each for each in every if each in chosen]


def panel_of(review: Review, group: str | None, name: str) -> Panel:
    """One variable in one group, with the limits of each stage."""
    parts, j = [part for part in review.parts if part.group == group], review.variables.index(name)
    limits, table = [Limits(part.variables[j], part.edges) for part in parts], review.table
    numbers, variable = np.concatenate([part.numbers for part in parts]), parts[0].variables[j]
    rows, unit = (
        np.arange(1, len(numbers) + 1),
        100.0 if any(part.variables[j].defectives for part in parts) else 1.0,
    )
    points, centre, lower, upper = (
        unit * np.concatenate(each)
        for each in zip(*((own.points, own.centre, *own.bounds) for own in limits), strict=True)
    )
    starts = numbers.searchsorted([stage.first_row for part in parts for stage in part.stages]).tolist()
    labels = [
        wording.stage_name(number, stage)
        for number, stage in enumerate(review.stages, 1)
        if stage.group == group
    ]
    stretches = list(pairwise([*starts, len(rows)]))
    named = ((start + 1, stop, label) for (start, stop), label in zip(stretches, labels, strict=True))
    times = [table.time_at(row - 1) for row in numbers[[0, -1]]]
    axis = "Subgroup" if table.values.shape[1] > 1 else "Row"
    drawn = Panel(
        name if group is None else f"{name}, group {group}",
        (1, len(rows)),
        thin(rows, points),
        marked(rows, points, np.concatenate([own.variable.odd for own in limits])),
        caption=_caption(parts[0], j, unit),
        axis=f"{axis} ({times[0]} to {times[1]})" if all(times) else axis,
        edges=(thin(rows, lower), thin(rows, upper)),
        fits=tuple(_lines(centre, stretches)) if len(stretches) <= _MOST_LINES else (thin(rows, centre),),
        stages=tuple(named) if 1 < len(starts) <= _MOST_LINES else (),
        number=lambda row: int(numbers[np.clip(round(row), 1, len(numbers)) - 1]),
    )
    spec = review.specs.in_force(group).get(name)
    if not spec or variable.counted or any(part.variables[j].taken_out for part in parts):
        return drawn
    return with_limits(drawn, spec, table.values[numbers - 1, :, table.names.index(name)])


def _lines(centre: Array, stretches: list[tuple[int, int]]) -> Iterator[Line]:
    for start, stop in stretches:
        yield Line(np.array([start + 0.5, stop + 0.5]), centre[[start, stop - 1]])


def _caption(part: Part, j: int, unit: float) -> str:
    if (variable := part.variables[j]).counted:
        return "for each unit" if unit == 1 else "percent of the sample"
    return ", ".join(filter(None, ("subgroup means" * (variable.values.shape[1] > 1), variable.taken_out)))


def _about(level: Level) -> str:
    """What stands below a stage's mean."""
    if level.sigma is None:
        return ""
    lower, upper, sigma = (
        wording.level_figure(level, each) for each in (level.lower, level.upper, level.sigma)
    )
    slope = figure(level.slope * (100 if level.defectives else 1))
    return f"σ {sigma}; " + (f"trend {slope} a row" if level.slope else f"{lower} to {upper}")


def _settings(review: Review) -> list[tuple[str, str]]:
    size = review.table.values.shape[1]
    return [
        (
            "Changes",
            "each variable is cut into flat or sloped pieces, and into pieces of equal spread, "
            "only where its own autocorrelation and cycles do not explain the movement as well",
        ),
        ("False alarms", "about one stable history in twenty, or fewer, is cut into stages by chance"),
        ("Limits", "each stage's mean ± 3 standard deviations of its rows, without its upsets"),
        ("Subgroup size", counted(size, "measurement") if size > 1 else "1 (individual measurements)"),
    ]
