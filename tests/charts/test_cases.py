"""Cases that trip other control chart tools."""

import json

import numpy as np
import pandas as pd
import pytest

from assignable.charts.charting import chart
from assignable.charts.registry import chart_class
from assignable.errors import InputError
from tests.charts.kinds import OF_MEASUREMENTS

B = [10, 11, 9, 10, 12, 8, 10, 11, 9, 10]
STANDARD = {"mean": 0, "sigma": 1}
FOR_SINGLE_VALUES = [kind for kind in OF_MEASUREMENTS if chart_class(kind).reads != "subgroups"]


def series(values):
    return pd.DataFrame({"x": np.array(values, dtype=float)})


def grouped(*groups):
    return pd.DataFrame([{"lot": f"L{k}", "x": float(x)} for k, group in enumerate(groups) for x in group])


def noise(rows, names="abc", seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, len(names))), columns=list(names))


@pytest.fixture
def boiler(shared_data):
    return pd.read_csv(shared_data / "boiler" / "boiler.csv")


def test_one_new_row_scores_as_it_does_in_a_batch(boiler):
    alone, batch = (chart("t2", boiler[20:stop], boiler[:20]) for stop in (21, 25))
    assert alone.statistic == pytest.approx(batch.statistic[:1])
    assert alone.upper == batch.upper


def test_the_same_rows_have_the_same_t2_but_other_limits_in_phase_two(boiler):
    first, second = chart("t2", boiler, alpha=0.001), chart("t2", boiler, boiler, alpha=0.001)
    assert first.statistic == pytest.approx(second.statistic)
    assert (first.phase, second.phase) == (1, 2)
    assert (first.upper, second.upper) == pytest.approx((17.41705, 70.02943), abs=1e-5)


@pytest.mark.parametrize("kind", OF_MEASUREMENTS)
def test_a_wild_new_subgroup_moves_no_limit(kind):
    baseline = [(1, 2), (2, 3), (1, 3)]
    calm, wild = (
        chart(kind, grouped(*baseline, last), baseline_rows=3, subgroup="lot")
        for last in [(2, 2.5), (50, 70)]
    )
    for line in ("center", "lower", "upper"):
        assert np.array_equal(getattr(calm, line), getattr(wild, line))
    assert (calm.signals, wild.signals) == ([], [4])


@pytest.mark.parametrize("kind", FOR_SINGLE_VALUES)
def test_a_blank_is_reported_keeps_its_place_and_does_not_signal(kind):
    result = chart(kind, series([*B, np.nan, 10, 10]), baseline_rows=10)
    document = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert len(document["statistic"]) == 13
    assert document["statistic"][10] is None and document["statistic"][12] is not None
    assert document["in_control"]
    assert any("too few values for a point: 11" in note for note in document["notes"])


def test_a_blank_in_the_last_line_of_a_file_is_a_row(tmp_path):
    path = tmp_path / "b.csv"
    path.write_text("part,x\n" + "".join(f"{k},{x}\n" for k, x in enumerate([*B, ""], 1)))
    assert chart("individuals", path, baseline_rows=10).to_dict()["statistic"] == [*B, None]


def test_a_blank_does_not_pull_the_centre():
    result = chart("individuals", series([24, 25, np.nan, 23, 24]))
    assert result.center == 24
    assert result.chart.process.sigma[0] == pytest.approx(np.sqrt(np.pi) / 2)


def test_two_of_three_must_be_on_one_side():
    assert chart("individuals", series([2.5, 0, -2.5]), **STANDARD).rules == {}
    assert chart("individuals", series([2.5, 0, 2.5]), **STANDARD).rules == {"two_of_three": [3]}


def test_zones_narrow_with_the_subgroups_size():
    def stratified(means):
        data = grouped(*(mean + np.linspace(-1, 1, 9) for mean in means * 5))
        return "stratification" in chart("xbar", data, subgroup="lot", rules="nelson", **STANDARD).rules

    assert not stratified([0.5, 0.2, -0.5, -0.2])
    assert stratified([0.3, 0.2, -0.3, -0.2])


def test_a_runs_length_can_be_set():
    assert chart("individuals", series([0.5] * 7), rules="same_side=7", **STANDARD).rules == {
        "same_side": [7]
    }
    assert chart("individuals", series([0.5] * 7), rules="same_side=8", **STANDARD).rules == {}


def test_the_moving_range_chart_has_no_run_rule_unless_asked():
    data = series([*B, *[10.1, 9.9] * 5])
    assert chart("mr", data, baseline_rows=10).in_control
    assert "same_side" in chart("mr", data, baseline_rows=10, rules="western_electric").rules


