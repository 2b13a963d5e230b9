"""A workspace: the folder that holds a process's data, settings, models and reports."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from assignable.arrays import atomic_write
from assignable.environment import STATE, configure, sqlite_url
from assignable.errors import InputError
from assignable.workspace.params import Params, load_params

RUN = "ASSIGNABLE_RUN"
"""Names, in a stage's environment and as a tag on its records, the run that the stage belongs to."""


@dataclass(frozen=True)
class Workspace:
    """Nothing in it refers to where it lies, so it can be moved."""

    root: Path

    @classmethod
    def open(cls, folder: str | Path) -> Workspace:
        """Also points the libraries' state at it."""
        root = Path(folder).resolve()
        for name in ("params.yaml", "dvc.yaml"):
            if not (root / name).is_file():
                raise InputError(
                    f"{root} is not a workspace: it has no {name}. "
                    "Make one with `assignable init DIR --baseline FILE`."
                )
        configure(root)
        return cls(root)

    @cached_property
    def params(self) -> Params:
        return load_params(self.root / "params.yaml")

    @property
    def data(self) -> Path:
        return self.root / self.params.data.folder

    @property
    def build(self) -> Path:
        return self.root / "build"

    @property
    def models(self) -> Path:
        return self.root / "models"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def state(self) -> Path:
        return self.root / STATE

    @property
    def store(self) -> str:
        """Tells one MLflow store from another, without the password that its address may hold."""
        uri = os.environ["MLFLOW_TRACKING_URI"]
        if uri == sqlite_url(self.state / "mlflow" / "mlflow.db"):
            return "workspace" if (self.state / "mlflow" / "mlflow.db").exists() else "none"
        return hashlib.sha256(re.sub(r"//[^/]*@", "//", uri).encode()).hexdigest()[:12]

    @property
    def latest_bento(self) -> str | None:
        """The tag that NAME:latest stands for."""
        pointer = Path(os.environ["BENTOML_HOME"], "bentos", self.params.name, "latest")
        return f"{self.params.name}:{pointer.read_text().strip()}" if pointer.exists() else None

    def files(self, name: str | None) -> list[Path]:
        """The tables that a setting names in the data folder: one file, a folder's files, or none."""
        if name is None or not (path := self.data / name).exists():
            return []
        found = sorted(path.iterdir()) if path.is_dir() else [path]
        return [file for file in found if file.is_file() and is_meant(file.name)]

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """One run, promotion or rollback at a time. The system frees the lock if its holder is killed."""
        from filelock import FileLock, Timeout

        try:
            held = FileLock(self.state / "busy.lock").acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"The workspace {self.root} is busy: another run, promotion or rollback is using it. "
                "Try again when that has ended."
            ) from None
        with held:
            yield

    def holding_record(self) -> AbstractContextManager[Any]:
        """DVC rewrites dvc.lock in place whenever a stage ends, which may be while another reads it."""
        from filelock import FileLock

        return FileLock(self.state / "record.lock")


def named_file(workspace: Workspace, setting: str, name: str | None) -> Path | None:
    if name is None:
        return None
    if not (path := workspace.data / name).is_file():
        raise InputError(f"params.yaml: {setting} names {name}, which is not a file in {workspace.data}.")
    return path


def measurements_file(workspace: Workspace) -> Path | None:
    """The file that params.yaml has diagnosed, apart from deliveries."""
    data = workspace.params.data
    if data.measurements or not any(data.part):
        return named_file(workspace, "data.measurements", data.measurements)
    return named_file(workspace, "data.baseline", data.baseline)


def is_meant(name: str) -> bool:
    """Editors, Excel, copying tools and file managers leave files of their own beside the real ones."""
    return not name.startswith((".", "~")) and name.lower() not in ("thumbs.db", "desktop.ini")


def run_tag() -> dict[str, str]:
    """Marks a record as this run's, so that the next run can close it if this one dies."""
    return {RUN: os.environ[RUN]} if RUN in os.environ else {}


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, document: Any) -> None:
    with atomic_write(path) as scratch:
        scratch.write_text(json.dumps(document, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def file_digest(path: Path) -> str:
    """The MD5 under which DVC stores the file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
