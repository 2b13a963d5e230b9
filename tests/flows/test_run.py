"""The main job, end to end."""

import json
import re
import shutil
import sqlite3
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from assignable_flows.server import answers, free_port

import assignable

STAGES = {"code", "baseline", "generate", "encode", "train@svc", "train@likelihood", "calibrate",
          "evaluate", "track", "register", "bento", "diagnose"}  # fmt: skip


def moves(incident):
    return {(variable["name"], variable["direction"]) for variable in incident["variables"]}


def test_the_tool_wear_is_found_and_reported(first_run):
    site, printed = first_run
    first = site.read("reports/diagnosis/incidents.json")["incidents"][0]
    assert 41 <= first["alarm_row"] <= 44
    assert moves(first) == {("ID1", "down"), ("ID2", "down")}
    assert "ID1" in (site.root / "reports/diagnosis/report.html").read_text()
    for expected in ("likelihood", "Version 1 was promoted", "ID1", "assignable ui", "assignable serve"):
        assert expected in printed.stdout
    assert all(re.fullmatch(r" *\d+ s  \S+: .*", line) for line in printed.stderr.splitlines()), (
        printed.stderr
    )


def test_prefect_has_a_finished_task_for_each_stage(finished):
    with closing(sqlite3.connect(finished.root / ".assignable/prefect/prefect.db")) as database:
        tasks = dict(database.execute("SELECT name, state_type FROM task_run"))
    assert tasks == dict.fromkeys(STAGES, "COMPLETED")


def test_mlflow_has_comparable_runs_under_one_parent(finished):
    board = finished.read("reports/leaderboard.json")
    with finished.mlflow() as mlflow:
        client = mlflow.MlflowClient()
        parent = client.get_run(finished.read("build/tracked.json")["mlflow_run"])
        runs = client.search_runs(
            [parent.info.experiment_id], f"tags.mlflow.parentRunId = '{parent.info.run_id}'"
        )
        assert [file.path for file in client.list_artifacts(parent.info.run_id)] == [
            "arl_curve.png",
            "params.yaml",
        ]
        assert {run.info.run_name: run.data.metrics for run in runs} == board["classifiers"]
        assert runs[0].data.metrics.keys() == runs[1].data.metrics.keys()
        for run in runs:
            assert run.data.tags["dvc.datasets"] in (finished.root / "dvc.lock").read_text()
            assert "confusion_matrix.png" in [file.path for file in client.list_artifacts(run.info.run_id)]


def test_logged_models_load_as_pyfunc_and_hold_no_pickle(finished, examples):
    test = np.load(finished.root / "build/datasets/test.npz")
    with finished.mlflow() as mlflow:
        champion = mlflow.pyfunc.load_model("models:/roller-head@champion")
        experiment = mlflow.get_experiment_by_name("roller-head").experiment_id
        (svc,) = mlflow.MlflowClient().search_logged_models([experiment], "name = 'svc'")
        named = mlflow.pyfunc.load_model(svc.model_uri).predict(test["windows"])
    assert np.mean(named == test["labels"]) == finished.scores["svc"]["test_accuracy"]
    assert champion.metadata.get_input_schema().input_names() == ["ID1", "ID2"]
    rows = pd.read_csv(examples / "tool_wear.csv")[["ID1", "ID2"]]
    answer = champion.predict(rows)
    assert list(answer) == champion.metadata.get_output_schema().input_names()
    assert answer["score"].tolist() == assignable.load(finished.root).diagnose(rows).score.tolist()
    assert answer["pattern"].iloc[30] == "normal" != answer["pattern"].iloc[-1]
    assert not list(finished.root.rglob("*.pkl"))


