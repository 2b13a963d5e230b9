"""A workspace's life under a schedule."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import assignable


def alias(site):
    with site.mlflow() as mlflow:
        version = mlflow.MlflowClient().get_model_version_by_alias("roller-head", "champion")
    return int(version.version), version.tags


def test_worse_is_not_promoted_better_is_and_shifted_is_held(copied):
    site, first, rng = copied, assignable.load(copied.root).process, np.random.default_rng(0)

    def arrive(name, shift):
        rows = rng.multivariate_normal(first.mean + shift * first.sigma, first.covariance, 200)
        pd.DataFrame(rows, columns=first.names).to_csv(site.root / "data/incoming" / name, index=False)

    def champions_shift():
        return first.standardise(assignable.load(site.root).process.mean)

    site.set({"classifiers": {"svc": {}}})
    assert "assignable promote" in site.assignable("run").stdout
    assert (site.history.events[-1].action, site.history.champion, alias(site)[0]) == ("rejected", 1, 1)
    assert "worse than the champion" in site.history.events[-1].reason
    site.assignable("promote")
    assert assignable.load(site.root).describe()["classifier"] == "svc"

    site.set({"classifiers": {"likelihood": {}}})
    arrive("week1.csv", shift=0)
    # A sixth field counts seconds.
    with site.background("assignable", "schedule", "--cron", "* * * * * */5") as said:
        site.until(lambda: "Prefect is at" in said())
        assert "already running" in site.assignable("schedule", "--cron", "* * * * *", status=2).stderr
        site.until(lambda: "nothing new, nothing trained" in said() or "failed" in said())
        assert "version 3: promoted" in said() and "failed" not in said()
        api = re.search(r"http://127\.0\.0\.1:\d+", said())[0] + "/api"
        done = site.post(
            f"{api}/flow_runs/filter", {"flow_runs": {"state": {"type": {"any_": ["COMPLETED"]}}}}
        )
        assert any(run["auto_scheduled"] for run in done)
    site.until(lambda: not site.processes())
    assert assignable.load(site.root).process.health.used > 150

    arrive("week2.csv", shift=3)
    assert "week2.csv: Out of control" in site.assignable("run").stdout
    assert (site.history.events[-1].action, site.history.champion) == ("held", 3)
    assert champions_shift() == pytest.approx([0, 0], abs=0.3)
    version, tags = alias(site)
    lineage = json.loads(site.assignable("history", "--version", 3).stdout)["lineage"]
    assert (version, tags["dvc.data"], tags["code"]) == (
        3,
        lineage["data"],
        site.read("build/code.json")["sha256"],
    )
    assert lineage["params"]["classifiers"] == {"likelihood": {}}
    listing = site.read(f".dvc/cache/files/md5/{lineage['data'][:2]}/{lineage['data'][2:]}")
    assert [entry["relpath"] for entry in listing] == ["incoming/week1.csv", "intake.json", "tool_wear.csv"]

    site.assignable("promote")
    assert champions_shift() == pytest.approx([3, 3], abs=0.3)
    site.assignable("rollback")
    assert site.read("build/bento.json")["tag"].split(":")[1][:12] in assignable.load(site.root).fingerprint
    assert not any(stage.startswith("train") for stage in site.run())
    assert (site.history.champion, site.history.latest, alias(site)[0]) == (3, 4, 3)


def test_a_bad_timetable_is_refused(finished):
    assert "is no schedule" in finished.assignable("schedule", "--cron", "nightly", status=2).stderr
