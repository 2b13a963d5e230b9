"""The main job, end to end."""

import json
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from assignable_flows.server import free_port

import assignable
from assignable.pipeline.tracking import find_experiment

STAGES = {"baseline", "pin", "generate", "encode", "train@svc", "train@likelihood", "calibrate",
          "evaluate", "track", "register", "mirror", "bento", "diagnose"}  # fmt: skip


@pytest.fixture
def original(first_run):
    return first_run[0]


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
    assert all(re.fullmatch(r" *\d+ s  [\w@ ]+: .*", line) for line in printed.stderr.splitlines()), (
        printed.stderr
    )


def test_prefect_has_a_finished_task_for_each_stage(original):
    tasks = dict(original.query("prefect/prefect.db", "SELECT name, state_type FROM task_run"))
    assert tasks == dict.fromkeys(STAGES, "COMPLETED")


def test_nothing_is_written_beside_the_workspace(original):
    assert {path.name for path in original.root.parent.parent.iterdir()} == {original.root.parent.name}


def test_mlflow_has_comparable_runs_under_one_parent(original):
    board = original.read("reports/leaderboard.json")
    with original.mlflow() as mlflow:
        client = mlflow.MlflowClient()
        parent = client.get_run(original.read("build/tracked.json")["mlflow_run"])
        runs = client.search_runs(
            [parent.info.experiment_id], f"tags.mlflow.parentRunId = '{parent.info.run_id}'"
        )
        assert parent.info.run_name == f"comparison for version 1: {board['best']} won"
        assert [file.path for file in client.list_artifacts(parent.info.run_id)] == ["params.yaml"]
        ranked = {name: row | {"rank": k} for k, (name, row) in enumerate(board["classifiers"].items(), 1)}
        assert {run.info.run_name: run.data.metrics for run in runs} == ranked
        assert runs[0].data.metrics.keys() == runs[1].data.metrics.keys()
        for run in runs:
            took = (run.info.end_time - run.info.start_time) / 1000
            assert took == pytest.approx(run.data.metrics["train_seconds"], abs=0.002)
            assert run.data.params["generate.several"] == "0.25" and run.inputs.dataset_inputs
            assert run.data.tags["dvc.datasets"] in (original.root / "dvc.lock").read_text()
            assert "confusion_matrix.png" in [file.path for file in client.list_artifacts(run.info.run_id)]


def test_logged_models_load_as_pyfunc_and_hold_no_pickle(copied, examples):
    test = np.load(copied.root / "build/datasets/test.npz")
    with copied.mlflow() as mlflow:
        find_experiment(None)  # Has the store follow the copy.
        champion = mlflow.pyfunc.load_model("models:/roller-head@champion")
        experiment = mlflow.get_experiment_by_name("roller-head").experiment_id
        (svc,) = mlflow.MlflowClient().search_logged_models([experiment], "name = 'svc'")
        named = mlflow.pyfunc.load_model(svc.model_uri).predict(test["windows"])
    assert np.mean(named == test["labels"]) == copied.scores["svc"]["test_accuracy"]
    assert champion.metadata.get_input_schema().input_names() == ["ID1", "ID2"]
    rows = pd.read_csv(examples / "tool_wear.csv")[["ID1", "ID2"]]
    answer = champion.predict(rows)
    assert list(answer) == champion.metadata.get_output_schema().input_names()
    assert answer["score"].tolist() == assignable.load(copied.root).diagnose(rows).score.tolist()
    assert answer["pattern"].iloc[30] == "normal" != answer["pattern"].iloc[-1]
    assert not list(copied.root.rglob("*.pkl"))


def test_a_logged_model_brings_its_code_and_asks_no_registry_for_it(original, tmp_path):
    with original.mlflow() as mlflow:
        folder = Path(mlflow.artifacts.download_artifacts("models:/roller-head@champion", dst_path=tmp_path))
    required = (folder / "requirements.txt").read_text() + (folder / "conda.yaml").read_text()
    assert "numba==" in required and "assignable" not in required and "tensorflow" not in required
    script = (
        "import sys, mlflow, pandas; model = mlflow.pyfunc.load_model(sys.argv[1]);"
        "model.predict(pandas.DataFrame({'ID1': [7.94], 'ID2': 7.94}));"
        "print(sys.modules['assignable'].__file__)"
    )
    assert original.shell(sys.executable, "-c", script, folder).stdout.startswith(str(folder / "code"))


def test_the_bento_gives_the_incidents_that_the_command_gives(original, examples):
    site, port = (
        type(original)(original.root, {"BENTOML_HOME": str(original.root / ".assignable/bentoml")}),
        free_port(),
    )
    tag, url = site.read("build/bento.json")["tag"], f"http://127.0.0.1:{port}"
    with site.background(
        "bentoml", "serve", tag, "--host", "127.0.0.1", "--port", port, "--do-not-track"
    ) as said:
        printed = site.assignable("diagnose", examples / "tool_wear.csv", "--model", ".", "--json").stdout
        site.until_up(f"{url}/readyz", said)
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


def test_a_healthy_delivery_renews_the_baseline_and_trains_no_classifier(hosted):
    hosted.deliver("monday.csv", 100)
    assert hosted.run() == {"baseline", "pin", "calibrate", "register", "mirror", "bento", "diagnose"}
    assert hosted.history.champion == 2
    assert "up to date" in hosted.shell("dvc", "status").stdout
    with hosted.mlflow() as mlflow:
        client = mlflow.MlflowClient()
        version = client.get_model_version_by_alias("roller-head", "champion")
        run = client.get_run(version.run_id)
        assert "mlflow.modelVersions" in client.get_logged_model(run.outputs.model_outputs[0].model_id).tags
        assert "leaves room" in client.get_model_version("roller-head", "1").description
    assert run.data.metrics["delay"] < run.data.metrics["champion_delay"]
    assert {"false_alarms", "right_variable", "right_pattern", "arl_at_1_sigma"} < run.data.metrics.keys()


