"""A workspace's life under a schedule."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import assignable


def write(path, seed, shift=0.0):
    values = np.random.default_rng(seed).standard_normal((300, 2)) + np.array([shift, 0])
    pd.DataFrame(values, columns=["a", "b"]).to_csv(path, index=False)


def alias(site):
    with site.mlflow() as mlflow:
        version = mlflow.MlflowClient().get_model_version_by_alias("plant", "champion")
    return int(version.version), version.tags


def test_better_is_promoted_worse_is_not_and_shifted_is_held(site_at, tmp_path):
    site = site_at(tmp_path / "plant")
    write(tmp_path / "baseline.csv", 0)
    site.init("--baseline", tmp_path / "baseline.csv", classifiers={"svc": {}})

    # A timetable that never comes round keeps the server up, and the commands join it.
    with site.background("assignable", "schedule", "--cron", "0 0 29 2 *") as said:
        site.until(lambda: "Prefect is at" in said())
        assert "already running" in site.assignable("schedule", "--cron", "* * * * *", status=2).stderr
        site.run()
        site.set({"classifiers": {"svc": {"windows": 40}}})
        site.run()
    assert [event.action for event in site.history.events] == ["promoted", "rejected"]
    assert "worse than the champion" in site.history.events[-1].reason

    site.set({"classifiers": {"likelihood": {}}})
    write(site.root / "data/incoming/week1.csv", 1)
    with site.background("assignable", "schedule", "--cron", "* * * * * */10") as said:
        site.until(lambda: "nothing new, nothing trained" in said() or "failed" in said())
        api = re.search(r"http://127\.0\.0\.1:\d+", said())[0] + "/api"
        fired = site.post(
            f"{api}/flow_runs/filter", {"flow_runs": {"state": {"type": {"any_": ["COMPLETED"]}}}}
        )
        assert any(run["auto_scheduled"] for run in fired)
        assert "version 3: promoted" in said() and "failed" not in said()
    site.until(lambda: not site.processes())
    assert assignable.load(site.root).process.health.used > 500

    write(site.root / "data/incoming/week2.csv", 2, shift=2)
    assert "assignable promote" in site.assignable("run").stdout
    assert (site.history.events[-1].action, site.history.champion, alias(site)[0]) == ("held", 3, 3)
    assert assignable.load(site.root).process.mean[0] == pytest.approx(0, abs=0.2)

    site.assignable("promote")
    assert assignable.load(site.root).process.mean[0] == pytest.approx(2, abs=0.2)
    version, tags = alias(site)
    facts = json.loads(site.assignable("history", "--version", 4).stdout)
    assert (
        version == 4 and tags["dvc.data"] == facts["lineage"]["data"] in (site.root / "data.dvc").read_text()
    )
    assert facts["lineage"]["params"]["classifiers"] == {"likelihood": {}}
    assert tags["code"] == site.read("build/code.json")["sha256"]

    site.assignable("rollback")
    assert not any(stage.startswith("train") for stage in site.run())
    assert (site.history.champion, site.history.latest, alias(site)[0]) == (3, 4, 3)
    assert assignable.load(site.root).fingerprint.startswith(
        site.read("build/bento.json")["tag"].split(":")[1][:12]
    )


def test_a_bad_timetable_is_refused(finished):
    assert "is no schedule" in finished.assignable("schedule", "--cron", "nightly", status=2).stderr
