"""Real servers for the tests, on free ports of 127.0.0.1."""

import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
from assignable_flows.processes import owner_lock, supervised
from assignable_flows.server import await_server, free_port

from assignable.diagnoser.saved import CHAMPION

BIN = Path(sys.executable).parent


@dataclass(frozen=True)
class Server:
    url: str
    folder: Path
    process: subprocess.Popen

    def client(self, **options):
        return httpx.Client(base_url=self.url, timeout=120, trust_env=False, **options)

    def promote(self, diagnoser):
        diagnoser.save(self.folder / CHAMPION)

    @property
    def log(self):
        return (self.folder / "server.log").read_text()


@contextmanager
def running(program, *words, folder, **environment):
    port, log = free_port(), folder / "server.log"
    command = [str(BIN / program), "serve", *map(str, words), "--port", str(port)]
    clean = {
        name: value for name, value in os.environ.items() if not name.startswith(("ASSIGNABLE_", "BENTOML_"))
    }
    options = {"cwd": folder, "env": clean | {"BENTOML_DO_NOT_TRACK": "true"} | environment}
    with (
        log.open("wb") as output,
        owner_lock(folder / "owner_lock") as line,
        supervised(command, line, stdout=output, stderr=output, **options) as process,
    ):
        await_server(process, f"http://127.0.0.1:{port}/readyz", log)
        yield Server(f"http://127.0.0.1:{port}", folder, process)
