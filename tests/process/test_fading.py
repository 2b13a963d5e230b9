import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assignable.process.fading import fading_sums


@given(
    rows=st.sampled_from([1, 15, 16, 17, 256, 257, 4200]),
    decay=st.sampled_from([0.0, 0.5, 0.999]),
    blank=st.sampled_from([0, 0.3, 1]),
)
def test_blocks_give_what_a_plain_loop_gives(rows, decay, blank):
    rng = np.random.default_rng(rows)
    values = np.where(rng.random((2, rows, 3)) < blank, np.nan, rng.normal(size=(2, rows, 3)))
    expected = [rng.normal(size=(2, 3))]
    for row in values.swapaxes(0, 1):
        expected.append(np.where(np.isnan(row), expected[-1], decay * expected[-1] + 0.3 * row))
    assert np.abs(
        fading_sums(values, expected[0], decay, 0.3) - np.stack(expected[1:], axis=1)
    ).max() == pytest.approx(0, abs=1e-11)
