"""The endpoint beside an empty BentoML one: one worker each, one client, one connection kept open."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path

import orjson
import psutil
from assignable_flows.server import HOST, await_server, free_port
from assignable_serving.settings import JSON_LIMIT, TOKEN, UPLOAD_LIMIT

from assignable.environment import configure
from benchmarks.speed.command import ASSIGNABLE
from benchmarks.speed.measure import Work, medians, timed
from benchmarks.speed.tables import Sheet, duration, megabytes
from benchmarks.speed.workload import TARGET, WINDOW, Workload, frame, measurements

EMPTY = (
    sys.executable,
    "-m",
    "bentoml",
    "serve",
    "empty_service:Empty",
    "--working-dir",
    Path(__file__).parent,
)
# A value takes at most this many bytes in JSON or CSV.
VALUE_BYTES = 16


class Server:
    def __init__(self, process: subprocess.Popen[bytes], connection: HTTPConnection) -> None:
        self.process, self.connection = process, connection

    def post(self, path: str, body: bytes) -> bytes:
        self.connection.request("POST", path, body, {"Content-Type": "application/json"})
        response = self.connection.getresponse()
        answer = response.read()
        if response.status != 200:
            raise RuntimeError(f"{path} answered {response.status}: {answer!r}")
        return answer

    def worker_bytes(self) -> int:
        return max(child.memory_info().rss for child in psutil.Process(self.process.pid).children())


def run(workload: Workload) -> Iterator[Sheet]:
    sheet = Sheet(
        "HTTP", ("request", "rows", "variables", "median", "times the empty one", "worker's memory")
    )
    with _started(EMPTY, workload.folder) as empty:
        nothing = partial(empty.post, "/nothing", b"{}")
        for variables in sorted({width for _, width in workload.sizes()}):
            with _started((ASSIGNABLE, "serve", workload.model_file(variables)), workload.folder) as server:
                empty.connection.close()  # The server may have dropped it while it lay idle.
                for name, rows, request in _small_requests(server, variables):
                    ours, peer = medians(request, nothing, least=100, seconds=1)
                    memory = megabytes(server.worker_bytes())
                    sheet.add(name, rows, variables, duration(ours), f"{ours / peer:.2f}", memory)
                    if variables == TARGET[1] and "classify" not in name:
                        sheet.ratio(f"{name}, {rows} x 10 / empty endpoint", ours, peer, "at most", 2)
                server.post("/report", workload.csv(100, variables).read_bytes())  # Loads the file reader.
                for name, rows, request in _large_requests(server, variables, workload):
                    ours, _ = timed(request)
                    sheet.add(name, rows, variables, duration(ours), "", megabytes(server.worker_bytes()))
    yield sheet


def _small_requests(server: Server, variables: int) -> Iterator[tuple[str, int, Work]]:
    for fault, remark in ((False, ""), (True, " in a fault")):
        body = orjson.dumps({"rows": frame(WINDOW, variables, fault).to_dict("records")})
        yield f"/diagnose{remark}", WINDOW, partial(server.post, "/diagnose", body)
        yield f"/monitor{remark}", 1, _stream(server, frame(3000, variables, fault)[1500:].to_dict("records"))
    body = orjson.dumps({"windows": [measurements(WINDOW, variables, fault=True).tolist()]})
    yield "/classify", WINDOW, partial(server.post, "/classify", body)


def _large_requests(server: Server, variables: int, workload: Workload) -> Iterator[tuple[str, int, Work]]:
    for rows, width in workload.sizes((10_000, 100_000, 1_000_000), JSON_LIMIT / VALUE_BYTES):
        if width == variables:
            body = b'{"rows":%s}' % frame(rows, width, fault=True).to_json(orient="records").encode()
            yield "/diagnose", rows, partial(server.post, "/diagnose", body)
    for rows, width in workload.sizes((100, 100_000, 1_000_000), UPLOAD_LIMIT / VALUE_BYTES):
        if width == variables:
            yield (
                "/report",
                rows,
                partial(server.post, "/report", workload.csv(rows, width, True).read_bytes()),
            )


def _stream(server: Server, records: list[dict[str, float]]) -> Work:
    """The next row of a stream that has run long enough for its state to reach full size."""
    rows, state = cycle(records), None

    def send(count: int = 1) -> None:
        nonlocal state
        body = orjson.dumps({"rows": [next(rows) for _ in range(count)], "state": state})
        state = orjson.loads(server.post("/monitor", body))["state"]

    send(500)
    return send


@contextmanager
def _started(command: tuple[object, ...], folder: Path) -> Iterator[Server]:
    configure()
    port = free_port()
    words, log = [*map(str, command), "--host", HOST, "--port", str(port)], folder / f"server-{port}.log"
    environment = os.environ | {"BENTOML_HOME": str(folder / "bentoml"), TOKEN: ""}
    with ExitStack() as stack:
        output = stack.enter_context(log.open("wb"))
        process = stack.enter_context(subprocess.Popen(words, stdout=output, stderr=output, env=environment))
        stack.callback(process.terminate)
        await_server(process, f"http://{HOST}:{port}/readyz", log)
        yield Server(process, stack.enter_context(closing(HTTPConnection(HOST, port))))
