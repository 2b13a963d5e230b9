import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import assignable
from assignable.faults.scenario import Disturbance
from assignable.pipeline.pyfunc import DiagnoserModel
from assignable.report.html import render_report


@pytest.fixture(scope="module")
def shifted(rows):
    """A small shift of `a` from row 41 on, and a low value before it."""
    data = rows(Disturbance("shift", [1.2, 0, 0], 41), length=400)
    data.loc[10, "a"] = 7
    return data


def test_out_of_specification_is_not_out_of_control(fitted, rows):
    data = rows(seed=1)
    result = fitted.with_specs("a=:11.5").diagnose(data, baseline_rows=20)
    outside = data.a[data.a > 11.5]
    assert result.in_control
    assert result.to_dict()["out_of_spec"] == [
        {"row": index + 1, "variable": "a", "value": value} for index, value in outside.items()
    ]
    assert result.verdict.startswith("In control: ")
    assert f"Out of specification: {len(outside)} of 120 values" in result.verdict
    assert "out_of_spec" not in fitted.diagnose(data).to_dict()
    marked = DiagnoserModel(fitted.with_specs("a=:11.5")).predict(data).out_of_spec
    assert marked.tolist() == (data.a > 11.5).tolist()


def test_the_list_is_bounded_and_the_total_is_not(fitted, rows):
    answer = fitted.with_specs("a=100:; b=:0").diagnose(rows(length=1500)).to_dict()
    assert answer["out_of_spec_total"] == 3000
    assert [each["row"] for each in answer["out_of_spec"]] == np.arange(1, 501).repeat(2).tolist()


def test_only_a_bad_value_of_its_own_makes_an_incident_major(fitted, shifted):
    def severity(spec):
        return fitted.with_specs(spec).diagnose(shifted).leading[0].severity

    assert [severity(spec) for spec in ("a=5:17", "a=5:13", "b=:21")] == ["minor", "major", "minor"]
    assert severity("a=7.01:") == "minor"


@settings(max_examples=6)
@given(st.lists(st.integers(1, 399), max_size=5, unique=True), st.floats(13.5, 14.5))
def test_a_stream_remembers_a_bad_value_however_it_is_cut(fitted, shifted, cuts, limit):
    model, state = fitted.with_specs({"a": (None, limit)}), None
    for start, stop in zip([0, *sorted(cuts)], [*sorted(cuts), 400], strict=True):
        stream = model.stream(state)
        result, state = stream.update(shifted[start:stop]), json.loads(json.dumps(stream.state()))
        assert [each["row"] - 1 for each in result.out_of_spec] == [
            *shifted[start:stop].query("a > @limit").index
        ]
    assert result.leading == model.diagnose(shifted).leading


def test_a_state_stays_small_and_is_checked(fitted, rows):
    model = fitted.with_specs("a=100:")
    (stream := model.stream()).update(rows(length=3000))
    assert len(stream.state()["out_of_spec"]["a"]) < 200
    with pytest.raises(assignable.InputError, match="not a stream's state"):
        model.stream(stream.state() | {"out_of_spec": {"a": [9, 3]}})


def test_a_trend_is_told_with_its_row_and_date_at_the_limit(rows):
    data = rows(Disturbance("trend", [-0.1, 0, 0], 301), length=340)[["a"]]
    data["time"] = pd.date_range("2027-01-01", periods=340, freq="h")
    result = assignable.fit(data[:300], spec="a=0:20").diagnose(data, baseline_rows=300)
    ahead = result.to_dict()["incidents"][0]["variables"][0]["reaches_limit"]
    assert (ahead["limit"], ahead["after_row"]) == (0, 340)
    assert 35 < ahead["soonest"] < 60 < ahead["latest"] < 100
    assert pd.Timestamp(ahead["time"]) == data.time.iloc[-1] + pd.Timedelta(hours=ahead["rows"])
    assert f"reaches its lower limit of 0 in about {ahead['rows']} more rows" in repr(result)


def test_groups_keep_their_own_limits_in_a_saved_model(rows, tmp_path):
    data = rows(length=240)[["a"]].assign(cavity=["x", "y"] * 120)
    data.loc[[200, 201], "a"], data.loc[239, ["a", "cavity"]] = 14, [99, "new"]
    specs = pd.DataFrame({"cavity": [None, "y"], "variable": "a", "USL": [20, 13.5]})
    assignable.fit(data[:200], by="cavity", specs=specs).save(tmp_path / "model")
    model = assignable.load(tmp_path / "model")
    assert model.diagnose(data).out_of_spec == [
        {"row": 202, "variable": "a", "value": 14, "group": "y"},
        {"row": 240, "variable": "a", "value": 99, "group": "new"},
    ]
    assert model.group("y").specs.in_force()["a"].upper == 13.5
    assert "USL 13.5" in render_report(model.diagnose(data))


def test_the_report_keeps_the_two_verdicts_apart_and_its_heading_as_text(fitted, rows):
    result = fitted.with_specs("a=-1000:12").diagnose(rows(seed=1))
    page = render_report(result, title="<i>Audit</i>", part="<i>7</i>", period="<i>May</i>")
    assert "<h1>In control</h1>" in page and "<h2>Out of specification</h2>" in page
    assert "USL 12</text>" in page and "LSL -1000 is off the scale" in page
    assert "<i>Audit" not in page and page.count("&lt;i&gt;") == 4


def test_limits_are_drawn_against_values_as_measured(foreseeing):
    model, later = foreseeing
    page = render_report(model.with_specs("air=:5.5").diagnose(later))
    (plot,) = [part for part in page.split("<figure") if "USL 5.5</text>" in part]
    assert "as measured" in plot


def test_a_variable_that_a_groups_baseline_lacks_is_still_held_to_its_limits(rows):
    data = rows(length=200)[["a", "b"]].assign(cavity=["x", "y"] * 100)
    data.loc[1:197:2, "b"], data.loc[199, "b"] = np.nan, 99
    result = assignable.fit(data[:160], by="cavity", spec="b=:50").diagnose(data)
    assert "1 of 101 values (1 of b), at row 200" in render_report(result)
