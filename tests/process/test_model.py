import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import solve_discrete_lyapunov

from assignable import InputError, Process
from assignable.faults.scenario import Scenario, simulate
from assignable.process.estimation import estimate
from assignable.process.linalg import stationary_covariance

CORRELATED = [[4, 1.6], [1.6, 1]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([0, 0], [[1]]), "2 x 2"),
        (([0, 0], [[1, 2], [2, 1]]), "positive definite"),
        (([0, 0], [[1, 0.5], [0.1, 1]]), "symmetric"),
        (([0, np.nan], np.eye(2)), "finite"),
        (([0, 0], np.eye(2), ["a", "a"]), "different names"),
        ((["x"], [[1]]), "numbers"),
    ],
)
def test_a_given_process_is_checked(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Process.given(*arguments)


def test_stationary_covariance_of_an_ar1_is_phi_times_the_variance():
    assert Process.given(0, 9, phi=0.6).stationary == pytest.approx(np.array([[1, 0.6], [0.6, 1]]))


@pytest.mark.parametrize("cross", [0, 0.2])
def test_stationary_covariance_solves_the_lyapunov_equation(cross):
    ar, innovation = np.array([[0.9, cross], [0, -0.4]]), np.array(CORRELATED)
    now = solve_discrete_lyapunov(ar, innovation)
    assert stationary_covariance(ar[None], innovation) == pytest.approx(
        np.block([[now, ar @ now], [now @ ar.T, now]])
    )


def test_innovations_by_hand():
    # sigma 2, phi 0.6: the innovation's deviation is 0.8, and a first row is scaled down to it.
    errors, lags = Process.given(10, 4, phi=0.6).innovations(np.reshape([12.0, 14, np.nan, 8], (1, 4, 1, 1)))
    assert errors.ravel() == pytest.approx([0.8, 2 - 0.6, 0, -0.8])
    assert lags.ravel() == pytest.approx([-1])


def test_a_blank_cell_gets_what_the_other_variable_implies():
    errors, _ = Process.given([0, 0], CORRELATED).innovations(np.array([[[[4.0, np.nan]]]]))
    assert errors.ravel() == pytest.approx([2, 0.8 * 2])


def test_a_short_subgroup_counts_for_less():
    errors, _ = Process.given(0, 1, subgroup=4).innovations(
        np.reshape([2, np.nan, np.nan, np.nan], (1, 1, 4, 1))
    )
    assert errors.item() == pytest.approx(1)


@given(phi=st.floats(-0.9, 0.95), blank=st.floats(0, 0.4))
def test_innovations_keep_their_variance_around_blanks(phi, blank):
    process = Process.given([5, -5], CORRELATED, phi=phi)
    values = simulate(Scenario(process), 1500, 4, seed=1)
    values[np.random.default_rng(2).random(values.shape) < blank] = np.nan
    errors = process.innovations(values)[0][..., 0][np.isfinite(values[:, :, 0, 0])]
    assert errors.var() == pytest.approx(1 - phi**2, rel=0.1)


def test_saving_keeps_everything(tmp_path):
    values = np.random.default_rng(0).normal(size=(60, 3, 3))
    values[..., 2], values[7] = 1.5, 40
    process = estimate(values, ["a", "ü<b>", "k"], exclude=[7, 8])
    process.save(tmp_path / "process.npz")
    for copy in (Process.load(tmp_path / "process.npz"), pickle.loads(pickle.dumps(process))):
        assert (copy.names, copy.health, copy.ties, copy.subgroup) == (
            ("a", "ü<b>"),
            process.health,
            process.ties,
            3,
        )
        np.testing.assert_array_equal(copy.parts, process.parts)
        np.testing.assert_array_equal(copy.innovation, process.innovation)
