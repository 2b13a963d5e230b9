"""What a review says of histories whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import assignable
from assignable.faults.patterns import departure
from benchmarks.trust.histories import NOISES
from benchmarks.trust.history import PROMISED, annotated, cuts

ROWS = np.arange(300)
SINCE = ROWS - 149
LATER = SINCE > 0


def noise(seed=0, shape=300):
    return np.random.default_rng(seed).standard_normal(shape)


def told(event):
    return [(each.name, each.pattern, each.direction) for each in event.variables]


@pytest.mark.parametrize("name", PROMISED)
def test_a_stable_series_stays_in_one_stage(name):
    rng = np.random.default_rng(1)
    assert sum(bool(cuts(NOISES[name](rows, rng))) for rows in [100, 250] * 20) <= 4


def test_steps_of_two_sigma_are_placed_within_three_rows():
    found = [np.array([0, *cuts(noise(seed) + 2 * (ROWS // 50 == 2))]) for seed in range(40)]
    assert np.mean([np.abs(each - edge).min() <= 3 for each in found for edge in (100, 150)]) >= 0.9


def test_a_step_is_found_under_a_cycle_that_is_no_change():
    rows = np.arange(600)
    review = assignable.review(noise(shape=600) + 4 * np.sin(2 * np.pi * rows / 24) + 2.5 * (rows >= 400))
    assert [each.onset_row for each in review.changes] == [pytest.approx(401, abs=2)]
    assert "A cycle of 24 rows" in " ".join(review.notes)


def test_a_step_in_one_variable_does_not_hide_the_cycle_of_another():
    rows, values = np.arange(600), noise(shape=(600, 2))
    values += np.column_stack([9 * (rows // 130 == 2), 2 * np.sin(2 * np.pi * rows / 60)])
    review = assignable.review(values)
    assert "taken out of x2." in " ".join(review.notes)
    assert [each.onset_row for each in review.changes] == [261, 391]


@pytest.mark.parametrize(
    ("values", "pattern", "size"),
    [
        (noise() + 3 * LATER, "shift", 3),
        (noise() + 0.05 * departure("trend", SINCE), "trend", 0.05),
        (noise() + 2.5 * departure("cycle", SINCE), "cycle", 2.5),
        (noise() + 2.5 * departure("systematic", SINCE), "systematic", 2.5),
        (noise() + 5 * LATER * (noise(1) > 0), "mixture", 5),
        (noise() * (1 + 2 * LATER), "variance", 3),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_each_kind_of_change_is_dated_named_and_measured(values, pattern, size):
    review = assignable.review(10 + 0.1 * values)
    [change] = review.changes
    [finding] = change.variables
    assert (change.pattern, change.severity, change.end_row) == (pattern, "major", None)
    assert change.onset_row == review.stages[1].first_row == pytest.approx(151, abs=8)
    assert (finding.size, finding.size_in_units) == pytest.approx((size, size / 10), rel=0.2)


def test_variables_that_move_together_are_one_change():
    values = noise(shape=(300, 3)) + np.column_stack(
        [4 * (ROWS >= 100), -2 * (ROWS >= 100), 1.2 * (ROWS >= 200)]
    )
    first, second = assignable.review(values).changes
    assert (first.onset_row, told(first)) == (101, [("x1", "shift", "up"), ("x2", "shift", "down")])
    assert (second.severity, told(second)) == ("minor", [("x3", "shift", "up")])


def test_a_sawtooth_is_a_trend_with_resets_and_has_no_baseline():
    review = assignable.review(noise() + 0.08 * (ROWS % 110))
    assert [stage.first_row for stage in review.stages] == [1, 111, 221]
    assert sorted(told(review.changes[1])) == [("x1", "shift", "down"), ("x1", "trend", "up")]
    assert review.stages[1].variables[0].slope == pytest.approx(0.08, rel=0.1) and review.baseline is None


def test_outliers_and_upsets_make_no_stage_and_sway_no_limit():
    values = noise()
    values[40], values[200:208] = 1e30, values[200:208] + 6
    review = assignable.review(values)
    assert [(each.kind, each.onset_row, each.end_row) for each in review.leading] == [
        ("outlier", 41, 41),
        ("upset", 201, 208),
    ]
    [level] = review.stages[0].variables
    usual = np.delete(values, [40, *range(200, 208)])
    assert (level.mean, level.sigma) == pytest.approx((usual.mean(), usual.std(ddof=1)))
    assert (len(review.stages), review.changes, review.in_control) == (1, [], False)


def test_a_random_walk_is_not_in_control():
    review = assignable.review(noise(3, 500).cumsum())
    assert not review.in_control and "No steady level: x1" in " ".join(review.notes)


def test_a_frozen_and_a_missing_gauge_are_stages_that_are_no_baseline():
    values = noise(shape=(300, 2))
    values[20:60, 0], values[200:, 1] = values[19, 0], np.nan
    review = assignable.review(values)
    assert [(each.pattern, each.onset_row, each.end_row) for each in review.changes] == [
        ("frozen", 21, 60),
        ("missing", 201, None),
    ]
    assert (review.baseline.first_row, review.baseline.last_row) == (61, 200)


def test_more_spread_inside_subgroups_is_a_change():
    values = noise(1, (80, 5, 1))
    values[50:] += 2 * (values[50:] - values[50:].mean(axis=1, keepdims=True))
    review = assignable.review(values)
    [change] = review.changes
    assert (change.onset_row, told(change)) == (pytest.approx(51, abs=2), [("x1", "variance", "up")])
    assert review.stages[0].variables[0].sigma == pytest.approx(values[: change.onset_row - 1].std(ddof=1))


def test_one_subgroup_with_a_wide_spread_is_an_outlier():
    values = noise(1, (60, 5, 1))
    values[20, :2, 0] = -9, 9
    [outlier] = assignable.review(values).leading
    assert (outlier.kind, outlier.onset_row, told(outlier)) == ("outlier", 21, [("x1", "variance", "up")])


def test_a_smooth_excursion_of_slow_noise_is_found():
    values = NOISES["φ = 0.95"](5000, np.random.default_rng(0))
    values -= 9 * np.exp(-(((np.arange(5000) - 3000) / 60) ** 2))
    found = assignable.review(values).leading
    assert all(2850 < each.onset_row < 3150 for each in found) and found[0].severity == "major"


def test_one_odd_day_leaves_no_mark_on_the_others():
    rows = np.arange(1400)
    values = noise(shape=1400) + 20 * (rows % 100 // 40 == 1) * (1 + (rows // 100 == 9))
    assert cuts(values) == [940, 980]


def test_with_limits_a_trend_has_a_forecast_and_bad_parts_make_a_change_major():
    values = np.column_stack([noise() + 0.05 * departure("trend", SINCE), noise(1) + 1.3 * (ROWS >= 60)])
    plain, limited = (assignable.review(values, spec=spec).changes for spec in (None, "x1=:12.5; x2=:3.5"))
    assert [each[0].severity for each in (plain, limited)] == ["minor", "major"]
    ahead = limited[1].variables[0].reaches_limit
    assert ahead.after_row == 300 and 70 < ahead.soonest < 100 < ahead.latest < 140


def test_held_values_and_a_sticking_gauge_are_in_control():
    assert assignable.review(noise(shape=500).repeat(7)).in_control
    assert assignable.review(np.round(noise(shape=20_000) / 5)).in_control


def test_many_changes_of_spread_do_not_pass_for_memory():
    sizes = np.cumsum(np.random.default_rng(0).integers(80, 200, 20))
    values = noise(shape=sizes[-1]) * (1 + 3 * (sizes.searchsorted(np.arange(sizes[-1]), "right") % 2))
    assert cuts(values) == pytest.approx(sizes[:-1], abs=10)


def test_a_blank_variable_is_named_in_the_verdict():
    review = assignable.review(np.column_stack([noise(), np.full(300, np.nan)]))
    assert review.in_control and review.verdict.endswith("too few values that vary: x2.")


def test_counts_are_told_as_rates():
    rng = np.random.default_rng(0)
    sizes = rng.integers(50, 600, 300)
    found = rng.binomial(sizes, np.where(LATER, 0.08, 0.02))
    review = assignable.review({"inspected": sizes, "defective": found})
    [finding], rates = review.changes[0].variables, [found[s].sum() / sizes[s].sum() for s in (~LATER, LATER)]
    assert [finding.baseline_rate, finding.rate] == pytest.approx(rates, rel=1e-3)
    assert [stage.variables[0].mean for stage in review.stages] == pytest.approx(rates)


def test_context_explains_what_would_be_changes():
    load = np.repeat([1.0, 3, 2, 5, 1, 4], 50) + 0.1 * noise(1)
    data = {"load": load, "heat": 3 * load + noise()}
    assert assignable.review(data, context="load").in_control and len(assignable.review(data).stages) == 6


def test_a_change_in_one_group_keeps_the_rows_of_the_file():
    cavity = ROWS % 3
    review = assignable.review({"cavity": cavity, "w": noise() + 10 * cavity + 6 * LATER * (cavity == 1)})
    assert [(each.group, each.onset_row) for each in review.leading] == [("1", 152)]
    assert [each["in_control"] for each in review.groups] == [True, False, True]
    assert [(each.group, each.first_row, each.last_row) for each in review.stages if each.group == "1"] == [
        ("1", 2, 149),
        ("1", 152, 299),
    ]


def test_a_users_own_stages_differ_without_being_a_change():
    data = {"x": noise() * (1 + LATER) + 5 * LATER, "step": np.where(LATER, "after", "before")}
    data["step"][-3:], data["step"][200] = "late", "After."
    review = assignable.review(data, stage="step")
    assert review.in_control and "Not checked, having too few values that vary: stage late" in review.verdict
    assert [(each.name, each.first_row) for each in review.stages] == [
        ("before", 1),
        ("after", 151),
        ("late", 298),
    ]
    level, own = review.stages[1].variables[0], data["x"][150:-3]
    assert (level.lower, level.upper) == pytest.approx(own.mean() + np.array([-3, 3]) * own.std(ddof=1))
    assert (review.baseline.first_row, review.baseline.last_row) == (151, 297)


@given(st.integers(0, 10**6), st.floats(1e-6, 1e6), st.floats(-1e3, 1e3))
@settings(max_examples=10)
def test_units_and_blank_rows_change_nothing(seed, unit, origin):
    values = noise(seed, 120) + 4 * (np.arange(120) >= 70)
    found = cuts(values)
    assert cuts(-unit * (values + origin)) == found
    assert cuts(np.insert(values, [0, 0, 0], np.nan)) == [cut + 3 for cut in found]


@given(
    st.lists(st.sampled_from([0.0, 1.0, 2.5, -7.0, 1e9, np.nan]), min_size=1, max_size=12),
    st.integers(1, 30),
    st.booleans(),
)
def test_any_rows_give_stages_that_tile_them_or_a_clear_refusal(levels, repeat, noisy):
    values = np.repeat(levels, repeat) + noisy * noise(shape=len(levels) * repeat)
    try:
        review = assignable.review(values)
    except assignable.InputError as error:
        assert "at least 8 rows" in str(error)
        return
    firsts, lasts = np.transpose([(stage.first_row, stage.last_row) for stage in review.stages])
    assert firsts.tolist() == [1, *(lasts[:-1] + 1)] and lasts[-1] == len(values)
    assert {each.onset_row for each in review.changes} <= {*firsts} and review._repr_html_()


def test_the_nile_changes_in_1899(shared_data):
    [change] = assignable.review(shared_data / "nile/nile.csv").changes
    assert (change.onset_time, told(change)) == ("1899", [("flow", "shift", "down")])


def test_shewharts_first_resistances_are_not_in_control_and_his_later_ones_are(shared_data):
    rows = pd.read_csv(shared_data / "shop_floor/resistance.csv")
    assert not assignable.review(rows[:204]).in_control and assignable.review(rows[204:]).in_control


def test_annotated_change_points(shared_data):
    assert (annotated(shared_data / "change_points") >= [0.65, 0.76]).all()
