import numpy as np
import pandas as pd

from assignable import chart


def test_each_group_gets_the_chart_that_it_would_get_alone():
    table = pd.DataFrame({"tool": np.tile(["a", "b"], 40), "x": np.random.default_rng(0).normal(size=80)})
    table["x"] += 50 * (table["tool"] == "b") + 9 * (table.index == 71)
    table.loc[80] = "c", 0.0
    found = chart("individuals", table, baseline_rows=60)
    alone = chart("individuals", table["x"][1:80:2], baseline_rows=30)
    assert np.allclose(found.upper[1:80:2], alone.upper)
    assert found.signals == [2 * row for row in alone.signals]
    assert [each["in_control"] for each in found.to_dict()["groups"]] == [True, False, None]
    assert found.plot().axes[0].get_title("left").endswith("group b")
    assert found.to_frame().loc[72, "group"] == "b"
