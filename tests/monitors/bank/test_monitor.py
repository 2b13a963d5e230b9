import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assignable import Diagnoser, Process, fit
from assignable.constants import SHARES, WINDOWS
from assignable.faults.scenario import Disturbance, Scenario, simulate
from assignable.monitors.bank.monitor import Bank
from assignable.monitors.run_length import first_alarms, run_lengths

PROCESS = Process.given(np.zeros(5), 0.5 + 0.5 * np.eye(5))


@pytest.fixture(scope="module")
def diagnoser():
    return Diagnoser.for_process(PROCESS)


def test_the_first_score_by_hand():
    # After one value of 3, each window's sum is 3, and its variance w² (0.15 + 0.85 / w) / w.
    windows = np.array(WINDOWS)
    squares = 9 / (0.15 * windows + 0.85)
    odds = SHARES["average"] * windows**0.3 / np.sum(windows**0.3) * np.exp(squares / 2) * (squares > 5)
    scores, _ = Bank.build(Process.given(0, 1), ("trend",)).score(np.full((1, 1, 1, 1), 3.0))
    assert scores.item() == pytest.approx(np.log1p(odds.sum()), rel=1e-4)


@given(
    cuts=st.lists(st.integers(1, 79), max_size=6, unique=True),
    subgroup=st.sampled_from([1, 3]),
    seed=st.integers(0, 99),
)
def test_a_stream_in_chunks_scores_as_the_whole(cuts, subgroup, seed):
    process = Process.given([0, 0], [[1, 0.5], [0.5, 1]], subgroup=subgroup, phi=0.5)
    values = simulate(Scenario(process, (Disturbance("shift", [5, 0], 20, end=40),)), 2, 80, seed)
    values[np.random.default_rng(seed).random(values.shape) < 0.05] = np.nan
    bank, state, pieces = Bank.build(process), None, []
    for chunk in np.split(values, sorted(cuts), axis=1):
        scores, state = bank.score(chunk, state)
        pieces.append(scores)
    np.testing.assert_allclose(np.hstack(pieces), bank.score(values)[0], rtol=1e-9)


def test_the_asked_run_length_holds(diagnoser):
    found = run_lengths(diagnoser.monitor, diagnoser.limit, Scenario(PROCESS), 1000, 1000, seed=9)
    assert 370 - 3 * found.standard_error < found.mean < 460


# MEWMA (λ = 0.1, ARL0 370) needs 10.1, 157, 269 and 31 rows.
@pytest.mark.parametrize(
    ("pattern", "size", "most"),
    [("shift", 1, 10.1), ("cycle", 1.5, 15), ("systematic", 1.5, 9), ("variance", 2, 11)],
)
def test_faults_in_one_variable_are_found_sooner_than_by_mewma(diagnoser, pattern, size, most):
    scenario = Scenario(PROCESS, (Disturbance(pattern, [0, size, 0, 0, 0]),))
    assert run_lengths(diagnoser.monitor, diagnoser.limit, scenario, 2000, 100).mean < most


def test_a_small_shift_in_many_variables_is_found():
    process = Process.given(np.zeros(20), np.eye(20))
    diagnoser = Diagnoser.for_process(process)
    scenario = Scenario(process, (Disturbance("shift", 0.4 * np.tile([1, -1], 10)),))
    assert run_lengths(diagnoser.monitor, diagnoser.limit, scenario, 300, 100).mean < 15


def test_the_reported_run_length_is_that_of_the_monitor_in_use():
    rng = np.random.default_rng(0)
    baseline = np.column_stack([rng.standard_normal((2000, 5)), rng.standard_normal(2000).cumsum()])
    fitted = fit(baseline)
    streams = rng.standard_normal((300, 700, 1, 6))
    streams[..., 5] = baseline[:, 5].mean() + streams[..., 5].cumsum(axis=1)
    found = first_alarms(fitted.monitor.score(streams)[0], fitted.limit)
    assert found.mean == pytest.approx(fitted.calibration.measured, rel=0.35)
