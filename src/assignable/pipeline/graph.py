"""The one module that talks to DVC: what is out of date, and how one stage is run."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from assignable.errors import InputError
from assignable.pipeline.lineage import code_identity
from assignable.workspace.folder import Workspace, read_json

REPORT = "assignable-stage-report "
RESERVE = 10_000_000
_FULL_DISK = ("No space left on device", "Disk quota exceeded", "database or disk is full", "File too large")


@dataclass(frozen=True)
class Plan:
    """`needs` maps each stage, in the order of dvc.yaml, to the stages whose outputs it reads."""

    needs: dict[str, list[str]]
    stale: list[str]


@contextmanager
def _repository(workspace: Workspace) -> Iterator[Any]:
    import logging
    from contextlib import chdir

    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    if not (workspace.root / ".dvc").is_dir():
        # DVC would go on to a repository in some parent folder.
        raise InputError(
            f"{workspace.root} has no .dvc folder. Copy it along with the rest of the workspace."
        )
    for name in ("dvc", "dvc_data", "dvc_objects"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        with chdir(workspace.root), Repo() as repo:
            yield repo
    except DvcException as error:
        raise InputError(f"DVC: {error}" + (f" ({error.__cause__})" if error.__cause__ else "")) from error


def plan(workspace: Workspace) -> Plan:
    """Version the data folder as it now is, and find the stages that are out of date."""
    folder = workspace.params.data.folder
    if not workspace.data.is_dir():
        raise InputError(
            f"There is no data folder {workspace.data}. If DVC has a remote, `dvc pull` restores it."
        )
    _forget_what_changed_outside(workspace)
    with _repository(workspace) as repo:
        pointer = f"{Path(folder)}.dvc"
        stale = repo.status()
        if pointer in stale or not Path(pointer).exists():
            repo.add(folder, relink=False)
        graph = repo.index.graph
        stages = {stage: stage.addressing for stage in repo.index.stages if stage.cmd}
        needs = {
            name: [stages[s] for s in graph.successors(stage) if s in stages]
            for stage, name in stages.items()
        }
    return Plan(needs, [name for name in needs if name in stale])


def _forget_what_changed_outside(workspace: Workspace) -> None:
    """DVC sees neither the installed code nor MLflow's store. Removing its file reruns the stage."""
    store = {"store": workspace.store}
    for name, facts in (("code", code_identity()), ("registered", store), ("tracked", store)):
        path = workspace.build / f"{name}.json"
        if path.exists() and not facts.items() <= read_json(path).items():
            path.unlink()


def is_readable(path: Path) -> bool:
    """Whether dvc.lock or a .dvc file is whole. DVC rewrites them in place, so a crash can cut one short."""
    from dvc.exceptions import DvcException
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA, COMPILED_SINGLE_STAGE_SCHEMA
    from dvc.utils.strictyaml import load

    schema = COMPILED_LOCKFILE_SCHEMA if path.suffix == ".lock" else COMPILED_SINGLE_STAGE_SCHEMA
    try:
        return bool(load(str(path), schema)[0])
    except DvcException:
        return False


def check_space(root: Path) -> None:
    """On a full disk DVC retries a write to its index without end, so a run stops just short of one."""
    if shutil.disk_usage(root).free < RESERVE:
        raise InputError(
            f"The disk of {root} has under {RESERVE // 10**6} MB left. Free some space and run again."
        )


def stage_command(stage: str) -> tuple[list[str], dict[str, str]]:
    """The command by which DVC brings one stage up to date, and what it needs in its environment."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    command = [sys.executable, "-P", "-m", "dvc", "--wait-for-lock", "repro", "--single-item", stage]
    # DVC starts stages through $SHELL, and a login shell's start-up files may put another Python first.
    return command, {"PATH": path, "SHELL": "/bin/sh"}


def stage_work(root: Path, stage: str, status: int, output: str) -> float | None:
    """From that command's status and output: the seconds of work, None if there was none, or its error."""
    reports = [json.loads(row.removeprefix(REPORT)) for row in output.splitlines() if row.startswith(REPORT)]
    log = Workspace(root).state / "logs" / f"{stage}.log"
    if reports or status:
        with suppress(OSError):
            log.parent.mkdir(exist_ok=True)
            log.write_text(output, encoding="utf-8")
    if not status:
        return reports[0]["work"] if reports else None
    if cause := next((text for text in _FULL_DISK if text in output), None):
        raise InputError(f"Stage {stage} could not write: {cause}. Free some space and run again.")
    if reports and reports[0]["problem"]:
        raise InputError(f"Stage {stage}: {reports[0]['problem']}")
    raise RuntimeError(f"Stage {stage} failed. The end of {log}:\n" + "\n".join(output.splitlines()[-15:]))
