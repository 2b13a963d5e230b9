from dataclasses import replace

import numpy as np
import pytest

from assignable.classifiers.registry import make_classifier
from assignable.diagnoser.model import Diagnoser
from assignable.process.model import Process
from assignable.simulation.dataset import default_families, draw_dataset
from assignable.workspace.gate import decide, movement
from assignable.workspace.params import Retraining

PROCESS = Process.given([0, 0], np.eye(2))
LIMITS = Retraining()


@pytest.fixture(scope="module")
def good():
    return Diagnoser.for_process(PROCESS, arl0=50)


@pytest.fixture(scope="module")
def test():
    return draw_dataset(PROCESS, default_families(32), 200, 32, seed=1)


def poor(good, rows):
    data = draw_dataset(PROCESS, default_families(rows), 100, rows)
    return good.with_classifier(make_classifier("svc", PROCESS).fit(data, data))


def test_better_and_equal_challengers_pass_and_a_worse_one_does_not(good, test):
    worse = poor(good, 32)
    pairs = [(good, worse), (good, good), (worse, good), (good, poor(good, 16))]
    actions = [decide(ours, theirs, PROCESS, test, LIMITS, 1).action for ours, theirs in pairs]
    assert actions == ["promoted", "promoted", "rejected", "promoted"]


def test_a_challenger_that_alarms_too_often_is_rejected(good, test):
    boastful = replace(good, calibration=replace(good.calibration, arl0=150))
    decision = decide(boastful, good, PROCESS, test, LIMITS, 1)
    assert decision.action == "rejected"
    assert "ARL0 does not hold" in decision.reason


def test_movement_is_measured_from_the_reference_and_not_from_the_champion(good, test):
    reference = Process.given([-0.3, 0], np.eye(2))
    decision = decide(good, good, reference, test, LIMITS, 1)
    assert (decision.action, decision.reason) == (
        "held",
        "The baseline has moved: the mean of x1 is 0.30 sigma higher.",
    )


@pytest.mark.parametrize(
    ("rows", "mean", "sigma", "moved"),
    [(0, 0.24, 1, False), (0, 0.26, 1, True), (25, 0.59, 1, False), (25, 0.61, 1, True), (0, 0, 1.3, True),
     (0, 0, 0.7, True), (25, 0, 1.5, False), (25, 0, 1.6, True)],
)  # fmt: skip
def test_a_short_reference_is_allowed_three_standard_errors(rows, mean, sigma, moved):
    reference = replace(Process.given([0], [[1]]), rows=rows, freedom=rows)
    assert bool(movement(reference, Process.given([mean], [[sigma**2]]), LIMITS)) == moved
