"""Runs that are killed, crowded out or short of space."""

import errno
import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

import assignable
from assignable.pipeline.graph import RESERVE


def test_after_kill_9_at_six_moments_nothing_is_lost_or_left_and_the_next_run_finishes(copied):
    site, state, log = copied, copied.root / ".assignable", copied.root.with_name("run.log")
    site.set({"monitor.arl0": 300, "seed": 1, "data.exclude": [3], "retraining.tolerance": 1.0})
    # One stage at a time, so that the moments come in a known order.
    site.set({"execution.workers": 1, "classifiers": {"likelihood": {}}})

    def running(*words):
        return lambda: any(set(words) <= set(process.info["cmdline"] or ()) for process in site.processes())

    def stage(name):
        return lambda: f"{name}: started" in log.read_text()

    def open_mlflow_runs():
        return site.query("mlflow/mlflow.db", "SELECT run_uuid FROM runs WHERE status = 'RUNNING'")

    moments = {
        "DVC has recorded the inputs": lambda: "arl0: 300" in (site.root / "dvc.lock").read_text(),
        "Prefect starts": running("uvicorn"),
        "a classifier is trained": stage("train@likelihood"),
        "the version is committed": lambda: site.history.latest == 2,
        "MLflow is written to": open_mlflow_runs,
        "the Bento is built": running("assignable_serving.bento"),
    }
    for moment, reached in moments.items():
        options = {"cwd": site.root, "env": site.environment}
        with (
            log.open("w") as output,
            subprocess.Popen(["assignable", "run"], stderr=output, **options) as run,
        ):
            site.until(lambda run=run, reached=reached: run.poll() is not None or reached(), pause=0.05)
            assert run.poll() is None, f"the run ended before {moment}"
            if moment == "Prefect starts":
                # Held still, it cannot pass the later moments while these two commands start.
                run.send_signal(signal.SIGSTOP)
                try:
                    assert "is busy" in site.assignable("run", status=2).stderr
                    assert "is busy" in site.assignable("rollback", status=2).stderr
                finally:
                    run.kill()
            run.kill()
        site.until(lambda: not site.processes())
        assert assignable.load(site.root).arl0 in (370, 300), moment
    # A kill that falls inside DVC's own write is too brief to aim at.
    (site.root / "dvc.lock").write_text("schema: '2.0'\nstages:\n  code:\n    cm")

    assert not any(name.startswith("train") for name in site.run())
    assert (site.history.latest, assignable.load(site.root).arl0) == (2, 300)
    assert "up to date" in site.shell("dvc", "status").stdout
    assert {*site.query("mlflow/mlflow.db", "SELECT status FROM runs")} == {("FINISHED",), ("KILLED",)}
    for table in ("flow_run", "task_run"):
        states = site.query("prefect/prefect.db", f"SELECT state_type FROM {table}")
        assert {*states} == {("COMPLETED",), ("CRASHED",)}
    assert not list((state / "runs").iterdir())


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", disk], capture_output=True
    ).returncode:
        pytest.skip("mounting a small disk to fill takes root on Linux")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_loses_nothing(finished, small_disk):
    site = finished.copy(small_disk / "copy")
    site.set({"seed": 1, "classifiers": {"likelihood": {}}, "retraining.tolerance": 1.0})
    kept = (
        "data/tool_wear.csv",
        "models/champion.assignable",
        "models/history.json",
        "reports/diagnosis/report.html",
    )
    filler = small_disk / "filler"
    for room in (0, RESERVE + 2_000_000):
        with filler.open("wb", buffering=0) as file, pytest.raises(OSError) as full:
            while True:
                file.write(bytes(2**20))
        assert full.value.errno == errno.ENOSPC
        os.truncate(filler, filler.stat().st_size - room)
        printed = site.assignable("run", status=2).stderr
        assert "space" in printed.splitlines()[-1] and "Traceback" not in printed
        for name in kept:
            assert (site.root / name).read_bytes() == (finished.root / name).read_bytes()
    filler.unlink()
    site.run()
    assert site.history.champion == 2
    assert "up to date" in site.shell("dvc", "status").stdout
    shutil.rmtree(site.root)


def test_an_interrupted_start_deletes_nothing_in_the_users_own_prefect_home(tmp_path, finished):
    home = tmp_path / "own home"
    home.mkdir()
    shutil.copy(finished.root / ".assignable/prefect/prefect.db", home)
    (home / "first-start").touch()
    site = finished.copy(tmp_path / "copy", PREFECT_HOME=str(home))
    site.set({"name": "renamed"})
    site.run()
    with closing(sqlite3.connect(home / "prefect.db")) as database:
        assert {*database.execute("SELECT name FROM flow")} == {
            ("roller-head-pipeline",),
            ("renamed-pipeline",),
        }
