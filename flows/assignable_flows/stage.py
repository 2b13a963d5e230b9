"""One stage of the pipeline, in a worker process that ends with the run."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from assignable.errors import InputError
from assignable.pipeline.execution import PROGRESS
from assignable.pipeline.timing import StageTime
from assignable.workspace.folder import RUN, Workspace
from assignable_flows.processes import is_held, supervised

_FULL_DISK = ("No space left on device", "Disk quota exceeded", "database or disk is full", "File too large")


@dataclass(frozen=True)
class Job:
    """`lock` is the run's owner lock, and `settings` what the stage needs in its environment."""

    stage: str
    command: str
    folder: str
    root: Path
    lock: Path
    settings: Mapping[str, str]

    @property
    def log(self) -> Path:
        return Workspace(self.root).state / "logs" / f"{quote(self.stage, safe='@')}.log"

    def progress(self) -> str | None:
        """What the stage last said of how far it has got."""
        lines = self.log.read_text(errors="replace").splitlines() if self.log.exists() else []
        return next(
            (line.removeprefix(PROGRESS) for line in reversed(lines) if line.startswith(PROGRESS)), None
        )


class _Worker:
    def __init__(self, job: Job) -> None:
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
        environment = {**os.environ, **job.settings, "PATH": path, RUN: job.lock.name}
        command = [sys.executable, "-P", "-m", "assignable_flows.worker"]
        self.lock, self._stack = job.lock, ExitStack()
        with job.log.open("ab") as output:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": output}
            self._process = self._stack.enter_context(
                supervised(command, job.lock, cwd=job.root, env=environment, bufsize=0, **pipes)
            )

    def ask(self, job: Job) -> dict | None:
        """None if the process has died."""
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps([job.command, job.folder, str(job.log)]).encode() + b"\n")
        return json.loads(self._process.stdout.readline() or "null")

    def close(self) -> None:
        with self._stack:
            self._process.communicate()


# Those of this process, which may be one of Dask's.
_idle: list[_Worker] = []
_choosing = threading.Lock()


def run_stage(job: Job) -> StageTime:
    start = time.time()
    job.log.parent.mkdir(exist_ok=True)
    job.log.write_bytes(b"")
    dismiss_workers()
    with _choosing:
        ours = [worker for worker in _idle if worker.lock == job.lock]
        worker = _idle.pop(_idle.index(ours[-1])) if ours else _Worker(job)
    if (answer := worker.ask(job)) and "work" in answer:
        _idle.append(worker)
        return StageTime(job.stage, start, time.time(), answer["work"])
    worker.close()
    output = job.log.read_text(errors="replace")
    if cause := next((text for text in _FULL_DISK if text in f"{output}{answer}"), None):
        raise InputError(f"Stage {job.stage} could not write: {cause}. Free some space and run again.")
    if answer and answer["problem"]:
        raise InputError(f"Stage {job.stage}: {answer['problem']}")
    how = "failed" if answer else "ended with its process, which was stopped or ran out of memory"
    raise RuntimeError(
        f"Stage {job.stage} {how}. The end of {job.log}:\n" + "\n".join(output.splitlines()[-15:])
    )


def dismiss_workers(lock: Path | None = None) -> None:
    """Those of this run, and of runs that have ended."""
    with _choosing:
        for worker in [worker for worker in _idle if worker.lock == lock or not is_held(worker.lock)]:
            _idle.remove(worker)
            worker.close()
