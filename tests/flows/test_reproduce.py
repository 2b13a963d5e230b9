"""The command on a real Prefect server and MLflow store."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from assignable.cli.main import main


def test_a_killed_run_resumes_and_is_logged(prefect, tmp_path):
    command = [sys.executable, "-m", "assignable", "reproduce", "shao2019", "--quick", "--tables", "8,chart"]
    ours = ("MLFLOW_", "PREFECT_", "ASSIGNABLE_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    options = {"cwd": tmp_path, "env": environment | prefect, "text": True}
    with subprocess.Popen(command, stderr=subprocess.PIPE, **options) as first:
        next(line for line in first.stderr if line.startswith("1/5"))
        first.send_signal(signal.SIGKILL)
    folder = tmp_path / "reproductions" / "shao2019-quick"
    done = {path: path.stat().st_mtime_ns for path in folder.glob("jobs/*/[!.]*.json")}
    assert 0 < len(done) < 5

    second = subprocess.run([*command, "--json"], capture_output=True, check=True, **options)
    assert second.stderr.splitlines()[0] == f"{len(done)} of 5 jobs were done before"
    assert len(second.stderr.splitlines()) == 1 + 5 - len(done)
    assert {path: path.stat().st_mtime_ns for path in done} == done
    rows = json.loads(second.stdout)["results"]
    row = next(row for row in rows if (row["table"], row["setting"]) == ("10", "ρ = 0.8"))
    assert (row["method"], row["metric"], row["published"]) == ("MARS", "accuracy", 64.22)
    assert 80 < row["ours"] < 95
    assert 0 < row["se"] < 1
    assert {"results.json", "results.csv", "tables.md", "accuracy.png"} <= {
        path.name for path in folder.iterdir()
    }

    with closing(sqlite3.connect(folder.parent / ".assignable" / "mlflow" / "mlflow.db")) as store:
        runs = store.execute("SELECT name, status FROM runs ORDER BY start_time").fetchall()
        logged = store.execute("SELECT value FROM metrics WHERE key = 'table 10 accuracy ρ _ 0.8'").fetchall()
    assert runs[:3] == [("shao2019-quick", "KILLED"), ("shao2019-quick", "FINISHED"), ("MARS", "FINISHED")]
    assert logged == [(pytest.approx(row["ours"]),)]


def test_an_unknown_table_is_refused_before_anything_is_written(tmp_path, capsys):
    assert main(["reproduce", "wu2023", "--tables", "7", "--out", str(tmp_path / "out")]) == 2
    assert "no table '7'" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
