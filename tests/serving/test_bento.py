import json
import os
import shutil
import subprocess
import sys

import psutil
import pytest

from assignable.cli.main import main
from tests.serving.support import running

BUILD = "import sys; from assignable_serving.bento import build_bento as b; print(*map(b, sys.argv[1:]))"


@pytest.fixture(scope="module")
def store(tmp_path_factory, champion, challenger):
    """Built in a process of its own: BentoML fixes the place of its store when it is imported."""
    folder = tmp_path_factory.mktemp("bento")
    champion.save(folder / "one")
    challenger.save(folder / "other")
    command, environment = [sys.executable, "-c", BUILD, "one", "other", "one"], {"BENTOML_HOME": str(folder)}
    built = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    return folder, built.stdout.split()


def test_the_tag_follows_the_content(store):
    _, (one, other, again) = store
    assert one == again != other


def test_latest_is_the_last_one_asked_for_and_pruning_spares_one_that_is_served(store, tmp_path):
    folder, (one, other, _) = store
    home = shutil.copytree(folder, tmp_path / "home")
    stored = home / "bentos" / "assignable-diagnoser"

    def build(model):
        command = [sys.executable, "-m", "assignable_serving.bento", model, stored.name, "1"]
        subprocess.run(command, cwd=home, env=os.environ | {"BENTOML_HOME": str(home)}, check=True)
        latest = (stored / "latest").read_text()
        return f"{stored.name}:{latest}", {
            f"{stored.name}:{path.parent.name}" for path in stored.glob("*/src")
        }

    with running("bentoml", one, folder=home, BENTOML_HOME=str(home)):
        assert build("other") == (other, {one, other})
        assert build("one") == (f"{one}.2", {one, f"{one}.2"})
    assert build("one")[1] == {f"{one}.2"}


def test_it_carries_its_code_and_asks_for_no_training_library(store):
    folder, (tag, *_) = store
    bento = folder.joinpath("bentos", *tag.split(":"))
    requirements = (bento / "env/python/requirements.txt").read_text().split()
    names = {line.partition("==")[0] for line in requirements}
    assert all("==" in line for line in requirements)
    assert {"bentoml", "numba", "onnxruntime"} <= names
    assert not any(
        name.startswith(("assignable", "tensorflow", "keras", "mlflow", "prefect")) for name in names
    )
    for part in ("assignable/report/templates/report.css", "assignable_serving/static/upload.html"):
        assert (bento / "src" / part).is_file()


def test_plain_bentoml_serve_gives_the_commands_incidents_to_this_machine_only(store, wear, examples, capsys):
    folder, (tag, *_) = store
    with (
        running("bentoml", tag, folder=folder, BENTOML_HOME=str(folder)) as server,
        server.client() as client,
    ):
        answer = client.post("/diagnose", json={"rows": wear.to_dict("records")}).json()
        report = client.post("/report", content=(examples / "tool_wear.csv").read_bytes())
        forwarded = client.get("/model", headers={"X-Forwarded-For": "192.0.2.7"})
        processes = psutil.Process(server.process.pid).children(recursive=True)
        addresses = {
            one.laddr.ip for each in processes for one in each.net_connections() if one.status == "LISTEN"
        }
    main(["diagnose", str(examples / "tool_wear.csv"), "--model", str(folder / "one"), "--json"])
    assert answer["incidents"] == json.loads(capsys.readouterr().out)["incidents"] != []
    assert "Out of control" in report.text
    assert (addresses, forwarded.status_code) == ({"127.0.0.1"}, 403)


def test_loading_the_service_turns_off_telemetry_that_bentoml_had_on(tmp_path):
    script = (
        "from bentoml._internal.utils.analytics.usage_stats import do_not_track as off\n"
        "before = off()\n"
        "import assignable_serving.service\n"
        "print(before, off())"
    )
    environment = {name: value for name, value in os.environ.items() if "DO_NOT_TRACK" not in name}
    environment["BENTOML_HOME"] = str(tmp_path)
    run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert run.stdout.split() == ["False", "True"]
