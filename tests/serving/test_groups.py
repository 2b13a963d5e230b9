import numpy as np
import pandas as pd
import pytest

import assignable


def lots(seed, rate):
    sizes, lines = np.full(120, 500), np.tile(["east", "west"], 60)
    found = np.random.default_rng(seed).binomial(sizes, np.where(lines == "west", rate, 0.02))
    return pd.DataFrame({"line": lines, "inspected": sizes, "defective": found})


@pytest.fixture(scope="module")
def model():
    return assignable.fit(lots(0, 0.1), by="line")


def test_groups_and_counts_are_served(server, client, model):
    server.promote(model)
    rows, state = lots(1, 0.2).to_dict("records"), None
    expected = model.diagnose(rows).to_dict()
    assert client.post("/diagnose", json={"rows": rows}).json().items() >= expected.items()
    for part in (rows[:7], [rows[7] | {"line": "north"}]):
        answer = client.post("/monitor", json={"rows": part, "state": state}).json()
        state = answer["state"]
    assert answer["groups"][0].items() >= {"name": "north", "in_control": None}.items()
    assert [each["name"] for each in client.get("/model").json()["groups"]] == ["east", "west"]
    assert client.get("/docs.json").status_code == 200
