"""The retraining flow, and its schedule.

Run as a program, this module serves the schedule. `schedule` supervises it, so that neither it nor a run
that it has started outlives the command.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from datetime import datetime
from typing import Any

from prefect import flow, get_run_logger
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from assignable.errors import InputError
from assignable.workspace.folder import Workspace
from assignable.workspace.history import History
from assignable_flows.processes import is_held, owner_lock, supervised
from assignable_flows.run import run_workspace
from assignable_flows.server import prefect_server

_POLL_SECONDS = 3


@flow(name="assignable-retraining", persist_result=False)
def retrain(folder: str) -> None:
    """Take in the workspace's new measurements and confirmed incidents, if any, and train a challenger."""
    workspace, logger = Workspace.open(folder), get_run_logger()

    def say(subject: str, news: str) -> None:
        logger.info("%s: %s", subject, news)
        print(f"{datetime.now():%Y-%m-%d %H:%M:%S}  {subject}: {news}", flush=True)

    try:
        known = len(History.load(workspace.models).events)
        stages = run_workspace(workspace, say)
    except Exception as error:
        say("failed", str(error))
        raise
    for event in History.load(workspace.models).events[known:]:
        say(f"version {event.version}", f"{event.action}. {event.reason}")
    say("finished", f"{len(stages)} stages ran" if stages else "nothing new, nothing trained")


def _deployment(workspace: Workspace, cron: str, timezone: str, **options: Any) -> Any:
    try:
        return retrain.to_deployment(
            workspace.params.name,
            schedule=Cron(cron, timezone=timezone),
            parameters={"folder": str(workspace.root)},
            entrypoint_type=EntrypointType.MODULE_PATH,
            **options,
        )
    except ValueError as error:
        raise InputError(
            f"{cron!r} in time zone {timezone!r} is no schedule. Give five cron fields, such as '0 2 * * *', "
            "and a zone such as Europe/Berlin."
        ) from error


def schedule(
    workspace: Workspace, cron: str, timezone: str, port: int | None, on_ready: Callable[[str], None]
) -> None:
    """Serve the flow until interrupted. `on_ready` hears the address of Prefect's API."""
    _deployment(workspace, cron, timezone)
    if is_held(lock := workspace.state / "schedule.owner"):
        raise InputError(f"A schedule is already running for {workspace.root}. Stop it first.")
    command = [sys.executable, "-P", "-m", "assignable_flows.retraining", cron, timezone]
    with owner_lock(lock), prefect_server(lasting=True, port=port) as url:
        with supervised(command, lock, cwd=workspace.root) as runner:
            on_ready(url)
            status = runner.wait()
        raise RuntimeError(f"Prefect's runner ended by itself, with status {status}.")


def deploy(workspace: Workspace, cron: str, timezone: str, pool: str) -> None:
    """Leave the schedule to the workers of a pool, on the server that PREFECT_API_URL names."""
    from prefect.client.orchestration import get_client
    from prefect.exceptions import ObjectNotFound

    deployment = _deployment(workspace, cron, timezone, work_pool_name=pool, concurrency_limit=1)
    with prefect_server(), get_client(sync_client=True) as client:
        try:
            client.read_work_pool(pool)
        except ObjectNotFound:
            raise InputError(
                f"There is no work pool {pool!r}. Start one: prefect worker start --type process --pool NAME"
            ) from None
        deployment.apply()


def _serve(cron: str, timezone: str) -> None:
    from prefect import serve

    deployment = _deployment(Workspace.open("."), cron, timezone)
    serve(deployment, limit=1, print_starting_message=False, query_seconds=_POLL_SECONDS, prefetch_seconds=0)


if __name__ == "__main__":
    # Prefect records the flow under its module's name, which here is __main__.
    from assignable_flows import retraining

    retraining._serve(*sys.argv[1:])
