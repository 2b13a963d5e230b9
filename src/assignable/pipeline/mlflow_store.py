"""MLflow's store: finding that it answers, and keeping a SQLite one fit to open."""

import json
import os
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import unquote

import mlflow
import requests
from filelock import FileLock

from assignable.environment import STATE, sqlite_url
from assignable.errors import InputError

_SQLITE = "sqlite:///"
_PATH_COLUMNS = {
    "experiments": ["artifact_location"],
    "runs": ["artifact_uri"],
    "logged_models": ["artifact_location"],
    "model_versions": ["source", "storage_location"],
}


@contextmanager
def open_store() -> Iterator[tuple[mlflow.MlflowClient, str | None]]:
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
    database = Path(unquote(uri.removeprefix(_SQLITE))).resolve()
    with FileLock(database.with_suffix(".lock")):
        _prepare(database)
        yield mlflow.MlflowClient(uri), (database.parent / "artifacts").as_uri()


def _prepare(database: Path) -> None:
    """Create the store, or make it follow an upgrade of MLflow and a workspace that was moved or copied."""
    home, here = database.with_suffix(".json"), database.parent.as_uri()
    # A schema migration that is cut short would leave a store that never opens, so it works on a copy.
    scratch, release = database.with_suffix(".new"), database.with_suffix(".version")
    scratch.unlink(missing_ok=True)
    if not database.exists():
        mlflow.MlflowClient(sqlite_url(scratch)).search_experiments()
        home.write_text(json.dumps(here))
        scratch.replace(database)
        release.write_text(mlflow.__version__)
    # A store of the user's own may serve other installations, which an upgrade would lock out.
    if STATE in database.parts and not (release.exists() and release.read_text() == mlflow.__version__):
        _upgrade(database, scratch)
        release.write_text(mlflow.__version__)
    if home.exists() and (before := json.loads(home.read_text())) != here:
        with closing(sqlite3.connect(database)) as connection, connection:
            for table, columns in _PATH_COLUMNS.items():
                for column in columns:
                    connection.execute(
                        f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (before, here)
                    )
        home.write_text(json.dumps(here))


def _upgrade(database: Path, scratch: Path) -> None:
    with closing(sqlite3.connect(database)) as old, closing(sqlite3.connect(scratch)) as copy:
        old.backup(copy)
    command = [sys.executable, "-P", "-m", "mlflow", "db", "upgrade", sqlite_url(scratch)]
    if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise InputError(f"MLflow {mlflow.__version__} cannot take over {database}: {cause}")
    scratch.replace(database)
