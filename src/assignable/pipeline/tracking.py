"""The one module that talks to MLflow. Call `environment.configure(workspace)` before importing it."""

from __future__ import annotations

import json
import os
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import mlflow
import requests
from filelock import FileLock
from mlflow.entities import Metric, Param, RunTag

from assignable.errors import InputError

CHAMPION = "champion"
_SQLITE = "sqlite:///"
_PATH_COLUMNS = {
    "experiments": ["artifact_location"],
    "runs": ["artifact_uri"],
    "logged_models": ["artifact_location"],
    "model_versions": ["source", "storage_location"],
}


@dataclass(frozen=True)
class Run:
    """An open MLflow run."""

    client: mlflow.MlflowClient
    id: str

    def log(
        self,
        params: Mapping[str, Any] | None = None,
        metrics: Mapping[str, float] | None = None,
        tags: Mapping[str, Any] | None = None,
    ) -> None:
        self.client.log_batch(
            self.id,
            metrics=[_metric(name, value) for name, value in (metrics or {}).items()],
            params=[Param(_key(name), str(value)) for name, value in (params or {}).items()],
            tags=[RunTag(name, str(value)) for name, value in (tags or {}).items()],
        )

    def log_curve(self, name: str, values: Iterable[float]) -> None:
        """A metric with one value for each step, from 1."""
        self.client.log_batch(self.id, [_metric(name, value, step) for step, value in enumerate(values, 1)])

    def log_file(self, path: Path, folder: str | None = None) -> None:
        """A file, or everything in a folder."""
        log = self.client.log_artifacts if path.is_dir() else self.client.log_artifact
        log(self.id, str(path), folder)

    def log_model(self, name: str, loader: str, path: Path, example: Any, answer: Any) -> str:
        """Log a pyfunc model that module `loader` opens from `path`, without pickle. Returns its URI."""
        with mlflow.start_run(self.id):
            return mlflow.pyfunc.log_model(
                name=name,
                loader_module=loader,
                data_path=str(path),
                signature=mlflow.models.infer_signature(example, answer),
                pip_requirements=[f"assignable=={metadata.version('assignable')}"],
            ).model_uri


class Tracker:
    """An experiment and a registered model of one name, in the store at MLFLOW_TRACKING_URI."""

    def __init__(self, name: str) -> None:
        self.name = name
        with _store() as (self.client, artifacts):
            found = self.client.get_experiment_by_name(name)
            # Without the tag, MLflow's page asks what kind of experiment this is.
            tags = {"mlflow.experimentKind": "custom_model_development"}
            self.experiment = (
                found.experiment_id if found else self.client.create_experiment(name, artifacts, tags)
            )
        if found and found.lifecycle_stage == "deleted":
            self.client.restore_experiment(self.experiment)

    @contextmanager
    def run(
        self, name: str, parent: Run | None = None, tags: Mapping[str, str] | None = None
    ) -> Iterator[Run]:
        """A run that ends as FINISHED, or as FAILED if the block raises."""
        nesting = {"mlflow.parentRunId": parent.id} if parent else {}
        created = self.client.create_run(self.experiment, tags={**nesting, **(tags or {})}, run_name=name)
        status = "FAILED"
        try:
            yield Run(self.client, created.info.run_id)
            status = "FINISHED"
        finally:
            self.client.set_terminated(created.info.run_id, status)

    def close_runs(self, tag: str, value: str) -> None:
        """Mark as KILLED the runs with this tag that a dead process left open."""
        query = f"attributes.status = 'RUNNING' and tags.`{tag}` = '{value}'"
        for run in self.client.search_runs([self.experiment], query):
            self.client.set_terminated(run.info.run_id, "KILLED")

    def find_version(self, identity: str) -> str | None:
        query = f"name = '{self.name}' and tags.identity = '{identity}'"
        return next((str(found.version) for found in self.client.search_model_versions(query)), None)

    def register(self, model_uri: str, run: Run, tags: Mapping[str, str], description: str) -> str:
        """A new version of the registered model. `tags` must hold the `identity` to find it by."""
        if not self.client.search_registered_models(f"name = '{self.name}'"):
            self.client.create_registered_model(self.name)
        model_id = model_uri.removeprefix("models:/")
        created = self.client.create_model_version(
            self.name, model_uri, run.id, dict(tags), description=description, model_id=model_id
        )
        return str(created.version)

    def tag_version(self, version: str, tags: Mapping[str, str]) -> None:
        for name, value in tags.items():
            self.client.set_model_version_tag(self.name, version, name, value)

    def set_champion(self, version: str) -> None:
        self.client.set_registered_model_alias(self.name, CHAMPION, version)


def newest_experiment() -> str:
    with _store() as (client, _):
        return client.search_experiments(max_results=1, order_by=["creation_time DESC"])[0].experiment_id


@contextmanager
def _store() -> Iterator[tuple[mlflow.MlflowClient, str | None]]:
    """A client, and where new experiments keep their files if the store does not decide that."""
    uri = os.environ["MLFLOW_TRACKING_URI"]
    mlflow.set_tracking_uri(uri)
    if uri.startswith("http"):
        try:
            # MLflow's own retries take minutes to find that nobody listens.
            requests.get(f"{uri.rstrip('/')}/health", timeout=30)
        except requests.exceptions.SSLError:
            pass  # Somebody does, and MLflow has settings of its own for certificates.
        except requests.RequestException as error:
            raise InputError("The MLflow server that MLFLOW_TRACKING_URI names does not answer.") from error
    if not uri.startswith(_SQLITE):
        yield mlflow.MlflowClient(uri), None
        return
    database = Path(uri.removeprefix(_SQLITE)).resolve()
    with FileLock(database.with_suffix(".lock")):
        _prepare(database)
        yield mlflow.MlflowClient(uri), (database.parent / "artifacts").as_uri()


def _key(name: str) -> str:
    """Users' class names become parts of keys, where MLflow allows few characters."""
    return re.sub(r"[^\w. -]", "_", name)[:250]


def _metric(name: str, value: float, step: int = 0) -> Metric:
    return Metric(_key(name), float(value), int(time.time() * 1000), step)


def _prepare(database: Path) -> None:
    """Create the SQLite store, or make it follow a workspace that was moved or copied."""
    home, here = database.with_suffix(".json"), database.parent.as_uri()
    if not database.exists():
        # A schema migration that is cut short would leave a store that never opens.
        scratch = database.with_suffix(".new")
        scratch.unlink(missing_ok=True)
        mlflow.MlflowClient(f"{_SQLITE}{scratch}").search_experiments()
        home.write_text(json.dumps(here))
        scratch.replace(database)
    elif home.exists() and (before := json.loads(home.read_text())) != here:
        with closing(sqlite3.connect(database)) as connection, connection:
            for table, columns in _PATH_COLUMNS.items():
                for column in columns:
                    connection.execute(
                        f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (before, here)
                    )
        home.write_text(json.dumps(here))
