"""Saved models and stream states of release 0.1.0."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import assignable

FOLDER = Path(__file__).parent / "model_1"
ANSWERS = json.loads((FOLDER / "answers.json").read_text())


def released(name):
    return assignable.load(FOLDER / f"{name}.assignable")


@pytest.mark.parametrize("name", ["plain", "likelihood", "onnx", "skops"])
def test_it_still_finds_the_tool_wear(name, examples):
    (incident,) = released(name).diagnose(examples / "tool_wear.csv", baseline_rows=24).incidents
    assert 41 <= incident.alarm_row <= 44
    assert {(v.name, v.direction) for v in incident.variables} == {("ID1", "down"), ("ID2", "down")}


def test_it_keeps_the_sites_causes(examples):
    (incident,) = released("plain").diagnose(examples / "tool_wear.csv", baseline_rows=24).incidents
    assert (incident.pattern, incident.likely_causes) == ("trend", ("Blunt insert",))


@pytest.mark.parametrize("name", ["likelihood", "onnx", "skops"])
def test_its_classifier_answers_as_it_did_also_when_saved_again(name, examples, tmp_path):
    window = pd.read_csv(examples / "tool_wear.csv")[["ID1", "ID2"]].to_numpy()[None, 18:, None]
    released(name).save(tmp_path / "again")
    for diagnoser in (released(name), assignable.load(tmp_path / "again")):
        assert list(diagnoser.classifier.classes) == ANSWERS[name]["classes"]
        found = diagnoser.classifier.predict_proba(window)[0]
        assert found == pytest.approx(ANSWERS[name]["probabilities"], abs=1e-4)


@pytest.mark.parametrize("name", ["mewma", "two_stage"])
def test_a_chosen_monitor_scores_as_it_did(name, examples):
    diagnoser = released(name)
    assert (diagnoser.monitor_name, diagnoser.limit) == (name, ANSWERS[name]["limit"])
    assert diagnoser.diagnose(examples / "tool_wear.csv").score[-3:] == pytest.approx(ANSWERS[name]["scores"])


def test_a_model_of_subgroups_finds_their_shift():
    (incident,) = released("subgroups").diagnose(FOLDER / "subgroups.csv", baseline_rows=40).incidents
    assert (incident.pattern, incident.onset_row, incident.variables[0].direction) == ("shift", 51, "up")


@pytest.mark.parametrize(("name", "rows"), [("quiet", 30), ("in_incident", 60)])
def test_a_stream_goes_on(name, rows):
    state = json.loads((FOLDER / "stream_states.json").read_text())[name]
    result = released("plant").stream(state).update(pd.read_csv(FOLDER / "plant.csv")[300 + rows :])
    (incident,) = result.leading
    assert (result.first_row, incident.onset_row, incident.end_row) == (rows + 1, 41, None)
    assert (incident.onset_time, incident.variables[0].name) == ("2026-01-15 04:00:00", "heat")


def test_it_gets_the_new_monitor_with_a_limit_of_its_own(tmp_path):
    released("plant").save(tmp_path / "again")
    table = pd.read_csv(FOLDER / "plant.csv")[300:340]
    for diagnoser in (released("plant"), assignable.load(tmp_path / "again")):
        assert diagnoser.calibration.measured > 0.9 * diagnoser.arl0
        assert diagnoser.diagnose(table).in_control
        # Release 0.1.0 took any level of a wandering variable as normal.
        far = table.assign(level=table["level"] + 15 * diagnoser.process.sigma[1])
        assert [(i.severity, i.end_row) for i in diagnoser.diagnose(far).leading] == [("major", None)]


@pytest.mark.parametrize("name", ["tsf", "svc"])
def test_a_stored_estimator_answers_as_it_did_without_its_library(name, examples, monkeypatch):
    for library in ("sklearn", "sktime", "skops"):
        monkeypatch.setitem(sys.modules, library, None)
    windows = pd.read_csv(examples / "tool_wear.csv")[["ID1", "ID2"]].to_numpy()[2:].reshape(3, 16, 1, 2)
    chances = json.loads((FOLDER / "chances.json").read_text())[name]
    assert released(name).classifier.predict_proba(windows) == pytest.approx(np.array(chances), abs=1e-5)
