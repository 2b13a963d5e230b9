"""A paper's reproduction as a Prefect flow: a task for each job that has no stored outcome yet.

Call `environment.configure(folder)` before importing this module.
"""

import json
import platform
import uuid
from collections.abc import Callable
from dataclasses import asdict, fields
from pathlib import Path

from filelock import FileLock, Timeout
from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import as_completed

from assignable.arrays import atomic_write
from assignable.environment import configure
from assignable.errors import InputError
from assignable.papers.base import Outcome
from assignable.papers.plan import Job, Store
from assignable.papers.registry import named_paper
from assignable.papers.results import Results, Row
from assignable.papers.tables import markdown
from assignable.pipeline.lineage import code_identity
from assignable.pipeline.tracking import Run, Tracker
from assignable.report.diagrams.drawing import draw_figure
from assignable.tables.write import write_csv
from assignable_flows.server import prefect_server, task_runner

EXPERIMENT = "papers"


@task(task_run_name="{job.unit}, repeat {job.repeat}", cache_policy=NO_CACHE, persist_result=False)
def run_job(job: Job) -> tuple[Job, Outcome]:
    configure()
    return job, job.run()


def reproduce(
    jobs: list[Job], folder: Path, dask: str | None = None, progress: Callable[[str], None] = print
) -> Results:
    """Do the jobs that earlier runs in `folder` did not finish; write the results there and log them."""
    code = code_identity()
    # Outcomes of other code are not resumed: a table would mix two versions.
    store = Store(folder / "jobs" / code["sha256"][:12])
    tracker = Tracker(EXPERIMENT)
    try:
        held = FileLock(folder / "busy.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another reproduction is writing to {folder}. Wait for it, or use --out.") from None
    with held:
        # Only the holder of this folder's lock can know that its open runs are dead, also on a shared server.
        tags = {"place": uuid.uuid5(uuid.NAMESPACE_DNS, f"{platform.node()}{folder.resolve()}").hex}
        tracker.close_runs("place", tags["place"])
        with tracker.run(folder.name, tags=tags) as run:
            run.log({"paper": jobs[0].paper, "quick": jobs[0].quick, "repeats": jobs[-1].repeat + 1, **code})
            pending = [job for job in jobs if not store.has(job)]
            progress(f"{len(jobs) - len(pending)} of {len(jobs)} jobs were done before")
            if pending:
                _run_jobs(pending, store, dask, progress)
            results = store.results(jobs)
            for path in write_results(results, folder):
                run.log_file(path)
            _log_methods(tracker, run, results, tags)
    return results


def _run_jobs(jobs: list[Job], store: Store, dask: str | None, progress: Callable[[str], None]) -> None:
    # Keras seeds and the processor clock belong to a whole process, so threads must not share one.
    @flow(name=f"reproduce-{jobs[0].paper}", task_runner=task_runner(dask, None if dask else 1))
    def reproduction() -> None:
        for done, future in enumerate(as_completed([run_job.submit(job) for job in jobs]), start=1):
            job, outcome = future.result()
            store.write(job, outcome)
            progress(f"{done}/{len(jobs)}  {job.unit}, repeat {job.repeat + 1}")

    with prefect_server():
        reproduction()


def write_results(results: Results, folder: Path) -> list[Path]:
    texts = {
        folder / "tables.md": markdown(results),
        folder / "results.json": json.dumps(results.to_dict() | {"details": results.details}),
    }
    for path, text in texts.items():
        with atomic_write(path) as scratch:
            scratch.write_text(text, encoding="utf-8")
    rows = [asdict(row) for row in results.rows]
    columns = {f.name: ["" if row[f.name] is None else row[f.name] for row in rows] for f in fields(Row)}
    write_csv(folder / "results.csv", columns)
    figures = {
        folder / f"{figure.name}.png": figure
        for figure in named_paper(results.paper).figures(results)
        if figure.panels
    }
    for path, figure in figures.items():
        draw_figure(figure, path)
    return [*texts, folder / "results.csv", *figures]


def _log_methods(tracker: Tracker, parent: Run, results: Results, tags: dict[str, str]) -> None:
    """A child run for each method, with the same metric names, so that MLflow can compare them."""
    for method in dict.fromkeys(row.method for row in results.rows):
        metrics = {
            " ".join(filter(None, ["table", row.table, row.metric, row.setting, suffix])): value
            for row in results.rows
            for suffix, value in (("", row.ours), ("se", row.se), ("published", row.published))
            if row.method == method and value is not None
        }
        with tracker.run(method, parent, tags) as run:
            run.log(metrics=metrics)
