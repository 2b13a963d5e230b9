import numpy as np
import pytest
from scipy.signal import lfilter

from assignable.likelihood.segment.series import Noise, Series
from assignable.specifications.forecast import rows_to_reach

ROWS = np.arange(1, 41)


@pytest.mark.parametrize("phi", [0.0, 0.7])
def test_the_range_holds_the_true_row_as_often_as_stated(phi):
    noise, rng = Noise(phi ** np.arange(100), order=int(phi > 0)), np.random.default_rng(0)
    draws = lfilter([(1 - phi**2) ** 0.5], [1, -phi], rng.standard_normal((600, 90)))[:, 50:]
    found = [rows_to_reach(Series(ROWS, 0.15 * ROWS + each), noise, 0.15 * 100) for each in draws]
    assert 0.93 < np.mean([soonest <= 60 <= (latest or np.inf) for _, soonest, latest in found]) < 0.98
    assert np.median([rows for rows, *_ in found]) == pytest.approx(60, abs=2)


def test_a_limit_that_is_passed_doubtful_or_behind():
    noise = Noise(np.ones(1))
    assert rows_to_reach(Series(ROWS, 0.5 * ROWS), noise, 10) == (0, 0, 0)
    assert rows_to_reach(Series(ROWS, 0.01 * ROWS), noise, 10)[::2] == (960, None)
    assert rows_to_reach(Series(ROWS, -0.5 * ROWS), noise, 10) is None
