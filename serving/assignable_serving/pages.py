"""The pages for people. They stand in for BentoML's own front page, which loads a tracker."""

from pathlib import Path

from jinja2 import Template
from starlette.responses import Response
from starlette.routing import Route

from assignable.options import ARL0, BASELINE_EACH, BASELINE_ROWS, HEADING, READING, SPEC, STAGE
from assignable_serving.query import PASTED_SPECS, WITH_BASELINE

STATIC = Path(__file__).parent / "static"

# The report, shown in a frame, inherits this policy.
_POLICY = (
    "default-src 'none'; script-src 'self'{scripts}; connect-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; frame-src blob:; frame-ancestors 'self'; base-uri 'none'"
)


def routes() -> list[Route]:
    upload = Template(_text("upload.html"), autoescape=True).render(
        baseline_rows=BASELINE_ROWS,
        meanings=[option for option in WITH_BASELINE if option is not ARL0],
        with_baseline=(ARL0, BASELINE_EACH),
        stage=STAGE,
        reading=READING,
        spec=SPEC,
        specs=PASTED_SPECS,
        heading=HEADING,
    )
    return [
        _page("/", upload),
        _page("/upload.js", _text("upload.js"), "text/javascript"),
        _page("/docs", _text("docs.html"), scripts=" 'unsafe-inline'"),
    ]


def _text(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _page(path: str, text: str, media_type: str = "text/html", scripts: str = "") -> Route:
    headers = {"Content-Security-Policy": _POLICY.format(scripts=scripts), "Cache-Control": "no-cache"}

    async def respond(_: object) -> Response:
        return Response(text, headers=headers, media_type=media_type)

    return Route(path, respond)