def test_the_bento_gives_the_incidents_that_the_command_gives(finished, examples):
    site, port = (
        type(finished)(finished.root, {"BENTOML_HOME": str(finished.root / ".assignable/bentoml")}),
        free_port(),
    )
    tag, url = site.read("build/bento.json")["tag"], f"http://127.0.0.1:{port}"
    with site.background(
        "bentoml", "serve", tag, "--host", "127.0.0.1", "--port", port, "--do-not-track"
    ) as said:
        printed = site.assignable("diagnose", examples / "tool_wear.csv", "--model", ".", "--json").stdout
        site.until(lambda: said() is not None and answers(f"{url}/readyz"))
        served = site.post(
            f"{url}/diagnose", {"rows": pd.read_csv(examples / "tool_wear.csv").to_dict("records")}
        )
    assert served["incidents"] == json.loads(printed)["incidents"] != []


def test_with_nothing_changed_a_moved_workspace_starts_no_server_and_trains_nothing(copied):
    script = (
        "import sys; from assignable.cli.main import main; assert main(['run']) == 0;"
        "assert not {'prefect', 'mlflow', 'sklearn', 'pandas'} & set(sys.modules)"
    )
    assert "nothing was trained" in copied.shell(sys.executable, "-c", script).stderr
    assert "up to date" in copied.shell("dvc", "status").stdout


def test_an_upgrade_puts_every_stage_out_of_date(copied):
    script = (
        "from assignable.pipeline import graph; from assignable.workspace.folder import Workspace;"
        "graph.code_identity = lambda: {0: 1}; print(*graph.plan(Workspace.open('.')).stale)"
    )
    assert set(copied.shell(sys.executable, "-c", script).stdout.split()) == STAGES - {"track"}


def test_one_setting_reruns_only_what_depends_on_it(finished, copied):
    champion = (copied.root / "models/champion.assignable").stat()
    copied.set({"classifiers.svc": {"c": 0.5}})
    assert copied.run() == {"train@svc", "evaluate", "track"}
    assert copied.scores["svc"] != finished.scores["svc"]
    assert (copied.root / "models/champion.assignable").stat().st_mtime_ns == champion.st_mtime_ns
    with copied.mlflow() as mlflow:
        runs = mlflow.search_runs(search_all_experiments=True)
    assert runs["artifact_uri"].str.startswith(copied.root.as_uri()).all()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"data.baseline": "absent.csv"}, "absent.csv"), ({"data.exclude": [99]}, "Cannot exclude row 99")],
)
def test_bad_input_leaves_earlier_results_whole(finished, copied, settings, cause):
    copied.set(settings)
    printed = copied.assignable("run", status=2).stderr
    assert cause in printed.splitlines()[-1] and "Traceback" not in printed
    for name in ("models/champion.assignable", "reports/leaderboard.json", "reports/diagnosis/report.html"):
        assert (copied.root / name).read_bytes() == (finished.root / name).read_bytes()


def test_dvc_repro_alone_gives_the_same_metrics_and_champion(finished, site_at, tmp_path, examples):
    site = site_at(tmp_path / "alone")
    site.init("--baseline", examples / "tool_wear.csv", "--baseline-rows", 24)
    site.shell("dvc", "repro")
    assert "up to date" in site.shell("dvc", "status").stdout
    assert site.scores == finished.scores
    assert assignable.load(site.root).fingerprint == assignable.load(finished.root).fingerprint


def test_push_and_pull_restore_the_data_and_the_champion(finished, copied, tmp_path):
    copied.shell("dvc", "remote", "add", "--default", "store", tmp_path / "remote")
    copied.shell("dvc", "push")
    for name in ("data", "build", "models", "reports", ".assignable", ".dvc/cache"):
        shutil.rmtree(copied.root / name)
    copied.shell("dvc", "pull")
    for name in ("data/tool_wear.csv", "models/champion.assignable", "build/datasets/test.npz"):
        assert (copied.root / name).read_bytes() == (finished.root / name).read_bytes()
    assert not any(stage.startswith("train") for stage in copied.run())
    with copied.mlflow() as mlflow:
        assert mlflow.MlflowClient().get_model_version_by_alias("roller-head", "champion").version == 1
