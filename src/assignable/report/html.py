"""The report: one HTML file with no script and nothing to fetch."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined

from assignable.arrays import atomic_write
from assignable.incidents import wording
from assignable.report import facts
from assignable.report.group_figures import figures_of
from assignable.report.panel import COLOURS
from assignable.report.svg import Frame, shades

if TYPE_CHECKING:
    from assignable.diagnoser.result import Result

# These keep the file small however large the data is. The report says what they leave out.
MOST = {
    "listed": 2000,
    "unfolded": 12,
    "told": 30,
    "findings": 12,
    "plots": 4,
    "windows": 4,
    "group_variables": 600,
}


def render_report(result: Result) -> str:
    return _render("page.html", result)


def render_fragment(result: Result) -> str:
    """The report without a page around it, for a notebook. Its styles apply to it alone."""
    return _render("report.html", result)


def write_report(result: Result, path: str | Path) -> None:
    text = render_report(result)
    with atomic_write(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace")


def _render(template: str, result: Result) -> str:
    return _templates().get_template(template).render(result=result, figures=figures_of(result))


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("assignable.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(count="{:,}".format, figure=wording.figure)
    environment.globals.update(
        COLOURS=COLOURS, MOST=MOST, Frame=Frame, shades=shades, facts=facts, wording=wording
    )
    return environment
