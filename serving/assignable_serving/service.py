"""The BentoML service: routes, and which work runs on which thread."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import anyio
import bentoml
import orjson
from bentoml._internal.utils.analytics.usage_stats import do_not_track
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from assignable.environment import configure
from assignable.errors import InputError, StaleStateError
from assignable_serving import answers, metrics, openapi, pages, query, settings
from assignable_serving.champion import Champion
from assignable_serving.guard import BODY_SIZE, Guard, refusal
from assignable_serving.in_use import mark_in_use
from assignable_serving.schemas import (
    SMALL_BODY,
    ClassifyRequest,
    DiagnoseRequest,
    MonitorRequest,
)
from assignable_serving.state import origin_of

PATHS = ("/diagnose", "/monitor", "/classify", "/report", "/model", "/metrics", "/docs.json", "/schema.json")
LONG_JOBS_AT_ONCE = 2

configure()
# `bentoml serve` has looked at the telemetry setting before it imports this module, and would not look again.
do_not_track.cache_clear()
site = Starlette(routes=pages.routes())


class GuardedService(bentoml.Service[Any]):
    def to_asgi(self, is_main: bool = True) -> Any:
        return Guard(super().to_asgi(is_main), PATHS, settings.token())


@bentoml.service(
    name="assignable",
    service_class=GuardedService,
    workers=settings.workers(),
    traffic={"timeout": 120},
    # BentoML would listen on every address. That stays its default only where a token guards the service.
    http={} if settings.token() else {"host": settings.LOOPBACK},
    logging={"access": {"enabled": False}},
)
@bentoml.asgi_app(site)
class Assignable:
    """Tells whether a process is in control and, if not, since when, where, how and why."""

    def __init__(self) -> None:
        source = settings.model_path()
        bento = bentoml.server_context.bento_name if settings.is_bundled() else None
        mark_in_use(settings.bundled_path())
        self.champion = Champion(source)
        self.origin = origin_of(bento or str(self.champion.file))
        self.long_jobs = anyio.CapacityLimiter(LONG_JOBS_AT_ONCE)
        site.add_route("/model", self._model)
        site.add_route("/docs.json", self._openapi)
        site.add_route("/report", self._report, methods=["POST"])
        logging.getLogger("bentoml._internal.server.http_app").addFilter(_is_our_fault)
        threading.Thread(target=_stop_when_orphaned, args=(os.getppid(),), daemon=True).start()

    @bentoml.api(input_spec=DiagnoseRequest)
    async def diagnose(self, ctx: bentoml.Context, **request: Any) -> dict[str, Any]:
        """Judge a stretch of rows, as `assignable diagnose --json` does."""
        return await self._answer("diagnose", partial(answers.diagnose, **request), ctx)

    @bentoml.api(input_spec=MonitorRequest)
    async def monitor(self, ctx: bentoml.Context, **request: Any) -> dict[str, Any]:
        """Judge the next rows of a stream."""
        return await self._answer("monitor", partial(answers.monitor, **request, origin=self.origin), ctx)

    @bentoml.api(input_spec=ClassifyRequest)
    async def classify(self, ctx: bentoml.Context, **request: Any) -> dict[str, Any]:
        """Name the pattern in each window."""
        return await self._answer("classify", partial(answers.classify, **request), ctx)

    async def _answer(self, endpoint: str, work: Callable[..., answers.Answer], ctx: bentoml.Context) -> Any:
        diagnoser = await self.champion.current()
        try:
            if ctx.request.scope[BODY_SIZE] <= SMALL_BODY:
                answer = work(diagnoser)
            else:
                answer = await self._in_thread(work, diagnoser)
        except InputError as error:
            response = refusal(409 if isinstance(error, StaleStateError) else 400, str(error))
            ctx.response.status_code = response.status_code
            return response
        metrics.count(endpoint, answer)
        return _json(answer)

    async def _report(self, request: Request) -> Response:
        try:
            asked = query.parse(request.query_params)
            diagnoser = await self.champion.current()
            html = await self._in_thread(answers.report, diagnoser, await request.body(), asked)
        except InputError as error:
            return refusal(400, str(error))
        return HTMLResponse(html, headers={"Cache-Control": "no-store"})

    async def _model(self, _: Request) -> Response:
        diagnoser = await self.champion.current()
        return _json(
            diagnoser.describe() | {"loaded_at": self.champion.loaded.at, "problem": self.champion.problem}
        )

    async def _openapi(self, _: Request) -> Response:
        return _json(await self._in_thread(openapi.describe, await self.champion.current(), self.origin))

    async def __metrics__(self, requests: str) -> str:
        diagnoser = await self.champion.current()
        return requests + metrics.model_gauges(diagnoser.fingerprint, self.champion.problem is not None)

    async def _in_thread(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """Keeps the worker free for health checks and small requests."""
        return await anyio.to_thread.run_sync(work, *arguments, limiter=self.long_jobs)


def _json(content: Any) -> Response:
    """orjson writes a missing score as null, where the standard library would write invalid JSON."""
    return Response(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), media_type="application/json")


def _stop_when_orphaned(supervisor: int) -> None:
    """After kill -9 of the supervisor, a worker would hold the port against the next start."""
    while os.getppid() == supervisor:
        time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)


def _is_our_fault(record: logging.LogRecord) -> bool:
    """BentoML logs a traceback for every malformed request, which would bury the real faults."""
    return not (record.exc_info and isinstance(record.exc_info[1], ValidationError))
