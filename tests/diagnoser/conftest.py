import numpy as np
import pandas as pd
import pytest

import assignable
from assignable.faults.scenario import Scenario, simulate

NAMES = ["a", "b", "c"]
PROCESS = assignable.Process.given(
    [10, 20, 30], (0.5 + 0.5 * np.eye(3)) * np.outer([1, 2, 3], [1, 2, 3]), NAMES
)


@pytest.fixture(scope="session")
def rows():
    """Makes measurements of three variables with standard deviations 1, 2 and 3."""

    def draw(*disturbances, length=120, seed=0):
        return pd.DataFrame(
            simulate(Scenario(PROCESS, disturbances), 1, length, seed)[0, :, 0], columns=NAMES
        )

    return draw


@pytest.fixture(scope="session")
def fitted(rows):
    return assignable.fit(rows(length=1000, seed=99), arl0=1000)
