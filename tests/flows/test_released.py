"""A workspace of release 0.1.0."""

import json
import tarfile
from pathlib import Path

ARCHIVE = Path(__file__).parents[1] / "released" / "workspace_1.tar.xz"


def test_workspace_1_keeps_its_versions_and_its_intake_and_runs_on(site_at, prefect, tmp_path, examples):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    site = site_at(tmp_path / "line4", prefect)
    before = site.history.events
    assert [(event.version, event.action) for event in before] == [(1, "promoted"), (2, "promoted")]
    answer = site.assignable("diagnose", examples / "loading_error.csv", "--model", ".", "--json")
    assert json.loads(answer.stdout)["incidents"][-1]["pattern"] == "shift"

    with (site.root / "dvc.yaml").open("a") as graph:
        graph.write(
            "\n  own:\n    cmd: date > own.txt\n    deps: [models/champion.assignable]\n    outs: [own.txt]\n"
        )
    assert {"baseline", "train@svc", "register", "bento"} <= site.run()
    history = site.history
    assert history.events[:2] == before
    for version in (2, history.latest):
        assert history.facts(version)["intake"]["batches"][0]["used"] == [[1, 24]]
    assert (site.root / "own.txt").exists() and "up to date" in site.shell("dvc", "status").stdout
    versions = site.query(
        "mlflow/mlflow.db", "SELECT version, value FROM model_version_tags WHERE key = 'identity'"
    )
    assert [(number, int(identity.split("-")[0])) for number, identity in versions] == [
        (1, 1),
        (2, 2),
        (3, 3),
    ]
    site.assignable("promote", "--version", 1)
    assert site.history.champion == 1
