import pandas as pd
import pytest

import assignable
from assignable.diagnoser.saved import CHAMPION
from tests.serving.support import running


@pytest.fixture(scope="session")
def wear(examples):
    return pd.read_csv(examples / "tool_wear.csv")


@pytest.fixture(scope="session")
def champion(wear):
    return assignable.fit(wear[:24])


@pytest.fixture(scope="session")
def challenger(wear):
    return assignable.fit(wear[:32], arl0=200)


@pytest.fixture(scope="session")
def _two_workers(tmp_path_factory, champion):
    folder = tmp_path_factory.mktemp("workspace")
    champion.save(folder / CHAMPION)
    with running("assignable", "--workers", 2, folder=folder) as server:
        yield server


@pytest.fixture
def server(_two_workers, champion):
    """`assignable serve` on a workspace, with the first champion in place."""
    _two_workers.promote(champion)
    return _two_workers


@pytest.fixture
def client(server):
    with server.client() as client:
        yield client
