"""Runs and models in MLflow. Call `environment.configure(workspace)` before importing it."""

import json
import re
import shutil
import tempfile
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, suppress
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

import mlflow
from mlflow.entities import Dataset, DatasetInput, Experiment, InputTag, Metric, Param, RunTag
from mlflow.entities.model_registry import ModelVersion
from mlflow.models import ModelSignature, infer_signature
from mlflow.types.schema import AnyType, ColSpec, Schema

from assignable.distribution import copy_package, requirements
from assignable.pipeline.mlflow_store import open_store

CHAMPION = "champion"
NOTE = "mlflow.note.content"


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
            params=[Param(*pair) for pair in _flat(params or {})],
            tags=[RunTag(name, str(value)) for name, value in (tags or {}).items()],
        )

    def log_curve(self, name: str, values: Iterable[float]) -> None:
        """A metric with one value for each step, from 1."""
        self.client.log_batch(self.id, [_metric(name, value, step) for step, value in enumerate(values, 1)])

    def log_file(self, path: Path, folder: str | None = None) -> None:
        """A file, or everything in a folder."""
        log = self.client.log_artifacts if path.is_dir() else self.client.log_artifact
        log(self.id, str(path), folder)

    def log_dataset(self, name: str, digest: str, context: str) -> None:
        """`digest` is DVC's hash."""
        dataset = Dataset(name, digest.removesuffix(".dir"), "local", json.dumps({"uri": name}))
        self.client.log_inputs(self.id, [DatasetInput(dataset, [InputTag("mlflow.data.context", context)])])

    def log_model(
        self,
        name: str,
        loader: str,
        path: Path,
        example: Any,
        answer: Any,
        tags: Mapping[str, str] | None = None,
    ) -> str:
        """Log a pyfunc model that module `loader` opens from `path`, without pickle. Returns its URI."""
        # Its hints on signatures are for us, not for a person who promotes a version.
        quiet = warnings.catch_warnings(action="ignore", category=UserWarning)
        with quiet, mlflow.start_run(self.id), tempfile.TemporaryDirectory() as scratch:
            return mlflow.pyfunc.log_model(
                name=name,
                loader_module=loader,
                data_path=str(path),
                code_paths=[str(copy_package("assignable", Path(scratch)))],
                signature=_signature(example, answer),
                pip_requirements=requirements(),
                tags=dict(tags or {}),
            ).model_uri


def _signature(example: Any, answer: Any) -> ModelSignature:
    """MLflow would refuse whole numbers where it expects floats or text, as counts and cavities are."""
    found = infer_signature(example, answer)
    if found.inputs.is_tensor_spec():
        return found
    return ModelSignature(
        Schema([ColSpec(AnyType(), name) for name in found.inputs.input_names()]), found.outputs
    )


class Tracker:
    """An experiment and a registered model of one name, in the store at MLFLOW_TRACKING_URI."""

    def __init__(self, name: str) -> None:
        self.name = name
        with open_store() as (self.client, artifacts):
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
        self,
        name: str,
        parent: Run | None = None,
        tags: Mapping[str, str] | None = None,
        span: tuple[float, float] | None = None,
    ) -> Iterator[Run]:
        """A run that ends as FINISHED, or as FAILED if the block raises. `span` is when its work was done."""
        nesting = {"mlflow.parentRunId": parent.id} if parent else {}
        start, end = (int(1000 * moment) for moment in span) if span else (None, None)
        created = self.client.create_run(self.experiment, start, {**nesting, **(tags or {})}, name)
        status = "FAILED"
        try:
            yield Run(self.client, created.info.run_id)
            status = "FINISHED"
        finally:
            self.client.set_terminated(created.info.run_id, status, end)

    def close_runs(self, tag: str, value: str) -> None:
        """Mark as KILLED the runs with this tag that a dead process left open."""
        query = f"attributes.status = 'RUNNING' and tags.`{tag}` = '{value}'"
        for run in self.client.search_runs([self.experiment], query):
            self.client.set_terminated(run.info.run_id, "KILLED")

    def versions(self) -> dict[str, ModelVersion]:
        """Those of the registered model, by their `identity` tag."""
        found = self.client.search_model_versions(f"name = '{self.name}'", max_results=10_000)
        return {each.tags.get("identity", ""): each for each in found}

    def register(self, model_uri: str, run: Run, tags: Mapping[str, str]) -> ModelVersion:
        """A new version of the registered model."""
        with mlflow.start_run(run.id), redirect_stderr(StringIO()):
            return mlflow.register_model(model_uri, self.name, tags=dict(tags))

    def describe_version(
        self, version: ModelVersion, run_name: str, words: str, tags: Mapping[str, str]
    ) -> None:
        """The version, and the run that it came from. The description comes last, and marks both as done."""
        for name, value in tags.items():
            self.client.set_model_version_tag(self.name, version.version, name, value)
        with suppress(mlflow.MlflowException):  # A user may have deleted the run.
            Run(self.client, str(version.run_id)).log(tags={NOTE: words, "mlflow.runName": run_name, **tags})
        self.client.update_model_version(self.name, version.version, words)

    def describe(self, tags: Mapping[str, str]) -> None:
        for name, value in tags.items():
            self.client.set_experiment_tag(self.experiment, name, value)

    def prune_models(self, keep: int) -> None:
        """Delete the classifiers' models of all but the last comparisons. Their runs and figures stay."""
        models = self.client.search_logged_models(
            [self.experiment],
            "tags.role = 'classifier'",
            order_by=[{"field_name": "creation_time", "ascending": False}],
            max_results=1000,
        )
        kept = [*dict.fromkeys(model.tags["comparison"] for model in models)][:keep]
        for model in (model for model in models if model.tags["comparison"] not in kept):
            if (place := urlparse(model.artifact_location)).scheme == "file":
                shutil.rmtree(url2pathname(place.path), ignore_errors=True)
            # A server frees the files at its next `mlflow gc`.
            self.client.delete_logged_model(model.model_id)

    def set_champion(self, version: str) -> None:
        self.client.set_registered_model_alias(self.name, CHAMPION, version)


def find_experiment(name: str | None) -> Experiment:
    """The experiment of that name, or else of the newest."""
    with open_store() as (client, _):
        found = client.get_experiment_by_name(name) if name else None
        return found or client.search_experiments(max_results=1, order_by=["creation_time DESC"])[0]


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in settings.items():
        if isinstance(value, Mapping) and value:
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield _key(f"{prefix}{name}"), str(value)[:500]


def _key(name: str) -> str:
    """Users' class names become parts of keys, where MLflow allows few characters."""
    return re.sub(r"[^\w. -]", "_", name)[:250]


def _metric(name: str, value: float, step: int = 0) -> Metric:
    return Metric(_key(name), float(value), int(time.time() * 1000), step)
