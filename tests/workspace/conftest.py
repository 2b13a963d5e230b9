import os
from unittest import mock

import pytest

from assignable.workspace.create import create_workspace


@pytest.fixture(autouse=True)
def own_environment():
    """Opening a workspace points the libraries at it."""
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture
def workspace(tmp_path, examples):
    files = {"data.baseline": examples / "tool_wear.csv"}
    return create_workspace(tmp_path / "line", files, {"data.baseline_rows": 24})
