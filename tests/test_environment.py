import os
from unittest import mock

import pytest

from assignable.environment import configure


@pytest.fixture(autouse=True)
def clean_environment():
    with mock.patch.dict(os.environ, clear=True):
        yield


def test_telemetry_is_off_and_no_state_folder_is_chosen_without_a_workspace():
    configure()
    assert os.environ["MLFLOW_DISABLE_TELEMETRY"] == "true"
    assert os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] == "false"
    assert "MLFLOW_TRACKING_URI" not in os.environ


def test_a_users_setting_wins_but_our_earlier_default_does_not(tmp_path):
    os.environ["MLFLOW_TRACKING_URI"] = "sqlite:///mine.db"
    configure(tmp_path / "first")
    os.environ["BENTOML_HOME"] = "set later"
    configure(tmp_path / "second")
    assert os.environ["MLFLOW_TRACKING_URI"] == "sqlite:///mine.db"
    assert os.environ["BENTOML_HOME"] == "set later"
    assert os.environ["PREFECT_HOME"] == str(tmp_path / "second" / ".assignable" / "prefect")
