import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import assignable
from assignable import InputError
from assignable.specifications.capability.families import FAMILIES
from benchmarks.trust.capability import FAULTS, autoregressive, measure

INDICES = ("cp", "cpk", "cpm", "pp", "ppk")


def noise(count, seed=0):
    return np.random.default_rng(seed).standard_normal(count)


def study(values, limits=(-4, 4), **options):
    return assignable.capability(values, {"x1": limits}, **options)["x1"]


def test_piston_rings_agree_with_qcc(shared_data):
    folder = shared_data / "pistonrings"
    theirs = pd.read_csv(folder / "capability.csv", index_col="index").to_numpy()

    def ours(**options):
        found = assignable.capability(folder / "pistonrings.csv", "diameter=73.95:74.05:74", **options)
        return found.stable, np.array([getattr(found["diameter"], name) for name in INDICES])

    stable, usual = ours(baseline_rows=25)
    assert usual == pytest.approx(theirs, abs=1e-3)
    assert ours(baseline_rows=25, intervals="textbook")[1] == pytest.approx(theirs, abs=1e-3)
    # qcc counts a mean range as a standard deviation of all values, which makes its intervals too short.
    wider = ours(baseline_rows=25, intervals="adjusted")[1]
    assert (wider[:3, 1] < theirs[:3, 1]).all() and (wider[:3, 2] > theirs[:3, 2]).all()
    assert (stable, ours()[0]) == (True, False)


def test_the_indices_by_hand():
    found = study(np.array([9.0, 11, 10, 12, 8, 10, np.nan, 11, 9]), (4, 11.5, 9))
    within, overall = 14 / 7 / 1.12838, (12 / 7) ** 0.5
    expected = 1.25 / within, 0.5 / within, 1.25 / np.hypot(within, 1), 1.25 / overall, 0.5 / overall
    assert [getattr(found, name).value for name in INDICES] == pytest.approx(expected, rel=1e-4)
    assert found.observed == (0, 125_000)
    assert found.expected.above == pytest.approx(1e6 * stats.norm.sf(1.5 / overall))


@pytest.mark.parametrize("case", ["normal", "subgroups of 5 that differ", "φ = 0.5", "rounded to 1σ"])
def test_intervals_cover_and_a_stable_process_is_called_so(case):
    *covered, stable, _, _ = measure(case, 150, runs=150)
    assert 0.92 < np.mean(covered) < 0.985 and min(covered) > 0.89 and stable > 0.93


@pytest.mark.parametrize("case", ["lognormal, σ = 1", "gamma(2)"])
def test_skewed_data_has_the_right_share_outside(case):
    *covered, stable, near, ratio = measure(case, 1000, runs=25)
    assert near >= 0.8 and 0.8 < ratio < 1.25 and stable >= 0.9 and np.mean(covered) > 0.8


@pytest.mark.parametrize("fault", FAULTS)
def test_a_change_is_said_first(fault):
    result = assignable.capability(FAULTS[fault](noise(400), np.linspace(0, 1, 400)), "x1=-50:50")
    assert result.verdict.startswith("Not stable: ") and result.capable is None


def test_a_change_that_comes_and_goes_is_not_stable():
    assert not study(noise(300) + 2.5 * (np.arange(300) // 50 % 2)).stable


def test_a_steady_rise_is_not_stable():
    assert not study(np.cumsum(0.1 + noise(50) / 100)).stable


def test_wild_values_do_not_pass_for_a_long_tail():
    assert not study(np.where(np.arange(1000) % 60 == 7, 12 + noise(1000, 1) / 10, noise(1000))).stable


def test_autocorrelation_does_not_flatter_cp():
    found = study(autoregressive(0.8, 3000, np.random.default_rng(0)))
    assert found.stable and found.cp.value == pytest.approx(4 / 3, rel=0.08)


def test_a_pile_at_a_gauges_limit_does_not_flatter_ppk():
    found = study(np.maximum(noise(2000), 0), (None, 4))
    assert found.stable and found.ppk.value == pytest.approx(4 / 3, rel=0.1)
    assert (found.cp, found.cpm, found.pp) == (None, None, None)


@given(st.integers(0, 50), st.floats(1e-6, 1e6), st.sampled_from([1, -1]), st.booleans())
def test_units_and_direction_do_not_matter(seed, scale, sign, skewed):
    values = np.exp(noise(60, seed)) - 2 if skewed else noise(60, seed)
    values[:2] = -2.1, 2.1
    one, other = (
        study(values, (-5, 9)),
        study(sign * scale * values, sorted(sign * scale * np.array([-5, 9]))),
    )
    for name in INDICES:
        value, lower, upper = getattr(other, name)
        assert lower <= value <= upper and value == pytest.approx(getattr(one, name).value, rel=0.05)


@given(
    st.lists(st.sampled_from([0.0, 1.0, 2.5, -3.0, 1e9, np.nan]) | st.floats(-9, 9), min_size=1, max_size=60)
)
def test_any_values_give_strict_json_and_a_report(values):
    result = assignable.capability(np.array([*values, 1.0]), "x1=-4:4")
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["variables"][0]["name"] == "x1"
    assert "nan" not in result._repr_html_()


@given(st.sampled_from(list(FAMILIES.values())), st.lists(st.floats(-0.3, 0.3), min_size=2, max_size=2))
def test_a_familys_two_maps_undo_each_other(family, shapes):
    scores, shapes = np.linspace(-3, 3, 7), np.round(shapes[: family.shapes], 3)
    assert family.score(family.value(scores, *shapes), *shapes) == pytest.approx(scores, abs=1e-6)


def test_each_group_is_studied_by_its_own_limits_and_keeps_its_rows():
    data = pd.DataFrame({"cavity": ["a", "b"] * 100, "d": noise(200) + [0, 10] * 100})
    data.loc[151, "d"] = 17
    specs = pd.DataFrame({"cavity": ["a", "b"], "variable": "d", "LSL": [-6, 4], "USL": [6, 16]})
    result = assignable.capability(data, specs=specs, by="cavity")
    assert [(each["group"], each["capable"]) for each in result.to_dict()["variables"]] == [
        ("a", True),
        ("b", None),
    ]
    assert result["d", "B"].instability.endswith("row 152")
    assert assignable.capability(data, specs=specs, by="cavity", exclude=[152]).capable


def test_a_count_has_a_rate_and_no_indices():
    counts = np.random.default_rng(0).binomial(200, 0.02, 50)
    found = assignable.capability(pd.DataFrame({"defective": counts, "inspected": 200}))["defective"]
    exact = stats.binomtest(counts.sum(), 10_000)
    assert found.rate == pytest.approx((exact.statistic, *exact.proportion_ci()))
    assert found.stable and found.ppk is None and found.observed.total == pytest.approx(1e6 * exact.statistic)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"spec": None}, "no specification limits for x1. Give --spec"),
        ({"distribution": "lognormal"}, "x1: it has values below 0"),
        ({"distribution": "bell"}, "no distribution 'bell'"),
        ({"estimator": "range"}, "range needs a subgroup"),
        ({"required": -1}, "required must be a Ppk above 0"),
        ({"exclude": range(1, 51)}, "no values to study"),
    ],
)
def test_bad_requests_are_explained(options, cause):
    with pytest.raises(InputError, match=cause):
        assignable.capability(noise(50), **{"spec": "x1=-4:4"} | options)
