"""Groups and counts through watching, taking in and the gate."""

import json
import os
import shutil
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import assignable
from assignable.pipeline.pyfunc import DiagnoserModel, packed_diagnoser
from assignable.workspace.movement import movement_of_any
from assignable.workspace.params import Retraining
from tests.workspace.plant import Plant, rows


def tools(seed, count, names="pq", shift=0.0):
    """Tools take turns, 20 apart. `shift` strikes q."""
    table = rows(seed, count).assign(tool=np.resize([*names], count))
    return table.assign(a=table["a"] + (20 + shift) * (table["tool"] == "q"))


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    with mock.patch.dict(os.environ):
        return Plant.create(
            tmp_path_factory.mktemp("tools") / "plant", tools(0, 400), **{"data.baseline_each": 150}
        )


@pytest.fixture
def plant(first, tmp_path):
    return Plant(shutil.copytree(first.root, tmp_path / "plant"))


def test_a_fault_in_one_group_is_followed_offered_and_accepted_alone(plant):
    plant.deliver("1.csv", tools(1, 100, shift=5))
    assert "Shift in group q from row 2 of 1.csv" in plant.run()
    plant.deliver("2.csv", tools(2, 60, "p"))
    assert "alarm at row 2 of 1.csv, still going on" in plant.run()
    plant.deliver("3.csv", tools(3, 100, shift=5))
    assert "Out of control in group q since row 2 of 1.csv" in plant.run()
    assert "a, group q" in (plant.root / "reports/diagnosis/report.html").read_text()
    assert plant.history.last_event(plant.history.latest).action == "held"
    before = assignable.load(plant.root)
    plant.history.accept(None)
    plant.history.install_champion()
    after = assignable.load(plant.root)
    assert after.group("q").process.mean[0] == pytest.approx(25, abs=0.4)
    assert np.array_equal(after.group("p").process.mean, before.group("p").process.mean)
    plant.deliver("4.csv", tools(4, 100, shift=5))
    assert "4.csv: In control" in plant.run()
    assert "incident:" not in plant.said


def test_only_the_rows_of_groups_that_were_checked_join(plant):
    plant.deliver("1.csv", table := tools(5, 600, "pqr"))
    assert "unchecked: 1.csv: the champion has no baseline for group r" in plant.run()
    assert plant.history.champion == 2
    assert set(table["tool"][plant.used]) == {"p", "q"}
    answer = json.loads((plant.root / "reports/diagnosis/incidents.json").read_text())
    assert [each["in_control"] for each in answer["groups"]] == [True, True, None]


def test_mlflows_model_marks_only_the_rows_of_the_group_at_fault(first):
    _, example, answer = packed_diagnoser(first.history.model(1))
    found = DiagnoserModel(assignable.load(first.root)).predict(tools(1, 40, shift=8)[list(example)])
    assert list(found) == list(answer)
    assert list(found["pattern"]) == ["normal", "shift"] * 20


def test_the_gate_sees_a_moved_group_another_group_and_a_moved_rate():
    def moved(before, after):
        return movement_of_any(
            assignable.fit(before).processes, assignable.fit(after).processes, Retraining()
        )

    def lots(seed, rate):
        return pd.DataFrame(
            {"inspected": 200, "defective": np.random.default_rng(seed).binomial(200, rate, 200)}
        )

    assert moved(tools(0, 400), tools(1, 400, shift=1)).startswith("in group q, the mean of a")
    assert moved(tools(0, 400), tools(1, 400, "pqr")) == "it has gained the group r"
    assert moved(lots(0, 0.02), lots(1, 0.03)).startswith("the rate of defective is 1.")
    assert moved(lots(0, 0.02), lots(1, 0.02)) is None
