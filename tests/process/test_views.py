from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from assignable import Process
from assignable.process import autoregression as ar
from assignable.process.blanks import filled, pairwise_correlation, run_lengths
from assignable.process.estimation import estimate
from assignable.process.gauges import frozen_after, gauge_steps, missing_after
from assignable.process.tails import fit_tails


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def fitted(values):
    return estimate(values[:, None], [f"x{j}" for j in range(values.shape[1])])


def test_an_autoregression_of_two_lags_is_found():
    reflection = ar.reflections(lfilter([1], [1, -0.5, -0.3], normal(20_000, 1), axis=0))
    assert ar.predictors(reflection)[0][-1, :2, 0] == pytest.approx([0.5, 0.3], abs=0.02)
    # By Yule and Walker, the first autocorrelation is 0.5 / (1 - 0.3).
    assert ar.autocorrelations(reflection, 2)[1, 0] == pytest.approx(0.5 / 0.7, abs=0.02)


def test_the_variance_of_a_mean_of_two_rows():
    assert ar.window_variances(np.array([[1.0], [0.6], [0.36]]), (2,)).item() == pytest.approx(0.8)


def test_a_relation_is_the_residual_on_the_others():
    views = Process.given([0, 0], [[1, 0.8], [0.8, 1]]).views
    assert views.levels(np.array([[[2.0, 1.0]]]))[0, views.relation, 0] == pytest.approx(
        [1.2 / 0.6, -0.6 / 0.6]
    )


def test_an_unrelated_random_walk_has_no_part_in_any_relation():
    values = np.column_stack([normal(300, 2) @ [[1, 1], [0, 1]], normal(300, seed=1).cumsum()])
    views = fitted(values).views
    assert views.wanders[:3].tolist() == [False, False, True]
    assert len(views) > 4 and not views.weights[2, 3:].any()


@given(seed=st.integers(0, 99))
def test_blanks_are_filled_by_regression_on_the_rest_of_their_row(seed):
    mixing, row = normal(5, 5, seed=seed), normal(5, seed=seed + 1)
    covariance, blank = mixing @ mixing.T + np.eye(5), np.arange(5) % 2 == seed % 2
    wanted = covariance[blank][:, ~blank] @ np.linalg.solve(covariance[~blank][:, ~blank], row[~blank])
    assert filled(np.where(blank, np.nan, row)[None], np.linalg.inv(covariance))[0, blank] == pytest.approx(
        wanted
    )


def test_scattered_blanks_leave_the_relations_as_they_were():
    values = normal(1000, 20) @ np.linalg.cholesky(0.7 + 0.3 * np.eye(20)).T
    holed = np.where(np.random.default_rng(1).random(values.shape) < 0.05, np.nan, values)
    assert fitted(holed).views.scale == pytest.approx(fitted(values).views.scale, rel=0.06)


def test_each_side_has_its_own_tail():
    values = np.exp(normal(500, 1))
    up, down = fit_tails((values - values.mean()) / values.std())[0][:, 0]
    assert up <= 3 and down >= 20


def test_runs_are_counted_across_pieces():
    assert run_lengths(np.array([[1], [1], [0], [1]], dtype=bool), before=3).ravel().tolist() == [4, 5, 0, 1]


def test_a_gauges_step_is_neither_its_jitter_nor_an_error_code():
    rounded = np.round(32 + 0.5 * normal(400))
    jittered = rounded + 0.004 * (np.arange(400) % 5 == 0)
    coded = np.where(np.arange(400) % 7 == 0, 99999, rounded)
    assert gauge_steps(np.column_stack([jittered, coded, normal(400)])) == pytest.approx([1, 1, 0], abs=0.01)


def test_a_baseline_shows_how_long_a_gauge_may_repeat_or_be_blank():
    held, sparse = np.repeat(normal(40), 10), np.where(np.arange(400) % 25 == 0, normal(400), np.nan)
    columns = np.column_stack([normal(400), held, sparse])
    assert frozen_after(columns)[0] < 10 < 36 <= frozen_after(columns)[1]
    assert missing_after(columns).tolist() == [20, 20, 96]


@pytest.mark.parametrize("seed", range(20))
def test_slow_noise_is_no_cycle(seed):
    assert not fitted(lfilter([1], [1, -1.8, 0.82], normal(600, 5, seed=seed), axis=0)).health.cycles


def test_views_that_do_not_agree_are_refused():
    views = Process.given([0, 0], np.eye(2)).views
    with pytest.raises(ValueError, match="do not agree"):
        replace(views, variance=views.variance[1:])


def test_a_series_with_no_rows_beside_the_others_is_uncorrelated():
    values = normal(20, 3).astype(np.float32)
    values[:, 2] = np.nan
    assert pairwise_correlation(values)[2] == pytest.approx([0, 0, 1])
