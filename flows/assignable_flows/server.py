"""A real Prefect server for a flow to report to, and the place where its tasks run.

Prefect's own temporary server starts more slowly, loses task history and cannot schedule.
"""

from __future__ import annotations

import os
import socket
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from assignable.environment import STATE, collect_rarely, sqlite_url
from assignable.errors import InputError
from assignable.probe import answers
from assignable_flows.processes import is_held, owner_lock, supervised

if TYPE_CHECKING:
    from prefect.task_runners import TaskRunner

HOST = "127.0.0.1"
START_SECONDS = 300
_API = "PREFECT_API_URL"
_ALWAYS = {
    "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING",
    # Even with no blocks to register, the memo would import every plug-in, and so Dask.
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}
_FOR_ONE_RUN = {"PREFECT_SERVER_UI_ENABLED": "false"} | {
    f"PREFECT_SERVER_SERVICES_{service}_ENABLED": "false"
    for service in ("SCHEDULER", "LATE_RUNS", "FOREMAN", "PAUSE_EXPIRATIONS", "REPOSSESSOR", "TRIGGERS")
}


def free_port(wanted: int = 0) -> int:
    """The wanted port, or any for 0."""
    try:
        with socket.create_server((HOST, wanted)) as probe:
            return probe.getsockname()[1]
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on port {wanted}: {error}. Choose another with --port.") from None


def await_server(process: subprocess.Popen[bytes], url: str, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not answers(url):
        if process.poll() is not None or time.monotonic() > deadline:
            raise InputError(f"The server for {url} did not start. Its log is {log}.")
        time.sleep(0.05)


@contextmanager
def prefect_server(
    *, lasting: bool = False, port: int | None = None, meanwhile: Callable[[], object] = lambda: None
) -> Iterator[str]:
    """Point Prefect at a server for the length of the block, and yield the address of its API.

    The server is the one that PREFECT_API_URL names, else the workspace's lasting one, else a new one that
    ends with the block. Call `environment.configure(workspace)` first.

    Args:
        lasting: a new server also schedules, serves its page and lets other runs join.
        meanwhile: work to do while a new server starts.
    """
    home = Path(os.environ["PREFECT_HOME"])
    with ExitStack() as stack:
        if os.environ.get(_API) or is_held(home / "lasting.url"):
            url = os.environ.get(_API) or (home / "lasting.url").read_text()
            meanwhile()
        else:
            url = stack.enter_context(_new_server(home, lasting, free_port(port or 0), meanwhile))
        stack.enter_context(_pointed_at(url))
        yield url


@contextmanager
def _new_server(home: Path, lasting: bool, port: int, meanwhile: Callable[[], object]) -> Iterator[str]:
    origin, log = f"http://{HOST}:{port}", home / "server.log"
    # By default any web page that the user opens could call the API.
    settings = _ALWAYS | {"PREFECT_SERVER_CORS_ALLOWED_ORIGINS": origin, _API: f"{origin}/api"}
    settings |= {"PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui")} if lasting else _FOR_ONE_RUN
    ours = home.parent.name == STATE
    if ours and not any(name.endswith("DATABASE_CONNECTION_URL") for name in os.environ):
        # Prefect would put the path into a URL as it is.
        settings["PREFECT_SERVER_DATABASE_CONNECTION_URL"] = sqlite_url(
            home / "prefect.db", "sqlite+aiosqlite"
        )
    command = [sys.executable, "-m", "uvicorn", "--factory", f"{__name__}:create_app"]
    command += ["--host", HOST, "--port", str(port), "--no-access-log", "--timeout-graceful-shutdown", "2"]
    with ExitStack() as stack:
        lock = stack.enter_context(owner_lock(home / f"{uuid.uuid4().hex}.owner"))
        stack.callback(lock.unlink, missing_ok=True)
        with _creating_database(home) if ours else nullcontext(), log.open("wb") as output:
            server = stack.enter_context(
                supervised(command, lock, env=os.environ | settings, stdout=output, stderr=output)
            )
            meanwhile()
            await_server(server, f"{origin}/api/health", log)
        if lasting:
            (home / "lasting.url").write_text(f"{origin}/api")
            stack.enter_context(owner_lock(home / "lasting.url"))
        yield f"{origin}/api"


def create_app() -> Any:
    """Prefect's application, in the server's own process."""
    collect_rarely()
    from prefect.server.api import server

    return server.create_app()


@contextmanager
def _creating_database(home: Path) -> Iterator[None]:
    """A first start that is cut short leaves half a schema, on which no later server would start.

    For the workspace's own home only: what lies in a user's home may be another server's.
    """
    unfinished = home / "first-start"
    with FileLock(home / "start.lock"):
        if unfinished.exists() or not (home / "prefect.db").exists():
            unfinished.touch()
            for part in home.glob("prefect.db*"):
                part.unlink()
        yield
        unfinished.unlink(missing_ok=True)


@contextmanager
def _pointed_at(url: str) -> Iterator[None]:
    from prefect.client.orchestration import get_client
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import PREFECT_API_URL, temporary_settings

    before = os.environ.get(_API, "")
    os.environ[_API] = url
    try:
        with temporary_settings({PREFECT_API_URL: url}):
            with get_client(sync_client=True) as client:
                if error := client.api_healthcheck():
                    raise InputError(f"The Prefect server that {_API} names does not answer: {error}")
            try:
                yield
            finally:
                # Task states and logs travel in the background, and must arrive before the server stops.
                EventsWorker.drain_all(timeout=10)
                APILogWorker.drain_all(timeout=10)
    finally:
        os.environ[_API] = before
        if not before:
            del os.environ[_API]


def task_runner(dask: str | None = None, workers: int | None = None) -> TaskRunner[Any]:
    """Threads on this machine; or Dask, given a scheduler's address or "local" for a cluster started here."""
    workers = workers or usable_cores()
    if dask is None:
        from prefect.task_runners import ThreadPoolTaskRunner

        return ThreadPoolTaskRunner(max_workers=workers)

    from prefect_dask import DaskTaskRunner

    if dask != "local":
        return DaskTaskRunner(address=dask)
    cluster = {"n_workers": workers, "threads_per_worker": 1, "host": HOST, "dashboard_address": f"{HOST}:0"}
    return DaskTaskRunner(cluster_kwargs=cluster)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