def test_limits_follow_each_subgroups_size():
    data = grouped((1, 2), (2, 4), (3,))
    means = chart("xbar", data, subgroup="lot")
    sigma = 1.5 * np.sqrt(np.pi) / 2
    assert means.upper == pytest.approx(2.4 + 3 * sigma / np.sqrt([2, 2, 1]))
    assert any("size is not 2" in note and note.endswith("3.") for note in means.notes)
    for kind in ("r", "s"):
        spread = chart(kind, data, subgroup="lot")
        assert spread.lower == 0 and np.isnan(spread.statistic[2]) and spread.signals == []


@pytest.mark.parametrize("kind", ["xbar", "r", "s", "gv"])
def test_seventeen_values_in_fives_leave_a_subgroup_of_two(kind):
    result = chart(kind, noise(17, "x"), subgroup=5)
    assert len(result.statistic) == 4 and np.isfinite(result.statistic).all()
    assert result.upper[0] == result.upper[2] != result.upper[3]
    assert kind == "xbar" or np.min(result.lower) >= 0
    assert any("size is not 5" in note and note.endswith("4.") for note in result.notes)


def test_a_signal_carries_its_time_and_its_rule():
    data = series([*B, 30]).assign(when=pd.date_range("2024-03-01 08:00", periods=11, freq="h"))
    (event,) = chart("individuals", data, baseline_rows=10).events
    assert (event["row"], event["rule"], event["statistic"]) == (11, "beyond_limits", 30)
    assert event["time"].startswith("2024-03-01 18:00")


@pytest.mark.parametrize("kind", [kind for kind in FOR_SINGLE_VALUES if kind != "mr"])
def test_a_lasting_shift_stays_in_alarm(kind):
    result = chart(kind, series([*B, *[15.1, 14.9] * 10]), baseline_rows=10, alpha=0.01)
    assert set(range(13, 31)) <= set(result.signals)


def test_all_rules_together_state_their_false_alarm_rate():
    result = chart("individuals", noise(100, "x"), rules="all")
    first_alarms = []
    for seed in range(400):
        events = chart("individuals", noise(600, "x", seed).to_numpy(), rules="all", **STANDARD).events
        first_alarms.append(events[0]["row"])
    assert result.to_dict()["settings"]["arl0"] == pytest.approx(np.mean(first_alarms), rel=0.15)
    assert any(
        f"together raise a false alarm about every {result.arl0:.0f} rows" in note for note in result.notes
    )


@pytest.mark.parametrize("kind", OF_MEASUREMENTS)
def test_a_baseline_of_100000_rows_gives_finite_limits(kind):
    chart_type = chart_class(kind)
    data = np.random.default_rng(0).normal(
        size=(100_000, 4 if chart_type.reads == "subgroups" else 1, 1 + chart_type.multivariate)
    )
    for result in (chart(kind, data), chart(kind, data[:5], data)):
        assert np.isfinite(result.lower).all() and np.isfinite(result.upper).all()
        assert np.all(result.lower < result.upper)


def test_columns_are_matched_by_name():
    baseline, data = noise(50), noise(5, seed=1)
    shuffled = data[["c", "a", "b"]].assign(extra=1.5)
    assert chart("t2", shuffled, baseline).statistic == pytest.approx(chart("t2", data, baseline).statistic)
    with pytest.raises(InputError, match="'b'"):
        chart("t2", data[["a", "c"]], baseline)


@pytest.mark.parametrize("kind", ["t2", "mewma", "mcusum"])
def test_constant_copied_and_summed_columns_are_set_aside_and_still_watched(kind):
    plain = noise(60)
    data = plain.assign(fixed=0.1, twin=2 * plain.a + 1, total=plain.b + plain.c)
    data.loc[52, "fixed"] = 0.2
    data.loc[55, "twin"] += 1
    result, expected = (chart(kind, frame, baseline_rows=50) for frame in (data, plain))
    assert result.chart.process.names == ("a", "b", "c")
    assert result.statistic == pytest.approx(expected.statistic)
    assert result.signals == sorted([*expected.signals, 53, 56])
    for finding in ("fixed is constant", "twin copies a", "total follows from b, c"):
        assert any(finding in note for note in result.notes)


def test_a_result_states_its_estimator_alpha_and_rules():
    document = chart("xbar", noise(100, "x"), subgroup=5, rules="none").to_dict()
    settings, notes = document["settings"], " ".join(document["notes"])
    assert (settings["estimator"], settings["rules"]) == ("mean range / d2", {})
    assert settings["alpha"] == pytest.approx(0.0026998, rel=1e-4)
    assert all(words in notes for words in ("mean range / d2", "alpha 0.0027", "Run rules: none"))
