"""Start the service in this process, for `assignable serve`."""

import os
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import assignable
from assignable.environment import configure
from assignable.errors import InputError
from assignable.probe import answers
from assignable_serving import settings

_REACHED_AT = {"0.0.0.0": settings.LOOPBACK, "::": "::1"}


def serve(source: Path, host: str, port: int, workers: int | None, on_ready: Callable[[str], None]) -> None:
    """Serve a model file or a workspace's champion until interrupted. `on_ready` gets the URL."""
    if not settings.is_loopback(host) and settings.token() is None:
        raise InputError(
            f"Serving on {host} opens the model to other machines, so it needs a token: "
            f"set {settings.TOKEN} to a long random text."
        )
    workers = workers or settings.workers()
    assignable.load(source)  # A bad model is one message here, instead of a traceback from every worker.
    host, port = _free_address(host, port)
    # A folder of its own keeps two servers' metrics apart, and the workspace off the workers' import path.
    with tempfile.TemporaryDirectory(prefix="assignable-serve-") as home:
        os.environ.update(
            {settings.MODEL: str(source.absolute()), settings.WORKERS: str(workers), "BENTOML_HOME": home}
        )
        os.environ.setdefault("BENTOML_VERBOSITY", "-1")
        configure()
        from assignable_serving.service import Assignable

        service: Any = Assignable  # The decorator has made the class a bentoml.Service.
        service.working_dir = home
        threading.Thread(target=_announce, args=(host, port, on_ready), daemon=True).start()
        service.serve_http(host=host, port=port)


def _free_address(host: str, port: int) -> tuple[str, int]:
    """The numeric address that BentoML wants; port 0 becomes any free port."""
    host = settings.LOOPBACK if host == "localhost" else host
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return probe.getsockname()[:2]
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}. See --host and --port.") from None


def _announce(host: str, port: int, on_ready: Callable[[str], None]) -> None:
    host = _REACHED_AT.get(host, host)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    while not answers(f"{url}/readyz"):
        time.sleep(0.1)
    on_ready(url)
