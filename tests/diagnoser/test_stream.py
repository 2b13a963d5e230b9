import json
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assignable
from assignable.errors import InputError, StaleStateError
from assignable.faults.scenario import Disturbance

FAULTS = (
    Disturbance("shift", [3, 0, 0], 21, end=110),
    Disturbance("shift", [8, 0, 0], 70, end=110),
    Disturbance("spike", [0, 9, 0], 140),
    Disturbance("frozen", [0, 1, 0], 200, end=230),
    Disturbance("missing", [1, 0, 0], 260, end=300),
    Disturbance("trend", [0, 0, -0.1], 170),
)


@pytest.fixture(scope="module")
def timed(rows):
    def draw(*faults, **options):
        table = rows(*faults, **options)
        # Autocorrelation, blanks and times give the stream the most to remember.
        table += 0.6 * (table.shift(fill_value=0) - [10, 20, 30]).where(
            table.index.to_series() > 0, 0, axis=0
        )
        return table.mask(np.random.default_rng(1).random(table.shape) < 0.02).assign(
            time=pd.date_range("2026-01-01", periods=len(table), freq="min")
        )

    return draw


@pytest.fixture(scope="module")
def diagnoser(timed):
    return assignable.fit(timed(length=500, seed=50), arl0=100)


@given(cuts=st.lists(st.integers(1, 399), max_size=12, unique=True), seed=st.integers(0, 99))
def test_any_pieces_through_json_give_the_batch_result(diagnoser, timed, cuts, seed):
    data = timed(*FAULTS, length=400, seed=seed)
    state, scores, incidents = None, [], {}
    for start, stop in zip([0, *sorted(cuts)], [*sorted(cuts), 400], strict=True):
        live = diagnoser.stream(state)
        result = live.update(data[start:stop])
        scores += result.score.tolist()
        incidents |= {incident.alarm_row: incident for incident in result.incidents}
        state = json.loads(json.dumps(live.state(), allow_nan=False))
    batch = diagnoser.diagnose(data)
    assert scores == pytest.approx(batch.score.tolist())
    assert [incidents[row] for row in sorted(incidents)] == batch.incidents


def test_row_by_row_gives_the_batch_result(diagnoser, timed):
    data, live = timed(*FAULTS, length=400), diagnoser.stream()
    for row in range(400):
        live.update(data[row : row + 1])
    assert len(live.incidents) >= 3
    assert live.incidents == diagnoser.diagnose(data).incidents


def test_memory_does_not_grow_in_a_lasting_fault(fitted, rows):
    live, data, sizes = fitted.stream(), rows(Disturbance("shift", [3, 0, 0], 5), length=500), []
    for _ in range(20):
        live.update(data[10:])
        sizes.append(len(json.dumps(live.state())))
    assert max(sizes[10:]) < 1.1 * max(sizes[:10])


def test_another_models_state_is_refused_or_taken_over(fitted, diagnoser, rows):
    data, live = rows(Disturbance("shift", [5, 0, 0], 41)), fitted.stream()
    live.update(data[:60])
    with pytest.raises(StaleStateError):
        diagnoser.stream(live.state())
    result = diagnoser.take_over(live.state()).update(data[60:])
    assert (result.first_row, result.leading[0].onset_row) == (61, 41)


@pytest.mark.parametrize(
    "damage",
    [
        lambda state: state.pop("values"),
        lambda state: state.update(rows=3),
        lambda state: state.update(rows="60"),
        lambda state: state["state"]["bank"].update(values={"shape": [1, 0], "data": ""}),
        lambda state: state["episodes"][0].update(alarm=1000),
        lambda state: state["episodes"][0]["following"][0].update(variable=7),
        lambda state: state.update(episodes=[]),
        lambda state: state["series"].update(data="!"),
    ],
)
def test_a_damaged_state_is_refused(fitted, rows, damage):
    live = fitted.stream()
    live.update(rows(Disturbance("shift", [5, 0, 0], 41), length=60))
    state = live.state()
    damage(state)
    with pytest.raises(InputError, match="not a stream's state"):
        fitted.stream(state)


@given(cuts=st.lists(st.integers(1, 599), max_size=8, unique=True), dated=st.booleans())
def test_cycles_context_and_totals_are_foreseen_alike_in_any_pieces(foreseeing, cuts, dated):
    diagnoser, data = foreseeing
    data, state, scores = data if dated else data.drop(columns="time"), None, []
    for start, stop in pairwise([0, *sorted(cuts), 600]):
        live = diagnoser.stream(state)
        scores += live.update(data[start:stop]).score.tolist()
        state = json.loads(json.dumps(live.state(), allow_nan=False))
    assert scores == pytest.approx(diagnoser.diagnose(data).score.tolist(), rel=1e-6)


def test_a_long_incident_keeps_its_alarm_and_onset_when_taken_over(fitted, diagnoser, rows):
    data, live = rows(Disturbance("shift", [8, 0, 0], 41), length=500), fitted.stream()
    (before,) = live.update(data[:450]).leading
    after = diagnoser.take_over(live.state()).update(data[450:]).leading[0]
    assert (after.alarm_row, after.onset_row, after.end_row) == (before.alarm_row, 41, None)


def test_a_spike_in_a_constant_that_has_moved_stays_plain_json(rows):
    diagnoser = assignable.fit(rows(length=200, seed=5).assign(set=5.0), arl0=1000)
    data = rows().assign(set=6.0)
    data.loc[60, "set"] = 9.0
    live = diagnoser.stream()
    answer = json.loads(json.dumps([live.update(data).to_dict(), live.state()], allow_nan=False))[0]
    assert [(each["pattern"], each["onset_row"]) for each in answer["incidents"]] == [
        ("shift", 1),
        ("spike", 61),
    ]


@pytest.mark.filterwarnings("error")
def test_at_the_lowest_arl0_false_alarms_still_end(rows):
    result = assignable.fit(rows(length=500, seed=5)[["a"]], arl0=10).diagnose(rows(length=3000))
    assert 20 < len(result.incidents) <= 300
