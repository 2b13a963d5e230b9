"""The report: one HTML file with no script and nothing to fetch."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined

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
    "out_of_spec": 200,
}


def render_report(result: Result, **heading: str | None) -> str:
    """`heading` may hold a title, a part and a period."""
    name = f"{facts.headline(result.control_in())[0]}: {result.table.source}"
    return render("report.html", name, heading, result=result, figures=figures_of(result))


def render_fragment(result: Result) -> str:
    """The report without a page around it, for a notebook. Its styles apply to it alone."""
    return render("report.html", None, {}, result=result, figures=figures_of(result))


def render(body: str, name: str | None, heading: Mapping[str, str | None], **content: Any) -> str:
    """The template `body`, in a page of that name if there is one."""
    said = {key: str(text).strip() for key, text in heading.items() if text is not None}
    template = _templates().get_template(body if name is None else "page.html")
    return template.render(body=body, name=name, heading=said, **content)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("assignable.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(count="{:,}".format, figure=wording.figure, exact="{:.12g}".format)
    environment.globals.update(
        COLOURS=COLOURS, MOST=MOST, Frame=Frame, shades=shades, facts=facts, wording=wording
    )
    return environment
