import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assignable.charts import limits as chart_limits
from assignable.charts.charting import chart
from assignable.charts.registry import chart_class
from assignable.errors import InputError
from tests.charts.kinds import OF_MEASUREMENTS


def measurements(kind, rows=40, seed=0):
    chart_type = chart_class(kind)
    shape = (rows, 5 if chart_type.reads == "subgroups" else 1, 3 if chart_type.multivariate else 1)
    return np.random.default_rng(seed).normal(size=shape)


@pytest.mark.parametrize("kind", OF_MEASUREMENTS)
@given(seed=st.integers(0, 1000), scale=st.sampled_from([1e-9, 0.5, 1e9]), offset=st.floats(-1e5, 1e5))
def test_signals_do_not_depend_on_units(kind, seed, scale, offset):
    data = measurements(kind, seed=seed)
    data[30:] = 3 * data[30:] + 1
    plain, converted = (chart(kind, values, baseline_rows=30) for values in (data, (data + offset) * scale))
    assert (plain.signals, plain.rules) == (converted.signals, converted.rules)


@pytest.mark.parametrize("kind", OF_MEASUREMENTS)
@given(seed=st.integers(0, 1000), blank=st.floats(0, 0.5))
def test_json_is_strict_and_its_signals_are_its_points_beyond_its_limits(kind, seed, blank):
    data = 2.5 * measurements(kind, 12, seed)
    data[np.random.default_rng(seed).random(data.shape) < blank] = np.nan
    document = json.loads(json.dumps(chart(kind, data, measurements(kind)).to_dict(), allow_nan=False))
    statistic = np.array(document["statistic"], dtype=float)
    assert np.isfinite(np.array(document["upper"], dtype=float)).all()
    beyond = (statistic > document["upper"]) | (statistic < document["lower"])
    assert document["signals"] == (np.flatnonzero(beyond) + 1).tolist()


@pytest.mark.parametrize("kind", OF_MEASUREMENTS)
def test_default_limits_need_no_simulation_and_the_data_stays_as_it_was(kind, monkeypatch):
    monkeypatch.setattr(chart_limits, "_calibrated", None)
    data = measurements(kind)
    assert np.all(chart(kind, data).upper > chart(kind, data).center)
    assert np.array_equal(data, measurements(kind))


def test_baseline_rows_are_judged_by_phase_one_limits_and_cannot_signal():
    data = measurements("t2")
    data[[3, 35]] += 12
    result, alone = chart("t2", data, baseline_rows=30), chart("t2", data[:30])
    assert (result.baseline_signals, result.signals) == ([4], [36])
    assert result.upper == chart("t2", data[30:], data[:30]).upper
    assert result.to_frame().upper.tolist() == [alone.upper] * 30 + [result.upper] * 10
    assert result.to_frame().query("beyond_limits").index.tolist() == [36]


def test_an_excluded_row_is_left_out_of_the_estimates_but_still_charted():
    data = measurements("t2")
    data[3] += 12
    result, without = chart("t2", data, exclude=[4]), chart("t2", np.delete(data, 3, axis=0))
    assert np.delete(result.statistic, 3) == pytest.approx(without.statistic)
    assert 4 in result.signals


def test_a_target_replaces_the_mean_and_sigma_is_still_estimated():
    data = measurements("individuals")
    aimed, usual = chart("individuals", data, mean=5), chart("individuals", data)
    assert (aimed.center, aimed.upper - 5) == pytest.approx((5, usual.upper - usual.center))


def test_known_values_with_labels_are_matched_by_name():
    frame = pd.DataFrame(measurements("t2")[:, 0] * [1, 2, 3] + [4, 5, 6], columns=list("abc"))
    backwards = frame[["c", "b", "a"]]
    result = chart("t2", frame, mean=backwards.mean(), covariance=backwards.cov())
    assert result.statistic == pytest.approx(chart("t2", frame).statistic)


def test_a_column_without_a_value_in_the_baseline_is_set_aside():
    data = measurements("t2")
    data[:30, :, 1] = np.nan
    result = chart("t2", data, baseline_rows=30)
    assert result.statistic == pytest.approx(chart("t2", data[..., ::2], baseline_rows=30).statistic)
    assert "Set aside, having no value in the baseline: x2." in result.notes


@pytest.mark.parametrize("kind", OF_MEASUREMENTS)
def test_a_value_too_large_to_square_is_refused(kind):
    data = measurements(kind)
    data[7, 0, 0] = 1e200
    with pytest.raises(InputError, match="too large"):
        chart(kind, data)


def test_a_wanted_rate_turns_the_usual_rules_off():
    data = np.full(9, 0.5)
    assert chart("individuals", data, mean=0, sigma=1).rules == {"same_side": [8, 9]}
    result = chart("individuals", data, mean=0, sigma=1, alpha=0.05)
    assert (result.rules, result.upper) == ({}, pytest.approx(1.959964))


@pytest.mark.parametrize(
    ("kind", "like", "arguments", "cause"),
    [
        ("pareto", "t2", {}, "no chart 'pareto'"),
        ("ewma", "t2", {}, "one variable"),
        ("r", "ewma", {}, "needs subgroups"),
        ("xbar", "ewma", {}, "needs subgroups"),
        ("gv", "t2", {}, "needs subgroups"),
        ("t2", "t2", {"baseline_rows": 4}, "at least 5"),
        ("t2", "t2", {"baseline_rows": 41}, "has only 40 rows"),
        ("t2", "t2", {"alpha": 1.5}, "alpha"),
        ("t2", "t2", {"alpha": "high"}, "alpha"),
        ("t2", "t2", {"alpha": 0.01, "arl0": 100}, "not both"),
        ("t2", "t2", {"mean": [1, 2]}, "one number for each"),
        ("t2", "t2", {"covariance": np.ones((3, 3))}, "positive definite"),
        ("t2", "t2", {"estimator": "range"}, "one variable"),
        ("t2", "t2", {"smoothing": 0.1}, "no setting 'smoothing'"),
        ("t2", "t2", {"exclude": [0]}, "row 0"),
        ("ewma", "ewma", {"smoothing": 0}, "smoothing"),
        ("ewma", "ewma", {"smoothing": "0.1"}, "smoothing"),
        ("ewma", "ewma", {"rules": "nelson"}, "do not apply"),
        ("ewma", "ewma", {"alpha": 1e-8}, "alpha must lie"),
        ("ewma", "ewma", {"sigma": 0}, "above 0"),
        ("ewma", "ewma", {"baseline_rows": 1}, "2 neighbouring"),
        ("cusum", "ewma", {"limit": -1}, "limit must"),
        ("cusum", "ewma", {"allowance": 2, "arl0": 10}, "no limit"),
        ("mcusum", "ewma", {"allowance": 2, "arl0": 10}, "no limit"),
        ("mcusum", "t2", {"method": "healy"}, "no method"),
        ("individuals", "ewma", {"rules": "nelson", "arl0": 370}, "rules alone"),
    ],
)
def test_bad_input_names_its_cause(kind, like, arguments, cause):
    with pytest.raises(InputError, match=cause):
        chart(kind, measurements(like), **arguments)


@pytest.mark.parametrize("kind", ["individuals", "t2"])
def test_a_baseline_without_variation_is_refused(kind):
    with pytest.raises(InputError, match="vari"):
        chart(kind, np.full(30, 0.1))


def test_the_public_call_loads_no_heavy_library():
    code = (
        "import sys, numpy, assignable; assignable.chart('mewma', numpy.random.rand(50, 2)).to_dict();"
        "print({'tensorflow', 'prefect', 'mlflow', 'dvc', 'bentoml', 'numba'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