def test_the_incident_is_told_although_a_stage_of_the_users_fails(hosted):
    with (hosted.root / "dvc.yaml").open("a") as graph:
        graph.write("\n  own:\n    cmd: echo no luck; exit 1\n    deps: [build/process.npz]\n")
    hosted.deliver("monday.csv", 15, shift=5)
    printed = hosted.assignable("run", status=3).stderr
    assert "from row 1 of monday.csv" in printed and "own: failed" in printed and "no luck" in printed


def test_an_upgrade_of_the_code_and_of_mlflow_repeats_the_training_and_keeps_the_runs(hosted):
    store = hosted.root / ".assignable/mlflow"
    downgrade = (
        "import sys; from alembic import command; from mlflow.store.db.utils import _get_alembic_config;"
        "command.downgrade(_get_alembic_config(sys.argv[1]), '-1')"
    )
    hosted.shell(sys.executable, "-c", downgrade, f"sqlite:///{store}/mlflow.db")
    (store / "mlflow.version").write_text("3.0")
    script = (
        "from assignable.pipeline import lineage; from assignable.cli.main import main;"
        "lineage.digest = lambda _: 'another'; assert main(['run']) == 0"
    )
    hosted.shell(sys.executable, "-c", script)
    assert {stage["name"] for stage in hosted.read("reports/timing.json")["stages"]} == STAGES - {
        "mirror",
        "diagnose",
    }
    assert len(hosted.query("mlflow/mlflow.db", "SELECT 1 FROM runs WHERE name LIKE 'comparison%'")) == 2


def test_one_setting_reruns_only_what_depends_on_it(finished, hosted):
    champion = (hosted.root / "models/champion.assignable").stat()
    hosted.set({"classifiers.svc": {"c": 0.5}, "retention.keep": 1})
    assert hosted.run() == {"train@svc", "evaluate", "register", "track"}
    assert hosted.scores["svc"] != finished.scores["svc"]
    assert (hosted.root / "models/champion.assignable").stat().st_mtime_ns == champion.st_mtime_ns
    with hosted.mlflow() as mlflow:
        runs = mlflow.search_runs(search_all_experiments=True)
    assert runs["artifact_uri"].str.startswith(hosted.root.as_uri()).all()
    models = [*hosted.root.glob(".assignable/mlflow/artifacts/models/*/artifacts/MLmodel")]
    assert len(models) == 3, "the registered one, and the two classifiers of the last comparison"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"data.baseline": "absent.csv"}, "absent.csv"), ({"data.exclude": [99]}, "Cannot exclude row 99")],
)
def test_bad_input_leaves_earlier_results_whole(finished, hosted, settings, cause):
    hosted.set(settings)
    printed = hosted.assignable("run", status=2).stderr
    assert cause in printed.splitlines()[-1] and "Traceback" not in printed
    for name in ("models/champion.assignable", "reports/leaderboard.json", "reports/diagnosis/report.html"):
        assert (hosted.root / name).read_bytes() == (finished.root / name).read_bytes()


def test_dvc_repro_alone_gives_the_same_metrics_and_champion(finished, site_at, tmp_path, examples):
    site = site_at(tmp_path / "alone")
    site.init("--baseline", examples / "tool_wear.csv", "--baseline-rows", 24)
    site.shell("dvc", "repro")
    assert "up to date" in site.shell("dvc", "status").stdout
    assert site.scores == finished.scores
    assert assignable.load(site.root).fingerprint == assignable.load(finished.root).fingerprint


def test_a_backup_has_the_newest_delivery_and_restores_everything(finished, hosted, tmp_path):
    hosted.shell("dvc", "remote", "add", "--default", "store", tmp_path / "remote")
    hosted.deliver("late.csv", 3)
    hosted.assignable("backup")
    for name in ("data", "build", "models", "reports", ".assignable", ".dvc/cache"):
        shutil.rmtree(hosted.root / name)
    hosted.shell("dvc", "pull")
    for name in ("data/tool_wear.csv", "models/champion.assignable", "build/datasets/test.npz"):
        assert (hosted.root / name).read_bytes() == (finished.root / name).read_bytes()
    assert hosted.run() == {"mirror", "bento", "track"}
    assert "late.csv" in hosted.read("reports/incidents/findings.json")["verdict"]
    with hosted.mlflow() as mlflow:
        assert mlflow.MlflowClient().get_model_version_by_alias("roller-head", "champion").version == 1


def test_containerize_hands_the_champions_bento_to_a_builder_with_telemetry_off(copied, tmp_path):
    (builder := tmp_path / "bin" / "podman").parent.mkdir()
    builder.write_text(f'#!/bin/sh\necho "$BENTOML_DO_NOT_TRACK $*" >> {tmp_path}/calls\necho "{{}}"\n')
    builder.chmod(0o755)
    site = replace(copied, settings={"PATH": f"{builder.parent}:{copied.environment['PATH']}"})
    site.assignable("containerize", "--backend", "podman")
    call = (tmp_path / "calls").read_text().splitlines()[-1]
    assert call.lower().startswith("true build") and copied.read("build/bento.json")["tag"] in call
