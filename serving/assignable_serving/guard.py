"""The outermost layer of the service: who may ask, for which paths, and with how large a body."""

import hmac
import re
from collections.abc import Collection
from functools import lru_cache

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from assignable_serving import settings

BODY_SIZE = "assignable.body_size"
HEALTH = frozenset({"/livez", "/healthz", "/readyz"})
# These hold no data. A browser must be able to fetch them in order to ask its user for the token.
STATIC = frozenset(
    {"/", "/upload.js", "/docs", "/static_content/swagger-ui.css", "/static_content/swagger-ui-bundle.js"}
)

_is_loopback = lru_cache(maxsize=64)(settings.is_loopback)


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": message}, status, headers)


class Guard:
    """Wraps the whole application, BentoML's metrics included: a path made up by a client
    would otherwise become a new time series."""

    def __init__(self, app: ASGIApp, paths: Collection[str], token: str | None) -> None:
        self.app = app
        self.paths = frozenset(paths) | HEALTH | STATIC
        self.token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        elif response := self._refuse(scope):
            await response(scope, receive, send)
        else:
            await self._pass_whole_body(scope, receive, send)

    def _refuse(self, scope: Scope) -> Response | None:
        path, headers = scope["path"], Headers(scope=scope)
        if path in HEALTH:
            return None
        if self.token is None:
            if not _is_local(scope, headers):
                return refusal(
                    403, f"Only this machine is served. To serve others, set {settings.TOKEN} on the server."
                )
        elif path not in STATIC and not _has_token(headers, self.token):
            message = "A valid token is needed, in the header 'Authorization: Bearer TOKEN'."
            return refusal(401, message, {"WWW-Authenticate": "Bearer"})
        if path not in self.paths:
            return refusal(404, "There is no such path. /docs describes the service.")
        if int(headers.get("content-length", 0)) > _limit(path):
            return _too_large(path)
        return None

    async def _pass_whole_body(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A chunked body states no length, so its bytes are counted as they arrive."""
        chunks, size, more = [], 0, True
        while more:
            message = await receive()
            if message["type"] == "http.disconnect":
                return
            chunks.append(message.get("body", b""))
            size += len(chunks[-1])
            more = message.get("more_body", False)
            if size > _limit(scope["path"]):
                await _too_large(scope["path"])(scope, receive, send)
                return
        pending = [{"type": "http.request", "body": b"".join(chunks)}]
        chunks.clear()

        async def replay() -> Message:
            return pending.pop() if pending else await receive()

        await self.app({**scope, BODY_SIZE: size}, replay, send)


def _has_token(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode("latin-1"), token.encode())


def _is_local(scope: Scope, headers: Headers) -> bool:
    """Judged per connection, so it holds whatever address the server was told to listen on.

    The Host and Origin headers shut out other sites' pages open in a browser on this machine.
    """
    host = headers.get("host", "localhost")
    addresses = [end[0] if end else "" for end in (scope.get("client"), scope.get("server"))]
    name = re.sub(r":\d+$", "", host).strip("[]")
    same_origin = headers.get("origin", f"://{host}").endswith(f"://{host}")
    return same_origin and all(map(_is_loopback, [*addresses, name]))


def _limit(path: str) -> int:
    return settings.UPLOAD_LIMIT if path == "/report" else settings.JSON_LIMIT


def _too_large(path: str) -> Response:
    return refusal(
        413,
        f"The body is larger than the limit of {_limit(path) // settings.MEGABYTE} MB. "
        "Send the rows in pieces to /monitor, or use `assignable diagnose`.",
    )
