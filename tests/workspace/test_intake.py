"""What joins the baseline, and which version is in use afterwards."""

from unittest import mock

import numpy as np
import pytest

from assignable.errors import InputError
from assignable.pipeline.stages import register
from assignable.workspace.taking_in import SET_ASIDE, UNSETTLED
from tests.workspace.plant import rows


def test_healthy_rows_join_without_training_and_leave_with_their_file(plant):
    plant.deliver("1.csv", rows(1, 200))
    assert "joins the baseline" in plant.run()
    assert set(plant.ran) == {"read", "baseline", "pin", "calibrate", "register"}
    assert plant.history.champion == 2 and 100 < plant.used.sum() <= 200 - UNSETTLED
    plant.deliver("2.csv", rows(2, 10))
    plant.run()
    assert plant.ran == ["read"]
    (plant.root / "data/incoming/1.csv").rename(plant.root / "data/incoming/renamed.csv")
    plant.run()
    assert plant.history.latest == 2
    (plant.root / "data/incoming/renamed.csv").unlink()
    plant.run()
    assert plant.process.health.rows == 300


def test_an_incident_is_cut_out_with_its_margins(plant):
    plant.deliver("1.csv", rows(1, 400, shift=3 * (np.abs(np.arange(400) - 215) < 15)))
    plant.run()
    assert not plant.used[195:235].any() and plant.used.sum() > 250


def test_a_frozen_sensor_does_not_join(plant):
    plant.deliver("1.csv", rows(1).assign(b=0.1))
    plant.deliver("2.csv", rows(2, 200))
    assert f"1.csv: {SET_ASIDE}" in plant.run()
    assert plant.history.champion == 2 and not plant.used[:100].any()


@pytest.mark.parametrize("seed", range(3))
def test_a_lasting_shift_is_only_offered_and_the_offer_lapses(plant, seed):
    plant.deliver("1.csv", rows(seed + 1, shift=3))
    assert "version 2: held" in plant.run() and plant.history.champion == 1
    plant.deliver("2.csv", rows(seed + 11, 15))
    assert "version 2: lapsed" in plant.run()
    with pytest.raises(InputError, match="has lapsed"):
        plant.history.accept()
    assert plant.history.champion == 1


def test_an_accepted_change_stays_when_its_file_grows_and_goes_with_a_rollback(plant):
    changed = rows(1, 300, shift=3)
    plant.deliver("export.csv", changed[:100])
    plant.run()
    plant.history.accept()
    assert "incident" not in plant.run() and plant.history.latest == 2
    plant.deliver("export.csv", changed[:200])
    assert "export.csv: In control" in plant.run()
    assert plant.history.champion == 3 and plant.process.mean[0] == pytest.approx(3, abs=0.3)

    plant.history.roll_back().roll_back()
    plant.run()
    assert (plant.history.champion, plant.history.latest) == (1, 3)
    plant.deliver("export.csv", changed)
    assert "still going on" in plant.run() and plant.history.champion == 1
    plant.deliver("back.csv", rows(2, 200))
    plant.run()
    assert plant.history.champion > 3 and not plant.used[:300].any()


def test_small_files_are_judged_together(plant):
    for seed in range(1, 16):
        plant.deliver(f"{seed}.csv", rows(seed, 4, shift=1.5))
    assert "held" in plant.run()


def test_a_slow_drift_does_not_creep_in(plant):
    first = plant.process.mean[0]
    for step in range(1, 6):
        plant.deliver(f"{step}.csv", rows(step, 400, shift=0.15 * step))
        plant.run()
        assert abs(plant.process.mean[0] - first) < 0.26
    assert plant.history.champion > 1 and "still going on" in plant.said


def test_the_baseline_stops_growing_at_max_rows(plant):
    plant.set({"retraining.max_rows": 150})
    for seed in (1, 2):
        plant.deliver(f"{seed}.csv", rows(seed, 300))
        plant.run()
    assert (plant.used.sum(), plant.history.latest) == (150, 2)


def test_naming_another_baseline_starts_afresh(plant):
    plant.deliver("1.csv", rows(1, shift=2))
    plant.run()
    plant.set({"data.baseline_rows": 250})
    plant.run()
    assert plant.process.health.rows == 250


def test_a_setting_that_is_changed_back_is_in_use_again(plant):
    for arl0 in (100, 370):
        plant.set({"monitor.arl0": arl0})
        plant.run()
        assert plant.history.facts(plant.history.champion)["lineage"]["params"]["monitor"]["arl0"] == arl0


def test_a_narrow_challenger_is_judged_on_all_that_the_champion_finds_and_lapses_with_its_settings(plant):
    plant.set({"patterns": ["spike"], "classifiers": {"random_forest": {"trees": 1}}})
    assert "version 2: rejected" in plant.run() and "right pattern" in plant.said
    plant.set({"patterns": ["shift", "trend", "variance"], "classifiers": {"likelihood": {}}})
    assert "version 2: lapsed" in plant.run() and plant.history.champion == 1


def test_a_challenger_whose_contest_was_cut_short_is_judged_by_the_next_run(plant):
    plant.set({"monitor.arl0": 100})
    with (
        mock.patch.object(register, "decide", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        plant.run()
    assert "version 2: promoted" in plant.run()
