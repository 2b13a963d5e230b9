"""The classical charts and the papers' schemes as the monitor of a user's own process."""

import json

import numpy as np
import pytest

import assignable
from assignable.diagnoser.monitors import MONITORS
from assignable.errors import InputError
from assignable.faults.scenario import Disturbance, Scenario, simulate
from assignable.process.model import Process

PROCESS = Process.given([10, -4, 250], [[4, 1, 0], [1, 1, -1], [0, -1, 25]])
BASELINE = simulate(Scenario(PROCESS), 1, 400, seed=1)[0, :, 0]
SHIFTED = simulate(Scenario(PROCESS, (Disturbance("shift", [0, -2, 0], onset=16),)), 1, 50, seed=2)[0, :, 0]
SHIFTED[[5, 30], 0] = SHIFTED[8] = np.nan


@pytest.fixture(scope="module", params=[name for name in MONITORS if name != "bank"])
def diagnoser(request):
    return assignable.fit(BASELINE, arl0=100, patterns=["shift"], monitor=request.param)


def test_a_shift_is_found_and_named(diagnoser):
    incident = diagnoser.diagnose(SHIFTED).incidents[-1]
    assert 16 <= incident.alarm_row <= 26
    assert (incident.variables[0].name, incident.variables[0].direction) == ("x2", "down")


def test_the_limit_holds_the_false_alarm_rate(diagnoser):
    scores, _ = diagnoser.monitor.score(simulate(Scenario(diagnoser.process), 300, 100, seed=3))
    # A geometric run length with a mean of 100 ends within 100 rows in 63% of runs; the limit aims lower.
    assert 0.25 < np.mean(scores.max(axis=1) > diagnoser.limit) < 0.65


def test_a_saved_model_scores_the_same(diagnoser, tmp_path):
    diagnoser.save(tmp_path / "model.assignable")
    loaded = assignable.load(tmp_path / "model.assignable")
    assert np.array_equal(loaded.diagnose(SHIFTED).score, diagnoser.diagnose(SHIFTED).score)


def test_a_stream_resumed_at_every_row_scores_as_the_batch_does(diagnoser):
    scores, state = [], None
    for row in SHIFTED:
        live = diagnoser.stream(state)
        scores.append(live.update(row[None]).score[0])
        state = json.loads(json.dumps(live.state(), allow_nan=False))
    assert scores == pytest.approx(diagnoser.diagnose(SHIFTED).score, abs=1e-3)


@pytest.mark.parametrize("name", ["two_stage", "ensemble"])
def test_a_scheme_refuses_patterns_that_it_cannot_see(name):
    with pytest.raises(InputError, match="looks only for"):
        assignable.fit(BASELINE, patterns=["variance"], monitor=name)
