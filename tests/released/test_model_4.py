"""Saved model 4, and the state of a stream with groups."""

import json
from pathlib import Path

import pandas as pd
import pytest

import assignable

FOLDER = Path(__file__).parent / "model_4"


def test_groups_and_counts_go_on_as_if_they_had_never_stopped():
    model, rows = assignable.load(FOLDER / "lots.assignable"), pd.read_csv(FOLDER / "lots.csv")
    assert (list(model.groups), list(model.left_out)) == (["west", "east"], ["north"])
    state = json.loads((FOLDER / "stream_state.json").read_text())
    (incident,) = model.stream(state).update(rows[260:]).leading
    assert (incident.group, incident.onset_row, incident.end_row) == ("west", 42, None)
    assert incident.variables[0].rate == pytest.approx(0.16, abs=0.01)
    assert [incident] == model.diagnose(rows[200:]).leading
