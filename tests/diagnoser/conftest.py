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


@pytest.fixture(scope="session")
def foreseeing():
    """A model of a daily cycle, a variable under a load and a running total; and 600
    rows from a later day."""
    rng, rows = np.random.default_rng(5), np.arange(1400)
    load = np.repeat(rng.uniform(0, 10, 70), 20)
    table = pd.DataFrame(
        {
            "time": pd.date_range("2027-01-01", periods=1400, freq="15min"),
            "air": 5 * np.sin(2 * np.pi * rows / 96) + 0.3 * rng.standard_normal(1400),
            "motor": 3 * load + rng.standard_normal(1400),
            "energy": np.cumsum(10 + rng.standard_normal(1400)),
            "load": load,
        }
    )
    return assignable.fit(table[:700], arl0=2000, context="Load"), table[800:].reset_index(drop=True)
