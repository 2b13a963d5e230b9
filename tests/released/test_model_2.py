"""Saved model 2 and stream state 2."""

import json
from pathlib import Path

import pandas as pd

import assignable

FOLDER = Path(__file__).parent


def test_a_stream_goes_on_as_if_it_had_never_stopped():
    model = assignable.load(FOLDER / "model_2" / "plant.assignable")
    rows = pd.read_csv(FOLDER / "model_1" / "plant.csv")
    state = json.loads((FOLDER / "model_2" / "stream_state.json").read_text())
    (incident,) = model.stream(state).update(rows[360:]).leading
    assert (incident.onset_row, incident.end_row, incident.variables[0].name) == (41, None, "heat")
    assert [incident] == model.diagnose(rows[300:]).leading
