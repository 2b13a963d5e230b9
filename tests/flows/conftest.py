"""Real runs of the command, on small settings. Most start from a copy of one finished workspace."""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pandas as pd
import psutil
import pytest
from assignable_flows.processes import owner_lock, supervised
from assignable_flows.server import free_port
from filelock import FileLock

import assignable
from assignable.environment import configure
from assignable.probe import answers
from assignable.workspace.create import edit_params
from assignable.workspace.history import History

SMALL = {
    "generate.train": 600,
    "generate.validation": 200,
    "generate.test": 200,
    "classifiers": {"svc": {}, "likelihood": {}},
}
PATIENCE = 600
# A developer's own servers and stores must not receive the tests' runs.
_PRIVATE = ("PREFECT_", "MLFLOW_", "BENTOML_", "DVC_", "ASSIGNABLE_", "DASK_")
# The stages must set their own threads, as they do for a user.
_PRIVATE += ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")


@dataclass(frozen=True)
class Site:
    """A workspace as a user at a shell sees it."""

    root: Path
    settings: dict = field(default_factory=dict)

    @property
    def environment(self):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_PRIVATE)}
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        quiet = {"DO_NOT_TRACK": "1", "DVC_SITE_CACHE_DIR": str(self.root.parent / "dvc-site")}
        return inherited | quiet | {"PATH": path} | self.settings

    def shell(self, *command, status=0, **options):
        self.root.mkdir(exist_ok=True)
        done = subprocess.run(
            [*map(str, command)], cwd=self.root, env=self.environment, capture_output=True, text=True,
            timeout=PATIENCE, **options,
        )  # fmt: skip
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def assignable(self, *arguments, **options):
        return self.shell("assignable", *arguments, **options)

    def init(self, *arguments, **settings):
        self.assignable("init", ".", *arguments)
        self.set(SMALL | settings)

    def run(self):
        """The names of the stages that ran."""
        (self.root / "reports" / "timing.json").unlink(missing_ok=True)
        if "nothing was trained" in self.assignable("run").stderr:
            return set()
        return {stage["name"] for stage in self.read("reports/timing.json")["stages"]}

    @contextmanager
    def background(self, *command):
        """Yields a function that returns the command's output so far."""
        log = self.root.parent / f"background-{time.monotonic_ns()}.log"
        with owner_lock(log.with_suffix(".line")) as line, log.open("wb") as output:
            options = {"cwd": self.root, "env": self.environment, "stdout": output, "stderr": output}
            with supervised([*map(str, command)], line, **options) as process:

                def said():
                    assert process.poll() is None, log.read_text()
                    return log.read_text()

                yield said

    def set(self, settings):
        edit_params(self.root / "params.yaml", settings)

    def read(self, name):
        return json.loads((self.root / name).read_bytes())

    def copy(self, root, **settings):
        shutil.copytree(self.root, root, symlinks=True)
        return replace(self, root=root, settings=settings)

    @property
    def history(self):
        return History.load(self.root / "models")

    @property
    def scores(self):
        """The leaderboard without its timings."""
        board = self.read("reports/leaderboard.json")["classifiers"]
        timed = ("train_seconds", "latency_ms")
        return {name: {k: v for k, v in row.items() if k not in timed} for name, row in board.items()}

    @contextmanager
    def mlflow(self):
        with mock.patch.dict(os.environ, self.environment, clear=True):
            configure(self.root)
            import mlflow

            mlflow.set_tracking_uri(os.environ["MLFLOW_TRACKING_URI"])
            try:
                yield mlflow
            finally:
                mlflow.set_tracking_uri(None)

    def query(self, database, sql):
        with closing(sqlite3.connect(self.root / ".assignable" / database, timeout=60)) as connection:
            return connection.execute(sql).fetchall()

    def deliver(self, name, rows, shift=0, seed=0):
        """Rows of the champion's own process."""
        process = assignable.load(self.root).process
        values = np.random.default_rng(seed).multivariate_normal(process.mean, process.covariance, rows)
        table = pd.DataFrame(values + shift * process.sigma, columns=process.names)
        table.to_csv(self.root / "data/incoming" / name, index=False)

    def processes(self):
        """Those that work in this workspace."""
        found = psutil.process_iter(["cwd", "status", "cmdline"])
        return [
            p for p in found if p.info["cwd"] == str(self.root) and p.info["status"] != psutil.STATUS_ZOMBIE
        ]

    @staticmethod
    def until(condition, pause=0.1):
        deadline = time.monotonic() + PATIENCE
        while not (found := condition()):
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(pause)
        return found

    def until_up(self, url, said):
        """`said` is what `background` yields: it fails if the server has ended."""
        self.until(lambda: said() is not None and answers(url))

    @staticmethod
    def post(url, body, headers=()):
        headers = {"Content-Type": "application/json", **dict(headers)}
        request = urllib.request.Request(url, json.dumps(body).encode(), headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return json.load(response)


@pytest.fixture(scope="session")
def site_at():
    return Site


@pytest.fixture(scope="session")
def _made_once(tmp_path_factory, examples):
    """The first worker that asks makes the first run for all."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "first run"
    # In a folder whose name means something in a URL, and behind a proxy that refuses every call.
    site, output = Site(folder / "first" / "100%20 sure?" / "roller head"), folder / "printed.json"
    with FileLock(folder.with_suffix(".lock")):
        if not output.exists():
            shutil.rmtree(folder, ignore_errors=True)
            site.root.parent.mkdir(parents=True)
            site.init("--baseline", examples / "tool_wear.csv", "--baseline-rows", 24)
            with socket.socket() as proxy:
                proxy.bind(("127.0.0.1", 0))
                address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
                settings = {"http_proxy": address, "no_proxy": "", "NO_PROXY": ""}
                done = replace(site, settings=settings).assignable("run")
            site.copy(folder / "finished")
            output.write_text(json.dumps({"stdout": done.stdout, "stderr": done.stderr}))
    return site, SimpleNamespace(**json.loads(output.read_text())), Site(folder / "finished")


@pytest.fixture(scope="session")
def first_run(_made_once):
    """The roller head example where it had its first run, and what the command printed. For one test file."""
    return _made_once[:2]


@pytest.fixture(scope="session")
def finished(_made_once):
    """A copy of it, to copy and to read files from. Opening its databases would disturb those who copy."""
    return _made_once[2]


@pytest.fixture
def copied(finished, tmp_path):
    return finished.copy(tmp_path / "copy")


class _SharedPrefect(ExitStack):
    settings = None

    def start(self, home):
        port = free_port()
        url = f"http://127.0.0.1:{port}/api"
        site = Site(home, {"PREFECT_HOME": str(home), "PREFECT_SERVER_ANALYTICS_ENABLED": "false"})
        script = (
            "import signal; from assignable_flows.server import prefect_server\n"
            f"with prefect_server(port={port}): signal.pause()"
        )
        site.until_up(f"{url}/health", self.enter_context(site.background(sys.executable, "-c", script)))
        self.settings = {"PREFECT_API_URL": url}
        self.callback(setattr, self, "settings", None)


_shared = _SharedPrefect()


@pytest.fixture
def prefect(finished, tmp_path_factory):
    """The settings that name one server for many tests' runs, which spares each its start."""
    if _shared.settings is None:
        home = tmp_path_factory.mktemp("prefect")
        # A new database would go through all of Prefect's migrations.
        for part in finished.root.glob(".assignable/prefect/prefect.db*"):
            shutil.copy(part, home)
        _shared.start(home)
    return _shared.settings


def pytest_runtest_teardown(item, nextitem):
    """Left idle, the server would take its share of a core from all later tests."""
    if nextitem is None or nextitem.path.parent != item.path.parent:
        _shared.close()


@pytest.fixture
def hosted(copied, prefect):
    """A copy whose runs report to that server."""
    return replace(copied, settings=prefect)
