"""The search for pieces, against plain least squares over every partition."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assignable.likelihood.history.partition import SLOPE_SHARE, Pieces, Search
from assignable.likelihood.history.robust import clipped
from assignable.process.autoregression import reflections, reflections_of_long
from benchmarks.trust.histories import autoregressive, covering, f1

PRICE = 6.0


def cost(values, weights, phi, sloped):
    """Of one piece, as a stationary autoregression about its line."""
    design = np.column_stack([np.ones(len(values)), np.arange(len(values)), values])[:, [0, *[1] * sloped, 2]]
    white = np.vstack([design[:1] * np.sqrt(1 - phi**2), design[1:] - phi * design[:-1]])
    white *= np.sqrt(weights)[:, None]
    left = white[:, -1] - white[:, :-1] @ np.linalg.lstsq(white[:, :-1], white[:, -1])[0]
    return left @ left + PRICE * (1 + SLOPE_SHARE * sloped)


@given(st.integers(0, 10**6), st.sampled_from([0.0, 0.5]))
def test_no_partition_costs_less(seed, phi):
    rng = np.random.default_rng(seed)
    values = rng.standard_normal(16) + rng.normal(0, 3, 2).repeat(8) + rng.normal(0, 0.6) * np.arange(16)
    weights = rng.uniform(0.5, 2, 16)
    search = Search(values, weights, phi, shortest=3, slopes=True, least=1.0)
    # With unit noise and no surprise clipped, the costs are plain squares.
    search.__dict__["_rows"] = (values, search._surprises, weights, np.zeros(16))
    found = search.best(PRICE)

    def piece(start, stop, kinds):
        return min(cost(values[start:stop], weights[start:stop], phi, kind) for kind in kinds)

    costs = {
        (start, stop): piece(start, stop, range(1 + (stop - start >= 6)))
        for start, stop in combinations(range(17), 2)
        if stop - start >= 3
    }
    every = (cuts for count in range(5) for cuts in combinations(range(3, 14), count))
    least = min(sum(costs.get(pair, np.inf) for pair in pairwise([0, *cuts, 16])) for cuts in every)
    own = sum(
        piece(*pair, [int(kind)]) for pair, kind in zip(pairwise(found.edges), found.sloped, strict=True)
    )
    assert own == pytest.approx(least)


def test_a_long_series_is_cut_to_the_row():
    values = np.random.default_rng(1).standard_normal(20_000)
    values[7_001:7_013] += 6
    values[15_555:] -= 5
    found = Search(values, np.ones(len(values)), 0.0, 5, True, 1e-3).best(25.0)
    assert found.edges.tolist() == [0, 7_001, 7_013, 15_555, 20_000] and not found.sloped.any()


def test_pieces_are_fitted_by_weighted_least_squares():
    rng = np.random.default_rng(2)
    values, weights = rng.standard_normal(30), rng.uniform(1, 3, 30)
    fitted = Pieces(np.array([0, 12, 30]), np.array([False, True])).fit(values, weights)
    line = np.polyfit(np.arange(18), values[12:], 1, w=np.sqrt(weights[12:]))
    assert fitted[:12] == pytest.approx(np.average(values[:12], weights=weights[:12]))
    assert fitted[12:] == pytest.approx(np.polyval(line, np.arange(18)))


def test_clipping_tames_a_short_run_and_keeps_a_step():
    values = np.repeat([0.0, 50, 0, 20], [10, 2, 10, 10])
    assert clipped(values, 1.0, np.ones(32), 2).tolist() == np.repeat([0, 3, 0, 20], [10, 2, 10, 10]).tolist()


def test_the_quick_autoregression_agrees_with_burgs():
    values = autoregressive(np.random.default_rng(3).standard_normal(20_500), 0.6, 0.2)
    assert reflections_of_long(values) == pytest.approx(reflections(values[:, None]), abs=1e-3)


def test_the_scores_of_a_segmentation_by_hand():
    assert covering([[50]], [40], 100) == pytest.approx((40 / 50 + 50 / 60) / 2)
    # Of 0, 48 and 80, two are marked. One annotator's marks are all found, and of the other's one in two.
    assert f1([[50], [20]], [48, 80]) == pytest.approx(2 * (2 / 3 * 0.75) / (2 / 3 + 0.75))
