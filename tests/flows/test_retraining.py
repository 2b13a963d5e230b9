"""A workspace's life under a schedule."""

import subprocess
from contextlib import contextmanager

import pytest


def scheduled(site, state):
    sql = f"SELECT count(*) FROM flow_run WHERE auto_scheduled AND state_type = '{state}'"
    return site.query("prefect/prefect.db", sql)[0][0]


@contextmanager
def schedule(site):
    log = site.root.with_name(f"{site.root.name}.log")
    command = ["assignable", "schedule", "--cron", "* * * * * */5"]  # A sixth field counts seconds.
    options = {"cwd": site.root, "env": site.environment, "stderr": subprocess.STDOUT}
    with log.open("w") as output, subprocess.Popen(command, stdout=output, **options) as process:

        def said(words):
            assert process.poll() is None, log.read_text()
            return words in log.read_text()

        try:
            yield process, lambda words: site.until(lambda: said(words), pause=0.02), log
        finally:
            process.terminate()
    site.until(lambda: not site.processes())


def test_a_schedule_is_killed_and_its_copy_tells_retrains_and_is_stopped(copied, tmp_path):
    original = copied
    original.deliver("week1.csv", 200)
    with schedule(original) as (process, wait_for, _):
        wait_for("Prefect is at")
        assert "already running" in original.assignable("schedule", "--cron", "* * * * *", status=2).stderr
        wait_for("calibrate: started")
        process.kill()
    site = original.copy(tmp_path / "second")
    site.deliver("week2.csv", 15, shift=5)
    (site.root / "data/incoming/week3.csv").write_text("ID1,bore\n1,2\n")
    with schedule(site) as (process, wait_for, log):
        wait_for("finished: nothing was trained")
        assert "version 2: promoted" in log.read_text()
        assert log.read_text().count("from row 1 of week2.csv") >= 2 <= log.read_text().count("unchecked: ")
        assert scheduled(site, "CRASHED") == 1 and scheduled(site, "COMPLETED") >= 1
        site.set({"classifiers": {"signed_cnn": {"epochs": 10_000}}})
        wait_for("train@signed_cnn: epoch ")
    assert (original.history.latest, site.history.champion) == (1, 2)

    warnings = site.query("prefect/prefect.db", "SELECT message FROM log WHERE level = 30")
    assert {"incident", "unchecked"} <= {message.split(":")[0] for (message,) in warnings}
    assert scheduled(site, "CANCELLED") == 1
    states = dict(site.query("prefect/prefect.db", "SELECT name, state_type FROM task_run"))
    assert states["train@signed_cnn"] == "CANCELLED"
    states = site.query("prefect/prefect.db", "SELECT DISTINCT state_type FROM flow_run")
    assert {*states} == {("COMPLETED",), ("CRASHED",), ("CANCELLED",)}


@pytest.mark.parametrize(
    ("cron", "cause"),
    [("nightly", "five cron fields"), ("0 0 2 * * *", "6 fields"), ("0 0 30 2 *", "no such date")],
)
def test_a_bad_timetable_is_refused(copied, cron, cause):
    assert cause in copied.assignable("schedule", "--cron", cron, status=2).stderr
