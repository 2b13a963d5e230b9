"""The retraining flow, and its schedule.

Run as a program, this module serves the schedule. `schedule` supervises it, so that neither it nor a run
that it has started outlives the command.
"""

import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from logging import ERROR
from typing import Any

from prefect import flow, get_run_logger
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from assignable.errors import InputError
from assignable.terminal import printable
from assignable.workspace.folder import Workspace
from assignable.workspace.news import News
from assignable_flows.processes import is_held, owner_lock, supervised
from assignable_flows.recovery import close_flow_runs, close_records, dead_runs, in_charge
from assignable_flows.run import run_workspace
from assignable_flows.server import prefect_server

_POLL_SECONDS = 3


@flow(name="assignable-retraining", persist_result=False)
def retrain(folder: str) -> None:
    """Diagnose the workspace's new measurements, and train a challenger if there is cause to."""
    workspace, logger = Workspace.open(folder), get_run_logger()

    def say(news: News) -> None:
        logger.log(news.level, "%s: %s", news.subject, news.text)
        print(printable(f"{datetime.now():%Y-%m-%d %H:%M:%S}  {news}"), flush=True)

    try:
        stages = run_workspace(workspace, say)
    except Exception as error:
        say(News("failed", str(error), ERROR))
        raise
    say(News("finished", f"{len(stages)} stages ran" if stages else "nothing was trained"))


def _deployment(workspace: Workspace, cron: str, timezone: str, folder: str, **options: Any) -> Any:
    return retrain.to_deployment(
        workspace.params.name,
        schedule=Cron(cron, timezone=timezone),
        parameters={"folder": folder},
        entrypoint_type=EntrypointType.MODULE_PATH,
        **options,
    )


def next_time(cron: str, timezone: str) -> datetime:
    """When a timetable first fires. One that is ambiguous, or never fires, is refused."""
    from prefect.server.schemas.schedules import CronSchedule

    advice = "Give five cron fields, such as '0 2 * * *', and a zone such as Europe/Berlin."
    # Some programs put the seconds first and others last. Only "every so many seconds" is plain.
    if len(fields := cron.split()) > 5 and not (fields[:-1] == ["*"] * 5 and fields[-1].startswith("*/")):
        raise InputError(f"{cron!r} is no schedule: it has {len(fields)} fields. {advice}")
    try:
        timetable = CronSchedule(cron=cron, timezone=timezone)
    except ValueError as error:
        raise InputError(f"{cron!r} in time zone {timezone!r} is no schedule. {advice}") from error
    try:
        return asyncio.run(timetable.get_dates(n=1))[0]
    except (ValueError, IndexError) as error:
        raise InputError(f"{cron!r} is no schedule: there is no such date.") from error


def schedule(
    workspace: Workspace, cron: str, timezone: str, port: int | None, on_ready: Callable[[str], None]
) -> None:
    """Serve the flow until interrupted. `on_ready` hears the address of Prefect's API."""
    if is_held(lock := workspace.state / "schedule.owner"):
        raise InputError(f"A schedule is already running for {workspace.root}. Stop it first.")
    command = [sys.executable, "-P", "-m", "assignable_flows.retraining", cron, timezone]
    with owner_lock(lock), prefect_server(lasting=True, port=port) as url:
        _clear_left_overs(workspace, stopped=False)
        try:
            with supervised(command, lock, cwd=workspace.root) as runner:
                on_ready(url)
                status = runner.wait()
        finally:
            _clear_left_overs(workspace, stopped=True)
        raise RuntimeError(f"Prefect's runner ended by itself, with status {status}.")


def _clear_left_overs(workspace: Workspace, stopped: bool) -> None:
    """Delete the runs that an earlier schedule had planned, and end those that it had started."""
    from prefect.client.orchestration import get_client
    from prefect.client.schemas.filters import DeploymentFilter, FlowFilter, FlowRunFilter

    ours: dict[str, Any] = {
        "flow_filter": FlowFilter.model_validate({"name": {"any_": [retrain.name]}}),
        "deployment_filter": DeploymentFilter.model_validate({"name": {"any_": [workspace.params.name]}}),
    }
    unfinished = FlowRunFilter.model_validate(
        {"state": {"type": {"any_": ["SCHEDULED", "PENDING", "RUNNING", "CANCELLING"]}}}
    )
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(flow_run_filter=unfinished, **ours):
            if run.state and run.state.is_scheduled():
                client.delete_flow_run(run.id)
            else:
                close_flow_runs(FlowRunFilter.model_validate({"id": {"any_": [run.id]}}), stopped)
    # If it is busy, that is a run by hand, which sees to the dead ones itself.
    with suppress(InputError), in_charge(workspace):
        close_records(workspace, dead_runs(workspace), stopped)


def deploy(workspace: Workspace, cron: str, timezone: str, pool: str) -> None:
    """Leave the schedule to the workers of a pool, on the server that PREFECT_API_URL names."""
    from prefect.client.orchestration import get_client
    from prefect.exceptions import ObjectNotFound

    deployment = _deployment(
        workspace, cron, timezone, str(workspace.root), work_pool_name=pool, concurrency_limit=1
    )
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

    # The folder is this process's own, so that no run acts on the workspace that this one is a copy of.
    deployment = _deployment(Workspace.open("."), cron, timezone, ".")
    serve(deployment, limit=1, print_starting_message=False, query_seconds=_POLL_SECONDS, prefetch_seconds=0)


if __name__ == "__main__":
    # Prefect records the flow under its module's name, which here is __main__.
    from assignable_flows import retraining

    retraining._serve(*sys.argv[1:])
