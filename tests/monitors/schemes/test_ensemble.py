import numpy as np
import pytest

from assignable.classifiers.perceptron import Perceptron
from assignable.faults.scenario import Disturbance, Scenario, simulate
from assignable.monitors.schemes.ensemble import WINDOW, Ensemble, train_leader, train_specialist
from assignable.process.model import Process

ONE = Process.given(0, 1)


def reading(inputs, place):
    """A network whose log odds of a fault are one of its inputs."""
    layer = np.zeros((inputs + 1, 2))
    layer[place, 0] = 1
    return Perceptron((layer,), "tanh")


def log_odds(monitor, streams):
    return np.log(np.expm1(monitor.score(streams)[0]) + 1e-30)


def test_an_alarm_needs_consecutive_decisions_in_one_variable():
    process, newest = Process.given([10, 0], np.diag([4, 1])), (reading(WINDOW, WINDOW - 1),)
    streams = np.array([[10.0, 0], [16, 0], [10, 2], [12, 4]])[None, :, None]
    assert log_odds(Ensemble(process, newest, decisions=1), streams)[0] == pytest.approx(
        [0, 3, 2, 4], abs=1e-5
    )
    assert log_odds(Ensemble(process, newest, decisions=2), streams)[0, 1:] == pytest.approx(
        [0, 0, 2], abs=1e-5
    )


def test_the_leader_sees_the_specialists_previous_and_present_outputs():
    team, series = (reading(WINDOW, WINDOW - 1), reading(WINDOW, 0)), np.array([1.0, -2, 3])
    outputs = 1 / (1 + np.exp(-series))
    previous, present = (
        log_odds(Ensemble(ONE, team, reading(4, place), 1), series.reshape(1, 3, 1, 1))[0] for place in (0, 2)
    )
    assert present == pytest.approx(outputs, rel=1e-4)
    assert previous[1:] == pytest.approx(outputs[:2], rel=1e-4)


def test_more_normal_windows_in_training_mean_fewer_false_decisions():
    streams = simulate(Scenario(ONE), 50, 200)
    eager, calm = (
        np.mean(log_odds(Ensemble(ONE, (train_specialist(["shift"], share, 4000),)), streams) > 0)
        for share in (0.3, 0.75)
    )
    assert calm < eager / 3


def test_a_trained_leader_tells_a_cycle_from_noise():
    team = (train_specialist(["cycle"], windows=4000),)
    monitor = Ensemble(ONE, team, train_leader(team, ["cycle"], 4000))
    scores = log_odds(monitor, simulate(Scenario(ONE, (Disturbance("cycle", 2.0, onset=41),)), 100, 70))
    assert np.mean(scores[:, 39] > 0) < 0.05 and np.mean(scores[:, 40:].max(axis=1) > 0) > 0.95
