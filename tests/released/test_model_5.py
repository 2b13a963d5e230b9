"""Saved model 5, and the state of a stream that has had values out of specification."""

import json
from pathlib import Path

import pandas as pd

import assignable
from assignable.specifications.specs import Spec

FOLDER = Path(__file__).parent


def test_the_limits_and_the_memory_of_bad_values_are_kept():
    model = assignable.load(FOLDER / "model_5" / "plant.assignable")
    assert model.specs.lines == (Spec("heat", 75, 87, 80), Spec("flow", None, 25))
    state = json.loads((FOLDER / "model_5" / "stream_state.json").read_text())
    result = model.stream(state).update(pd.read_csv(FOLDER / "model_1" / "plant.csv")[360:361])
    assert not result.out_of_spec and result.leading[0].variables[0].out_of_spec
