import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import assignable
from benchmarks.trust.groups import table as machines


def table(rows, seed, groups=3):
    return pd.DataFrame(machines(groups, rows, np.random.default_rng(seed), variables=2))


@pytest.fixture(scope="module")
def model():
    return assignable.fit(table(150, 0), by="machine")


@pytest.fixture(scope="module")
def faulty():
    """Machine 1 shifts from row 152 on, and machine 2 has a spike at row 60."""
    rows = table(90, 1)
    rows.loc[151::3, "x1"] += 10
    rows.loc[59, "x2"] += 30
    return rows


def test_incidents_keep_the_rows_of_the_table(model, faulty):
    result = model.diagnose(faulty)
    found = [(each.group, each.pattern, each.onset_row, each.end_row) for each in result.leading]
    assert found == [("1", "shift", 152, None), ("2", "spike", 60, 60)]
    assert result.verdict.startswith("Out of control in groups 1, 2")
    assert np.array_equal(result.score[1::3], model.group("1").diagnose(faulty[1::3]).score)
    assert set(result.scores.query("alarm == 1 and row > 200")["group"]) == {"1"}


@settings(max_examples=8)
@given(st.lists(st.integers(1, 269), max_size=6, unique=True))
def test_a_stream_in_any_pieces_equals_the_batch(model, faulty, cuts):
    state, found = None, {}
    for start, stop in zip([0, *sorted(cuts)], [*sorted(cuts), None], strict=True):
        result = (stream := model.stream(state)).update(faulty[start:stop])
        found |= {each.alarm_row: each for each in result.incidents}
        state = json.loads(json.dumps(stream.state()))
    expected = model.diagnose(faulty).leading
    assert [found[each.alarm_row] for each in expected] == expected


def test_a_saved_model_answers_alike_and_takes_over(model, faulty, tmp_path):
    model.save(tmp_path / "model")
    assert assignable.load(tmp_path / "model").diagnose(faulty).to_dict() == model.diagnose(faulty).to_dict()
    (stream := model.stream()).update(faulty[:200])
    successor = assignable.fit(table(100, 5), by="machine").take_over(stream.state())
    assert [(each.group, each.onset_row) for each in successor.update(faulty[200:]).leading] == [("1", 152)]


def test_new_and_small_groups_are_named_as_not_checked():
    odd = pd.DataFrame({"machine": [7, 7, 8], "x1": 1e3, "x2": 0.0})
    model = assignable.fit(pd.concat([table(60, 0), odd[:2]]), by="machine")
    answer = model.diagnose(pd.concat([table(5, 1), odd])).to_dict()
    assert [each["in_control"] for each in answer["groups"]] == [True, True, True, None, None]
    assert answer["verdict"].endswith("groups 7, 8.")
    with pytest.raises(assignable.InputError, match="no group can be checked"):
        model.diagnose(odd)
    assert model.stream().update(odd).verdict.startswith("Not checked")


def test_each_groups_first_rows_can_be_its_baseline():
    rows = table(80, 0).sort_values("machine", kind="stable", ignore_index=True)
    rows.loc[150:159, "x2"] += 16
    result = assignable.fit(rows, by="machine", baseline_each=60).diagnose(rows, baseline_each=60)
    assert [(each.group, each.onset_row) for each in result.leading] == [("1", 151)]
    assert "in 60 rows" in result.verdict


def test_the_verdict_allows_for_the_number_of_groups():
    model = assignable.fit(table(100, 0, groups=30), by="machine")
    results = [model.diagnose(table(250, seed, groups=30)) for seed in range(1, 4)]
    assert all(result.in_control and result.incidents for result in results)


def test_a_window_is_classified_in_its_groups_units(model):
    window = table(32, 3)[2::3][["x1", "x2"]].to_numpy()[None]
    assert [model.classify(window, group)["pattern"][0] == "normal" for group in "20"] == [True, False]
    with pytest.raises(assignable.InputError, match="Say which group"):
        model.classify(window)
