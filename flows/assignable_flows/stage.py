"""One stage of the pipeline, in processes that end with the run."""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path

from assignable.pipeline.graph import check_space, stage_command, stage_work
from assignable.pipeline.timing import StageTime
from assignable.workspace.folder import RUN
from assignable_flows.processes import supervised


def run_stage(root: Path, stage: str, lock: Path, settings: Mapping[str, str]) -> StageTime | None:
    """Have DVC bring a stage up to date while the run holds `lock`. None if it was."""
    command, needed = stage_command(stage)
    environment = {**os.environ, **settings, **needed, RUN: lock.name}
    start = time.time()
    with supervised(
        command, lock, cwd=root, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as dvc:
        output = _output(dvc, root)
    work = stage_work(root, stage, dvc.returncode, output)
    return None if work is None else StageTime(stage, start, time.time(), work)


def _output(process: subprocess.Popen[bytes], root: Path) -> str:
    while True:
        try:
            return process.communicate(timeout=0.5)[0].decode(errors="replace")
        except subprocess.TimeoutExpired:
            check_space(root)
