from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.signal import lfilter

import assignable
from assignable.classifiers.registry import make_classifier
from assignable.diagnoser.model import Diagnoser
from assignable.faults.scenario import Scenario, simulate
from assignable.process.estimation import estimate
from assignable.process.groups import Processes
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset, Family, default_families, draw_dataset
from assignable.workspace import gate
from assignable.workspace.movement import movement
from assignable.workspace.params import Retraining
from assignable.workspace.trial import Background, Trial

PROCESS = Process.given([0, 0], np.eye(2))
LIMITS = Retraining()


def against(challenger, champion, reference=PROCESS, seed=1, **windows):
    process, patterns = challenger.process, champion.patterns
    windows["windows_named"] = draw_dataset(process, default_families(32, patterns), 300, 32, seed)
    tests = gate.Tests(Trial.draw(Background(process), patterns, seed), windows, seed)
    return gate.decide(challenger, champion, reference and Processes(reference), tests, LIMITS)


@pytest.fixture(scope="module")
def good():
    return Diagnoser.for_process(PROCESS, arl0=100)


def test_a_poor_classifier_is_rejected_and_is_replaced(good):
    data = draw_dataset(PROCESS, default_families(32), 100, 32)
    poor = good.with_classifier(make_classifier("svc", PROCESS).fit(data, data))
    pairs = [(good, poor), (good, good), (poor, good)]
    assert [against(*pair).action for pair in pairs] == ["promoted", "promoted", "rejected"]


def test_a_monitor_gone_blind_is_rejected_though_its_classifier_is_the_same(good):
    for blind in (
        replace(good, calibration=replace(good.calibration, limit=4 * good.limit)),
        Diagnoser.for_process(PROCESS, arl0=100, monitor="t2"),
    ):
        decision = against(blind, good)
        assert decision.action == "rejected" and "rows to an alarm" in decision.reason
        assert decision.evidence["windows_named"] == decision.evidence["champion_windows_named"]


def test_a_champion_does_not_win_by_alarming_more_than_is_now_asked(good):
    calm = Diagnoser.for_process(PROCESS, arl0=2000)
    assert against(calm, good).action == against(good, calm).action == "promoted"


def test_a_few_confirmed_incidents_count_apart_from_the_simulated_windows(good):
    own = draw_dataset(PROCESS, [Family("cycle", [3], label="worn seal")], 20, 32)
    data = Dataset.join([draw_dataset(PROCESS, default_families(32, ["shift"]), 100, 32), own])
    taught = good.with_classifier(make_classifier("likelihood", PROCESS).fit(data, data))
    decision = against(good, taught, confirmed_named=own)
    assert decision.action == "rejected" and "your windows named 0.0% against 100.0%" in decision.reason


def test_more_healthy_rows_are_never_rejected():
    values = simulate(Scenario(Process.given([0, 0], [[1, 0.5], [0.5, 1]])), 1, 900, 0)[0, :, 0]
    models = [assignable.fit(values[:rows], seed=rows) for rows in (100, 400, 600, 750, 900)]
    decisions = [against(new, old, models[0].process, k) for k, (old, new) in enumerate(pairwise(models))]
    assert [decision.action for decision in decisions] == ["promoted"] * 4


def test_a_challenger_that_alarms_too_often_is_rejected(good):
    boastful = replace(good, calibration=replace(good.calibration, arl0=300))
    assert "ARL0 does not hold" in against(boastful, good).reason


def test_movement_is_measured_from_the_reference_and_not_from_the_champion(good):
    decision = against(good, good, Process.given([-0.3, 0], np.eye(2)))
    assert (decision.action, decision.reason) == (
        "held",
        "The baseline has moved: the mean of x1 is 0.30 sigma higher.",
    )


@pytest.mark.parametrize(
    ("mean", "sigma", "moved"),
    [(0.24, 1, False), (0.26, 1, True), (0, 1.2, False), (0, 1.3, True), (0, 0.7, True)],
)
def test_a_known_process_may_move_by_the_limits(mean, sigma, moved):
    assert bool(movement(Process.given([0], [[1]]), Process.given([mean], [[sigma**2]]), LIMITS)) == moved


@pytest.mark.parametrize("phi", [0, 0.8])
def test_a_short_reference_is_allowed_its_own_error_and_no_more(phi):
    moved = []
    for seed in range(20):
        values = simulate(Scenario(Process.given([0, 0], np.eye(2), phi=phi)), 1, 1000, seed)[0]
        reference, later = (estimate(values[:rows], PROCESS.names) for rows in (100, 1000))
        moved.append(
            [
                bool(movement(reference, replace(later, mean=later.mean + shift), LIMITS))
                for shift in (0, 1 + 3 * phi)
            ]
        )
    healthy, shifted = np.sum(moved, axis=0)
    assert healthy <= 1 and shifted >= 19


def test_where_simulation_would_break_tight_relations_the_streams_are_baseline_rows():
    rng = np.random.default_rng(0)
    values = lfilter([1], [1, -0.95], rng.standard_normal((600, 1)), axis=0) + 0.03 * rng.standard_normal(
        (600, 3)
    )
    model = assignable.fit(values)
    background = Background.of(model, model.columns.read(values), 0)
    outcome = Trial.draw(background, ("shift",), 0).run(model)
    assert background.rows is not None
    assert outcome.false_alarms.mean() < 2 * 1000 / model.arl0 and outcome.right_variable.mean() > 0.9
