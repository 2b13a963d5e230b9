import csv
import io
import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from assignable.cli.main import main
from assignable.diagnoser.saved import CHAMPION


@pytest.fixture(scope="module")
def wear(examples):
    return examples / "tool_wear.csv"


@pytest.fixture(scope="module")
def model(wear, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "roller.assignable"
    assert main(["fit", str(wear), "--baseline-rows", "24", "--out", str(path)]) == 0
    return path


def test_tool_wear_in_one_command(diagnose, wear, tmp_path):
    scores, report = tmp_path / "scores.csv", tmp_path / "report.html"
    result = diagnose(wear, "--baseline-rows", 24, "--scores", scores, "--report", report)
    assert (result["rows"], result["variables"], result["arl0"]) == (50, ["ID1", "ID2"], 370)
    (incident,) = result["incidents"]
    assert 41 <= incident["alarm_row"] <= 44
    assert {(each["name"], each["direction"]) for each in incident["variables"]} == {
        ("ID1", "down"),
        ("ID2", "down"),
    }
    assert "Not monitored: sample (counter)." in result["notes"]
    header, *rows = csv.reader(scores.read_text().splitlines())
    assert (header, [int(row[0]) for row in rows]) == (["row", "score", "limit", "alarm"], list(range(1, 51)))
    assert [row[3] for row in rows].index("1") + 1 == incident["alarm_row"]
    assert "ID1" in report.read_text()


def test_words_for_people_and_a_status_for_scripts(run, wear, model, tmp_path):
    status, out, _ = run("diagnose", wear, "--model", model)
    assert status == 0
    assert out.startswith("Out of control")
    assert "Likely causes" in out
    assert run("diagnose", wear, "--model", model, "--fail-on-alarm")[0] == 1
    (tmp_path / "good.csv").write_text("".join(wear.read_text().splitlines(keepends=True)[:25]))
    status, out, _ = run("diagnose", tmp_path / "good.csv", "--model", model, "--fail-on-alarm")
    assert (status, out[:10]) == (0, "In control")


def test_many_incidents_come_as_a_table(run, model, wear, tmp_path):
    usual = pd.read_csv(wear)[["ID1", "ID2"]][:24].to_csv(index=False, header=False)
    (tmp_path / "f.csv").write_text("ID1,ID2\n" + (usual * 2 + "7.99,7.9423\n") * 8)
    out = run("diagnose", tmp_path / "f.csv", "--model", model)[1]
    assert ["onset", "alarm", "end", "pattern", "severity", "confidence", "variables"] in map(
        str.split, out.splitlines()
    )
    assert out.count("ID1 up") == 8


def test_a_baseline_file_a_model_and_a_workspace_agree(diagnose, wear, model, tmp_path):
    pd.read_csv(wear).head(24).to_csv(tmp_path / "baseline.csv", index=False)
    (tmp_path / CHAMPION).parent.mkdir()
    shutil.copy(model, tmp_path / CHAMPION)
    by_file = diagnose(wear, "--baseline", tmp_path / "baseline.csv")
    assert "In the baseline: Not monitored: sample (counter)." in by_file["notes"]
    assert by_file["incidents"]
    for path in (model, tmp_path):
        assert diagnose(wear, "--model", path)["incidents"] == by_file["incidents"]


FORMS = {
    "german": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", encoding="utf-8-sig"),
    "unicode text": lambda frame, path: frame.rename(columns=str.lower).to_csv(
        path, sep="\t", encoding="utf-16"
    ),
    "excel": lambda frame, path: frame.iloc[:, ::-1].to_excel(path, startrow=3, startcol=1, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "json lines": lambda frame, path: frame.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_format_gives_the_clean_files_incidents(diagnose, wear, model, tmp_path, form):
    FORMS[form](pd.read_csv(wear), path := tmp_path / "export.xlsx")
    assert (
        diagnose(path, "--model", model)["incidents"] == diagnose(wear, "--model", model)["incidents"] != []
    )


def test_standard_input(diagnose, wear, model, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(wear.read_bytes())))
    assert diagnose("-", "--model", model)["rows"] == 50


def test_the_baselines_options_take_effect(diagnose, wear, tmp_path):
    (tmp_path / "causes.csv").write_text("pattern,cause\nshift,Reamer 4\n")
    options = [
        "--columns",
        "id2",
        "--time",
        "sample",
        "--patterns",
        "shift",
        "--arl0",
        100,
        "--exclude",
        "3,5-6",
    ]
    result = diagnose(wear, "--baseline-rows", 24, *options, "--causes", tmp_path / "causes.csv")
    incident = result["incidents"][-1]
    assert (result["variables"], result["arl0"], incident["onset_time"]) == (
        ["ID2"],
        100,
        str(incident["onset_row"]),
    )
    assert (incident["pattern"], incident["likely_causes"]) == ("shift", ["Reamer 4"])
    assert any("3, 5" in note for note in result["notes"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--baseline-rows", 51], "has only 50 rows"),
        (["--baseline-rows", 50], "nothing to diagnose"),
        (["--baseline-rows", 25, "--subgroup", 5], "counts subgroups"),
        (["--baseline-rows", 24, "--columns", "ID3"], "no column 'ID3'"),
        (["--baseline-rows", 24, "--patterns", "wobble"], "no pattern 'wobble'"),
        (["--baseline-rows", 24, "--monitor", "oracle"], "no monitor 'oracle'"),
        (["--baseline-rows", 24, "--keep", 99], "99"),
        (["--baseline-rows", 24, "--report", "no/such/folder/r.html"], "no folder"),
        (["--baseline-rows", 24, "--report", "same", "--scores", "./same"], "twice"),
        (["--baseline-rows", 24, "--scores", "."], "is a folder"),
        (["--baseline", "absent.csv"], "absent.csv: there is no such file"),
        (["--model", "absent"], "does not exist"),
        (["--model", "absent", "--arl0", 500], "--arl0 is fixed in a saved model"),
    ],
)
def test_a_mistake_gives_one_message_and_no_json(run, wear, arguments, cause):
    status, out, err = run("diagnose", wear, "--json", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize(
    "command",
    [
        "diagnose data.csv --baseline-rows 24 --scores ./data.csv",
        "diagnose data.csv --baseline-rows 24 --report link.csv",
        "diagnose data.csv --baseline other.csv --report other.csv",
        "diagnose data.csv --baseline-rows 24 --causes other.csv --scores other.csv",
        "diagnose data.csv --model . --scores models/champion.assignable",
        "fit data.csv --out data.csv",
    ],
)
def test_an_output_never_replaces_an_input(run, wear, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    CHAMPION.parent.mkdir()
    inputs = [tmp_path / name for name in ("data.csv", "other.csv", CHAMPION)]
    for path in inputs:
        shutil.copy(wear, path)
    (tmp_path / "link.csv").symlink_to("data.csv")
    status, _, err = run(*command.split())
    assert status == 2
    assert "it is an input" in err
    assert {path.read_bytes() for path in inputs} == {wear.read_bytes()}


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes here")
def test_a_pipe_is_not_replaced(run, wear, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    status, _, err = run("fit", wear, "--out", pipe)
    assert (status, pipe.is_fifo()) == (2, True)
    assert "not an ordinary file" in err


def test_fit_describes_what_it_saved(run, wear, tmp_path):
    status, out, _ = run(
        "fit", wear, "--baseline-rows", 24, "--columns", "ID1", "--out", tmp_path / "m", "--json"
    )
    summary = json.loads(out)
    assert (status, summary["variables"], summary["baseline_rows"]) == (0, ["ID1"], 24)
    assert summary["model"] == str(tmp_path / "m")


def test_a_saved_model_diagnoses_a_small_file_without_heavy_imports(wear, model):
    code = "import sys; from assignable.cli.main import main; main(); print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", code, "diagnose", wear, "--model", model], capture_output=True, check=True
    )
    assert run.stdout.startswith(b"Out of control")
    assert {b"pandas", b"numba", b"matplotlib", b"tensorflow", b"mlflow"}.isdisjoint(run.stdout.split())


def test_pistonrings_in_one_command(diagnose, shared_data):
    result = diagnose(shared_data / "pistonrings" / "pistonrings.csv", "--baseline-rows", 25)
    (incident,) = result["incidents"]
    assert (result["rows"], result["variables"], incident["variables"][0]["direction"]) == (
        40,
        ["diameter"],
        "up",
    )
    assert 34 <= incident["alarm_row"] <= 39
    assert any("subgroups of 5 from column 'sample'" in note for note in result["notes"])


def test_limits_are_saved_with_a_model_and_can_be_given_beside_it(run, diagnose, examples, tmp_path):
    data, model = examples / "tool_wear.csv", tmp_path / "model"
    run("fit", data, "--baseline-rows", 24, "--spec", "ID1=7.94:", "--spec", "ID2=7:8", "--out", model)
    found = diagnose(data, "--model", model, "--spec", "ID2=:9")["specs"]
    assert [(each["lower"], each["upper"]) for each in found] == [(7.94, None), (None, 9)]
    assert "Out of specification" in run("diagnose", data, "--model", model)[1]
