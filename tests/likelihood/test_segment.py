import numpy as np
import pytest

from assignable.faults.patterns import PATTERNS, departure
from assignable.likelihood.segment.fit import fit_segment, prior_weights
from assignable.likelihood.segment.series import Noise, Series
from assignable.likelihood.segment.whitening import Whitener

WHITE, ALL = Noise(np.ones(1)), prior_weights(tuple(PATTERNS))


def noise(rows):
    return np.random.default_rng(2).standard_normal(rows)


@pytest.mark.parametrize(
    ("pattern", "size"), [("shift", -4), ("trend", 0.5), ("systematic", 3), ("cycle", 5)]
)
def test_onset_end_and_size_are_found(pattern, size):
    rows = np.arange(1, 141)
    values = noise(140) + size * departure(pattern, rows - 50, period=12) * (rows <= 112)
    found = fit_segment(Series(rows, values), WHITE, ALL, alarm=55, ended_by=130)
    assert (found.pattern, found.onset, found.end) == (pattern, pytest.approx(51, abs=2), 112)
    assert found.size.value == pytest.approx(size, rel=0.1) or found.size.reach == pytest.approx(
        size, rel=0.1
    )


def test_a_sample_of_rows_gives_the_size_of_all():
    rows = np.concatenate([np.arange(1, 100), np.arange(100, 10_000, 99)])
    found = fit_segment(
        Series(rows, noise(len(rows)) + 0.002 * np.maximum(rows - 30, 0)), WHITE, ALL, alarm=99
    )
    assert (found.pattern, found.size.value) == ("trend", pytest.approx(0.002, rel=0.03))


def test_whitening_an_autoregression_across_a_gap():
    whiten = Whitener.of(np.array([1, 2, 4]), Noise(0.6 ** np.arange(9), order=1))
    assert whiten(np.array([1.0, 2.0, 3.0])) == pytest.approx(
        [1, 1.4 / 0.8, (3 - 0.72) / (1 - 0.36**2) ** 0.5]
    )
