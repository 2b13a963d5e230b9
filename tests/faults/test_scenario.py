import numpy as np
import pytest

from assignable import InputError, Process
from assignable.faults.patterns import PATTERNS, chosen_patterns
from assignable.faults.scenario import Disturbance, Scenario, Simulation, simulate
from assignable.process.estimation import estimate
from assignable.simulation.dataset import Dataset, default_families, draw_dataset

PROCESS = Process.given([10, 20], [[4, 1.6], [1.6, 1]])


def added(disturbance, runs=1, rows=6):
    """What a disturbance adds to the first variable, in standard deviations."""
    quiet, disturbed = (simulate(Scenario(PROCESS, faults), runs, rows) for faults in ((), (disturbance,)))
    np.testing.assert_allclose(disturbed[..., 1], quiet[..., 1])
    return (disturbed - quiet)[:, :, 0, 0] / 2


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("shift", [0, 0, 2, 2, 2, 2]),
        ("trend", [0, 0, 2, 4, 6, 8]),
        ("cycle", [0, 0, 2, 0, -2, 0]),
        ("systematic", [0, 0, 2, -2, 2, -2]),
        ("spike", [0, 0, 2, 0, 0, 0]),
    ],
)
def test_shapes(pattern, expected):
    assert added(Disturbance(pattern, [2, 0], onset=3, period=4))[0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("other", [0, -1])
def test_a_mixture_has_two_levels_equally_often(other):
    levels, counts = np.unique(
        added(Disturbance("mixture", [3, 0], other=other), 2000).round(6), return_counts=True
    )
    assert levels.tolist() == [3 * other, 3]
    assert counts[0] / counts.sum() == pytest.approx(0.5, abs=0.02)


def test_variance_scales_the_noise_until_its_end():
    values = simulate(Scenario(PROCESS, (Disturbance("variance", [3, 0], onset=2, end=2),)), 5000, 3)
    assert values[:, :, 0].std(axis=0) == pytest.approx(np.array([[2, 1], [6, 1], [2, 1]]), rel=0.04)


def test_subgroups_have_the_given_moments():
    values = simulate(Scenario(Process.given(PROCESS.mean, PROCESS.covariance, subgroup=4)), 100, 100)
    assert np.cov(values.reshape(-1, 2).T) == pytest.approx(PROCESS.covariance, rel=0.04)
    assert values.mean(axis=2).var(axis=(0, 1)) == pytest.approx([1, 0.25], rel=0.05)


def test_autocorrelation_is_stationary_and_carries_over_chunks():
    simulation = Simulation(Scenario(Process.given(0, 1, phi=0.8)), 5000)
    first, second = (simulation.draw(1).ravel() for _ in range(2))
    assert np.cov(first, second) == pytest.approx(np.array([[1, 0.8], [0.8, 1]]), abs=0.06)


def test_an_estimated_process_is_simulated_with_its_own_skew():
    baseline = np.random.default_rng(0).exponential(size=(2000, 1, 1))
    values = simulate(Scenario(estimate(baseline, ["x"])), 100, 200)
    assert np.mean((values - values.mean()) ** 3) / values.std() ** 3 == pytest.approx(2, abs=0.4)


def test_a_dataset_is_balanced_seeded_and_true(tmp_path):
    data, again = (draw_dataset(PROCESS, default_families(32), 1600, 32, seed=4) for _ in range(2))
    assert dict(zip(*np.unique(data.labels, return_counts=True), strict=True)) == dict.fromkeys(
        [*PATTERNS, "normal"], 200
    )
    shifts = data[data.labels == "shift"]
    assert PROCESS.standardise(shifts.windows)[:, 12:, 0].mean(axis=1) == pytest.approx(shifts.sizes, abs=1)
    assert (shifts.sizes < 0).any() and (shifts.sizes != 0).all(axis=1).any()
    data.save(tmp_path / "a.npz")
    again.save(tmp_path / "b.npz")
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()
    np.testing.assert_array_equal(Dataset.load(tmp_path / "a.npz").windows, data.windows)


def test_patterns_are_chosen_by_name():
    assert chosen_patterns("Cycle, shift") == ("shift", "cycle")
    with pytest.raises(InputError, match="no pattern 'drift'"):
        chosen_patterns(["drift"])
