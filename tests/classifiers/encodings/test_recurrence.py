import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from assignable.classifiers.encodings.recurrence import recurrence_plot
from assignable.errors import InputError


@given(st.integers(1, 4), st.integers(1, 3), st.integers(10, 20))
def test_it_is_the_distance_between_embedded_states(dimension, delay, length):
    series = np.random.default_rng(length).normal(size=length)
    span = (dimension - 1) * delay
    states = [series[i : i + span + 1 : delay] for i in range(length - span)]
    assert recurrence_plot(series, dimension, delay) == pytest.approx(cdist(states, states))


def test_the_threshold_is_each_plots_share_of_black_points():
    series = np.random.default_rng(0).normal(size=(2, 32)) * [[1], [100]]
    plots = recurrence_plot(series, threshold=0.2)
    assert set(np.unique(plots)) == {0, 1}
    assert plots.mean(axis=(1, 2)) == pytest.approx([0.2, 0.2], abs=0.003)
    assert plots[:, range(32), range(32)].all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dimension": 3, "delay": 4}, "at least 9 rows"),
        ({"delay": 0}, "at least 1"),
        ({"threshold": 20}, "0 and 1"),
    ],
)
def test_impossible_options_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        recurrence_plot(np.zeros(8), **options)
