import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assignable.classifiers.encodings.base import standard_means
from assignable.classifiers.encodings.registry import ENCODINGS, named_encoding
from assignable.classifiers.encodings.scatter import Scatter
from assignable.classifiers.encodings.series import T2, CovarianceMeans
from assignable.classifiers.encodings.signed import Signed
from assignable.errors import InputError
from assignable.faults.scenario import Scenario, simulate
from assignable.process.model import Process

COVARIANCE = np.array([[4.0, 1.0], [1.0, 1.0]])  # Standard deviations 2 and 1, correlation 0.5.
PROCESS = Process.given([10, 0], COVARIANCE)


def test_t2_by_hand():
    # z = (1, 2): (1 - 2 * 0.5 * 2 + 4) / 0.75
    assert T2()(PROCESS, np.array([[[[12.0, 2.0]]]])).item() == pytest.approx(4)


def test_t2_of_a_subgroup_counts_its_size():
    process = Process.given([10, 0], COVARIANCE, subgroup=2)
    assert T2()(process, np.array([[[[11.0, 1.0], [13.0, 3.0]]]])).item() == pytest.approx(8)


def test_signed_channels_by_hand():
    channels = Signed()(PROCESS, np.array([[[[12.0, 2.0]]]]))[0, :, 0]
    assert channels == pytest.approx(np.array([[1, 0], [2, 1.5 / np.sqrt(0.75)]]), abs=1e-6)


def test_the_third_signed_channel_is_white_noise():
    process = Process.given([10, 0], COVARIANCE, phi=0.8)
    errors = Signed()(process, simulate(Scenario(process), 400, 50))[:, 0, 1:, 2]
    assert errors.std() == pytest.approx(1, abs=0.02)
    assert np.mean(errors[:, 1:] * errors[:, :-1]) == pytest.approx(0, abs=0.03)


def test_subgroups_get_a_channel_for_their_spread():
    process = Process.given(0, 4, subgroup=3)
    assert Signed()(process, np.array([-6.0, 0, 6]).reshape(1, 1, 3, 1))[0, 0, 0].tolist() == [0, 0, 2]


def test_covariance_means_and_scatter_match_numpy():
    process = Process.given([0, 0, 0], np.eye(3), subgroup=6)
    windows = simulate(Scenario(process), 1, 1)
    parts = windows[0, 0]
    assert CovarianceMeans()(process, windows)[0, 0] == pytest.approx(np.cov(parts.T).mean(axis=0), abs=1e-6)
    assert Scatter()(process, windows)[0] == pytest.approx(parts.T @ parts / 6, abs=1e-6)


def test_a_blank_becomes_its_expectation_and_adds_nothing_to_t2():
    windows = np.array([[[[np.nan, 2.0]], [[np.nan, np.nan]]]])
    assert standard_means(PROCESS, windows)[0] == pytest.approx(np.array([[1, 2], [0, 0]]))
    assert T2()(PROCESS, windows).ravel() == pytest.approx([4, 0])


@pytest.mark.parametrize("name", ENCODINGS)
@given(
    shape=st.tuples(st.integers(1, 6), st.integers(1, 3), st.integers(1, 3)),
    phi=st.sampled_from([0, 0.6]),
    unit=st.sampled_from([1e-6, 25.4]),
)
def test_units_do_not_matter_and_blanks_or_wild_values_stay_finite(name, shape, phi, unit):
    rows, subgroup, p = shape
    covariance = 0.3 + 0.7 * np.eye(p)
    process = Process.given(np.zeros(p), covariance, subgroup=subgroup, phi=phi)
    other = Process.given(np.full(p, 7 * unit), covariance * unit**2, subgroup=subgroup, phi=phi)
    windows = simulate(Scenario(process), 3, rows)
    windows[0, 0, 0, 0] = np.nan
    encoded = ENCODINGS[name](process, windows)
    assert encoded.dtype == np.float32
    assert ENCODINGS[name](other, (windows + 7) * unit) == pytest.approx(encoded, abs=1e-4)
    windows[1, -1] = 1e300
    assert np.isfinite(ENCODINGS[name](process, windows)).all()


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(InputError, match=r"no encoding 'gaf'.*recurrence"):
        named_encoding("gaf")
