"""Pruning frees what we made and replaced, and nothing else."""

import hashlib
import os
from unittest import mock

import pytest

from tests.workspace.plant import Plant, rows


@pytest.fixture
def plant(tmp_path):
    with mock.patch.dict(os.environ):
        yield Plant.create(tmp_path / "plant", rows(0, 300), **{"retraining.min_growth": 99})


def stored(plant, name):
    md5 = hashlib.md5((plant.root / name).read_bytes()).hexdigest()
    return plant.root / ".dvc/cache/files/md5" / md5[:2] / md5[2:]


def test_old_data_sets_go_and_versions_and_data_stay(plant):
    data_sets, overwritten, grown = [], [], []
    for step in range(1, 5):
        plant.deliver("today.csv", rows(step, 20))
        plant.deliver("growing.csv", rows(9, 20 * step))
        plant.set({"seed": min(step, 3) if step != 2 else 1})
        plant.run()
        for found, name in (
            (data_sets, "build/datasets/train.npz"),
            (overwritten, "data/incoming/today.csv"),
            (grown, "data/incoming/growing.csv"),
        ):
            found.append(stored(plant, name))
    assert all(path.exists() for path in overwritten)
    # Versions were made from the first and the third.
    assert [path.exists() for path in grown] == [True, False, True, True]
    plant.set({"seed": 4})
    plant.run()
    assert [path.exists() for path in data_sets] == [False, False, True, True]
    assert all(stored(plant, f"models/versions/{n}.assignable").exists() for n in range(1, 5))
