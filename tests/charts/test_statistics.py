"""Each chart's points against its textbook formula, and the contract that every chart keeps."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from assignable.charts import base
from assignable.charts.charting import chart
from assignable.charts.distributions import c4, determinant_distribution, range_distribution, range_moments
from assignable.charts.registry import chart_class
from assignable.charts.sigma import ESTIMATORS, estimate_sigma
from assignable.faults.scenario import Scenario, simulate
from assignable.process.model import Process
from tests.charts.kinds import OF_MEASUREMENTS

MEAN, COVARIANCE = np.array([5.0, -2, 40]), np.array([[4, 1.2, -1], [1.2, 1, 0], [-1, 0, 9]])
KNOWN = {"mean": MEAN, "covariance": COVARIANCE}
ROWS = simulate(Scenario(Process.given(MEAN + 0.5, COVARIANCE)), 1, 30)[0, :, 0]


def squared_distance(vector, covariance=COVARIANCE):
    return vector @ np.linalg.solve(covariance, vector)


@pytest.mark.parametrize("kind", OF_MEASUREMENTS)
@given(seed=st.integers(0, 1000), cut=st.integers(1, 19), blank=st.sampled_from([0, 0.2]))
def test_runs_are_scored_alone_and_in_chunks_as_they_are_together_and_whole(kind, seed, cut, blank):
    process = Process.given(MEAN, COVARIANCE, subgroup=5 if chart_class(kind).reads == "subgroups" else 1)
    monitor, streams = chart_class(kind)(process), simulate(Scenario(process), 3, 20, seed)
    streams[np.random.default_rng(seed).random(streams.shape) < blank] = np.nan
    whole, _ = monitor.score(streams)
    head, state = monitor.score(streams[1:2, :cut])
    for _ in range(2):  # The second time shows that the state was left as it was.
        tail, following = monitor.score(streams[1:2, cut:], state)
        assert np.hstack([head, tail])[0] == pytest.approx(whole[1])
    assert all(np.shape(following[name]) == np.shape(state[name]) for name in state)
    assert np.isfinite(whole).all()


@pytest.mark.parametrize("kind", OF_MEASUREMENTS)
def test_a_long_chart_is_joined_from_chunks_without_a_seam(kind, monkeypatch):
    chart_type = chart_class(kind)
    data = np.random.default_rng(0).normal(size=(513, 4, 1 + chart_type.multivariate))
    data[256, 1:] = np.nan
    whole = chart(kind, data).to_dict()
    monkeypatch.setattr(base, "_VALUES_PER_CHUNK", 1)
    joined = chart(kind, data).to_dict()
    for key in {"statistic", "center", "lower", "upper", "signals", "upper_sum"} & set(whole):
        assert joined[key] == pytest.approx(whole[key])


@pytest.mark.parametrize(
    ("size", "d2", "d3", "c"),
    [
        (2, 1.128379, 0.852502, 0.797885),
        (5, 2.325929, 0.864082, 0.939986),
        (25, 3.930629, 0.708441, 0.989640),
    ],
)
def test_constants(size, d2, d3, c):
    assert (*range_moments(size), c4(size)) == pytest.approx((d2, d3, c), abs=1e-6)


@pytest.mark.parametrize("size", [3, 8, 200])
@pytest.mark.parametrize("p", [0.00135, 0.5, 0.99865])
def test_quantiles_of_spread(size, p):
    assert stats.studentized_range.cdf(range_distribution(size).inv_cdf(p), size, np.inf) == pytest.approx(
        p, abs=2e-6
    )
    variance = stats.chi2.ppf(p, size - 1) / (size - 1)
    assert determinant_distribution(size, 1).inv_cdf(p) == pytest.approx(variance, rel=1e-4)
    determinant = (stats.chi2.ppf(p, 2 * size - 4) / (2 * size - 2)) ** 2
    assert determinant_distribution(size, 2).inv_cdf(p) == pytest.approx(determinant, rel=1e-4)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_estimator_finds_sigma_in_unequal_subgroups(estimator):
    rng = np.random.default_rng(0)
    values = np.where(rng.random((40_000, 4, 1)) < 0.4, np.nan, rng.normal(10, 3, (40_000, 4, 1)))
    assert estimate_sigma(values, estimator) == pytest.approx(3, rel=0.015)


def test_moving_ranges():
    result = chart("mr", np.array([10.0, 12, 11, 14]))
    assert result.to_dict()["statistic"] == [None, 2, 1, 3]
    assert (result.center, result.lower, result.upper) == pytest.approx((2, 0, 2 * 3.26653), rel=1e-5)


def test_the_variance_of_an_ewma_follows_each_subgroups_size():
    data = np.array([[1, 3], [np.nan, np.nan], [4, np.nan]])[..., None]
    result = chart("ewma", data, mean=0, sigma=2, smoothing=0.5)
    assert result.statistic == pytest.approx([1, np.nan, 2.5], nan_ok=True)
    assert result.upper == pytest.approx(3 * np.sqrt([0.5, 0.5, 0.5 / 4 + 1]))


def test_a_cusum_is_negative_on_the_way_down():
    assert chart("cusum", np.array([1.5, -3, -4]), mean=0, sigma=1).to_dict()["statistic"] == [1, -2.5, -6]


@pytest.mark.parametrize("steady", [True, False])
def test_mewma(steady):
    z, expected = 0, []
    for t, row in enumerate(ROWS, 1):
        z = 0.2 * (row - MEAN) + 0.8 * z
        expected.append(squared_distance(z, COVARIANCE * 0.2 / 1.8 * (1 if steady else 1 - 0.8 ** (2 * t))))
    assert chart("mewma", ROWS, smoothing=0.2, steady=steady, limit=10, **KNOWN).statistic == pytest.approx(
        expected
    )


def test_crosiers_mcusum():
    total, expected = 0, []
    for row in ROWS:
        total = total + row - MEAN
        total = total * max(1 - 1.5 / np.sqrt(squared_distance(total)), 0)
        expected.append(np.sqrt(squared_distance(total)))
    assert 0 in expected
    assert chart("mcusum", ROWS, allowance=1.5, **KNOWN).statistic == pytest.approx(expected)


def test_generalized_variance_has_the_textbook_limits():
    data = ROWS[:, :2].reshape(5, 6, 2)
    covariances = np.array([np.cov(subgroup.T) for subgroup in data])
    result, pooled, b1, b2 = (
        chart("gv", data),
        np.linalg.det(covariances.mean(axis=0)),
        20 / 25,
        20 * (42 - 20) / 625,
    )
    assert result.statistic == pytest.approx(np.linalg.det(covariances))
    assert (result.center, result.lower, result.upper) == pytest.approx(
        (pooled, 0, pooled / b1 * (b1 + 3 * b2**0.5))
    )


def test_t2_of_a_row_with_a_blank_is_that_of_its_other_variables():
    row = np.array([9.0, np.nan, 31])
    expected = squared_distance((row - MEAN)[[0, 2]], COVARIANCE[::2, ::2])
    assert chart("t2", np.array([row, MEAN]), **KNOWN).statistic[0] == pytest.approx(expected)


def test_the_decomposition_of_t2():
    result, deviation = chart("t2", ROWS, **KNOWN), ROWS[6] - MEAN
    terms = {term["name"]: term for term in result.decomposition(7)}
    assert sum(term["given_earlier"] for term in terms.values()) == pytest.approx(result.statistic[6])
    assert terms["x1"]["alone"] == pytest.approx(deviation[0] ** 2 / 4)
    without = squared_distance(deviation[::2], COVARIANCE[::2, ::2])
    assert terms["x2"]["given_others"] == pytest.approx(result.statistic[6] - without)


def test_t2_limits_hold_alpha_in_both_phases_for_unequal_subgroups():
    rng, beyond = np.random.default_rng(0), np.zeros(12)
    for _ in range(1500):
        data = rng.normal(size=(12, 6, 2))
        data[::2, 2:] = np.nan
        data[5, 1:] = np.nan
        result = chart("t2", data, baseline_rows=6, alpha=0.1)
        beyond += result.flags["beyond_limits"]
    assert beyond == pytest.approx(np.full(12, 150), abs=3.5 * 135**0.5)
