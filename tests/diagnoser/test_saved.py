import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import assignable
from assignable import InputError
from assignable.faults.scenario import Disturbance


def rewritten(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, data in (members | {name: change(members[name])}).items():
            archive.writestr(member, data)
    return path


@pytest.fixture
def model(fitted, tmp_path):
    fitted.save(tmp_path / "model.assignable")
    return tmp_path / "model.assignable"


def test_a_loaded_model_is_the_same_model(fitted, model, rows):
    loaded, data = assignable.load(model), rows(Disturbance("cycle", [2, 0, 0], 41))
    assert loaded.describe() == fitted.describe()
    assert loaded.diagnose(data).to_dict() == fitted.diagnose(data).to_dict()


def test_a_newer_format_asks_for_an_upgrade(model):
    rewritten(model, "manifest.json", lambda text: json.dumps(json.loads(text) | {"format_version": 99}))
    with pytest.raises(InputError, match="Upgrade"):
        assignable.load(model)


def test_loading_runs_no_pickled_code(model, tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    pickled = io.BytesIO()
    np.savez(pickled, mean=np.array([Touch()]))
    with pytest.raises(InputError, match="damaged"):
        assignable.load(rewritten(model, "process.npz", lambda _: pickled.getvalue()))
    assert not (tmp_path / "ran").exists()


def test_what_is_no_model_is_explained(model, tmp_path):
    model.write_bytes(model.read_bytes()[:500])
    for path, cause in (
        (model, "damaged"),
        (tmp_path, "no champion"),
        (tmp_path / "absent", "does not exist"),
    ):
        with pytest.raises(InputError, match=cause):
            assignable.load(path)


@pytest.mark.parametrize("limit", [float("nan"), float("inf")])
def test_a_model_that_could_never_alarm_is_refused(model, limit):
    manifest = json.loads(zipfile.ZipFile(model).read("manifest.json"))
    manifest["calibration"]["limit"] = limit
    with pytest.raises(InputError, match="damaged"):
        assignable.load(rewritten(model, "manifest.json", lambda _: json.dumps(manifest)))
