"""The pages for people. They stand in for BentoML's own front page, which loads a tracker."""

from pathlib import Path

from starlette.responses import FileResponse
from starlette.routing import Route

STATIC = Path(__file__).parent / "static"

# The report, shown in a frame, inherits this policy.
_POLICY = (
    "default-src 'none'; script-src 'self'{scripts}; connect-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; frame-src blob:; frame-ancestors 'self'; base-uri 'none'"
)


def routes() -> list[Route]:
    return [
        _file("/", "upload.html"),
        _file("/upload.js", "upload.js"),
        _file("/docs", "docs.html", scripts=" 'unsafe-inline'"),
    ]


def _file(path: str, name: str, scripts: str = "") -> Route:
    headers = {"Content-Security-Policy": _POLICY.format(scripts=scripts), "Cache-Control": "no-cache"}

    async def respond(_: object) -> FileResponse:
        return FileResponse(STATIC / name, headers=headers)

    return Route(path, respond)
