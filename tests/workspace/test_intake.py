"""The guards of retraining, on real diagnosers but without the flow around them."""

from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from assignable.diagnoser.model import Diagnoser
from assignable.pipeline.stages import baseline
from assignable.process.model import Process
from assignable.workspace.create import create_workspace, edit_params
from assignable.workspace.folder import Workspace
from assignable.workspace.gate import movement
from assignable.workspace.history import History
from assignable.workspace.intake import Intake, take_in


def write(path, seed, rows=200, shift=0.0):
    values = np.random.default_rng(seed).standard_normal((rows, 2))
    values[:, 0] += shift
    pd.DataFrame(values, columns=["a", "b"]).to_csv(path, index=False)


def learned(workspace):
    baseline.run(workspace)
    return Process.load(workspace.build / "process.npz")


def register(workspace, action="promoted"):
    Diagnoser.for_process(learned(workspace), patterns=["shift", "trend"]).save(workspace.build / "model")
    facts = {"intake": asdict(Intake.of(workspace))}
    return History.load(workspace.models).add(workspace.build / "model", facts, action, "")


@pytest.fixture
def plant(tmp_path):
    write(tmp_path / "baseline.csv", 0, rows=400)
    workspace = create_workspace(tmp_path / "plant", {"data.baseline": tmp_path / "baseline.csv"}, {})
    register(workspace)
    return workspace


def arrive(workspace, seed, **options):
    write(workspace.data / "incoming" / f"{seed:02}.csv", seed, **options)
    return take_in(workspace)


def test_rows_in_control_join_once_and_an_unreadable_file_blocks_nothing(plant):
    (plant.data / "incoming" / "00.csv").write_text("a,c\n1,2\n3,4\n")
    bad, good = arrive(plant, 1)
    assert "not used" in bad.note and "'b'" in bad.note
    write(plant.data / "incoming" / "copy.csv", 1)
    assert take_in(plant) == []
    assert 550 < learned(plant).health.used <= 600
    before = Intake.of(plant)
    register(plant)
    assert (take_in(plant), Intake.of(plant)) == ([], before)
    (plant.data / good.file).unlink(), (plant.data / "incoming" / "copy.csv").unlink()
    take_in(plant)
    assert learned(plant).health.rows == 400


def test_an_incident_is_cut_out_with_its_margins(plant):
    (batch,) = arrive(plant, 1, rows=400, shift=3 * (np.abs(np.arange(400) - 215) < 15))
    assert not any(first <= 230 + 5 and last >= 201 - 5 for first, last in batch.used)
    assert sum(last - first + 1 for first, last in batch.used) > 250


def test_a_lasting_shift_is_only_offered_and_the_offer_lapses(plant):
    (batch,) = arrive(plant, 1, shift=2 * (np.arange(200) >= 100))
    assert Intake.of(plant).proposed and abs(batch.used[0][0] - 101) <= 3
    assert learned(plant).mean[0] == pytest.approx(2, abs=0.3)
    register(plant, "held")
    arrive(plant, 2)
    assert not Intake.of(plant).proposed
    assert learned(plant).mean[0] == pytest.approx(0, abs=0.15)


def test_after_a_person_accepts_the_offer_the_new_level_is_normal(plant):
    arrive(plant, 1, shift=2)
    register(plant, "held").accept()
    take_in(plant)
    (batch,) = arrive(plant, 2, shift=2)
    assert "joins the baseline" in batch.note
    assert learned(plant).mean[0] == pytest.approx(2, abs=0.2)


def test_small_files_are_judged_together(plant):
    for seed in range(1, 16):
        arrive(plant, seed, rows=4, shift=1.5)
    assert Intake.of(plant).proposed


def test_a_slow_drift_does_not_creep_in(plant):
    first = learned(plant)
    for step in range(1, 11):
        arrive(plant, step, rows=300, shift=0.1 * step)
        challenger = learned(plant)
        if not Intake.of(plant).proposed and not movement(first, challenger, plant.params.retraining):
            register(plant)
            assert abs(challenger.mean[0] - first.mean[0]) < 0.26
    used = [
        batch.file
        for batch in Intake.from_dict(
            History.load(plant.models).facts(History.load(plant.models).champion)["intake"]
        ).batches
        if batch.used
    ]
    assert "incoming/01.csv" in used and max(used) < "incoming/06.csv"


def test_naming_another_baseline_starts_afresh(plant):
    arrive(plant, 1, shift=2)
    edit_params(plant.root / "params.yaml", {"data.baseline_rows": 300})
    changed = Workspace.open(plant.root)
    take_in(changed)
    assert learned(changed).health.rows == 300
