import os
import shutil
from unittest import mock

import pytest

from assignable.workspace.create import create_workspace
from tests.workspace.plant import Plant, rows


@pytest.fixture(autouse=True)
def own_environment():
    """Opening a workspace points the libraries at it."""
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture
def workspace(tmp_path, examples):
    files = {"data.baseline": examples / "tool_wear.csv"}
    return create_workspace(tmp_path / "line", files, {"data.baseline_rows": 24})


@pytest.fixture(scope="session")
def first_plants(tmp_path_factory):
    with mock.patch.dict(os.environ):
        return {
            name: Plant.create(tmp_path_factory.mktemp(name) / "plant", rows(0, 300, start=start)).root
            for name, start in (("plain", None), ("dated", "2026-01-01"))
        }


@pytest.fixture
def plant(first_plants, tmp_path):
    return Plant(shutil.copytree(first_plants["plain"], tmp_path / "plant"))


@pytest.fixture
def dated_plant(first_plants, tmp_path):
    return Plant(shutil.copytree(first_plants["dated"], tmp_path / "plant"))
