"""MLflow's page on a workspace's runs and models."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from assignable.environment import STATE, configure
from assignable.errors import InputError
from assignable.workspace.folder import Workspace
from assignable_flows.processes import owner_lock, supervised
from assignable_flows.server import HOST, await_server, free_port


def serve_ui(folder: Path, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve until interrupted; a shared MLflow server has a page of its own. `on_ready` hears the address."""
    configure(folder)
    store, state = os.environ["MLFLOW_TRACKING_URI"], folder.resolve() / STATE
    if store.startswith("http"):
        return on_ready(store)
    if not state.is_dir() or Workspace(folder.resolve()).store == "none":
        raise InputError(f"{folder.resolve()} has no runs to show yet. Make some with `assignable run`.")
    port = free_port(port)
    from assignable.pipeline.first_page import first_page

    page = first_page(Workspace(folder.resolve()).params.name if (folder / "params.yaml").exists() else None)
    command = [
        sys.executable,
        "-P",
        "-m",
        "mlflow",
        "server",
        "--backend-store-uri",
        store,
        "--no-serve-artifacts",
    ]
    command += ["--default-artifact-root", (state / "mlflow" / "artifacts").as_uri()]
    command += ["--host", HOST, "--port", str(port), "--workers", "1"]
    # The job runner serves features for language models, with several processes of its own.
    settings = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    log = state / "ui.log"
    with (
        owner_lock(state / f"ui-{port}.owner") as lock,
        log.open("wb") as output,
        supervised(command, lock, env=settings, cwd=state, stdout=output, stderr=output) as server,
    ):
        await_server(server, f"http://{HOST}:{port}/health", log)
        on_ready(f"http://{HOST}:{port}{page}")
        server.wait()
    raise RuntimeError(f"MLflow's server ended by itself. Its log is {log}.")
