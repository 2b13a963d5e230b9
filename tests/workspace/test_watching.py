"""No incident goes unheard."""

import json
import shutil
from logging import WARNING

import numpy as np
import pandas as pd
import pytest

import assignable
from assignable.errors import InputError
from assignable.workspace.deliveries.findings import Findings
from assignable.workspace.folder import Workspace
from tests.workspace.plant import Plant, rows

BRIEF = 4 * (np.abs(np.arange(100) - 49.5) < 10)


def incidents(plant):
    return [news.text for news in plant.heard if news.subject == "incident"]


def test_a_fault_before_a_clean_file_is_told_once_and_its_report_is_kept(plant):
    plant.deliver("day10.csv", rows(2))
    plant.deliver("day9.csv", rows(1, shift=BRIEF))
    assert "day9.csv, day10.csv: Was out of control" in plant.run()
    (told,) = set(incidents(plant))
    assert "from row 41 of day9.csv" in told and "major" in told
    assert {news.level for news in plant.heard if news.subject == "incident"} == {WARNING}
    report = plant.root / told.rpartition("See ")[2]
    before = report.read_text()
    assert "Rows 101 to 200 are rows 1 to 100 of day10.csv" in before
    plant.deliver("day11.csv", rows(3))
    assert "day11.csv: In control" in plant.run() and not incidents(plant)
    assert report.read_text() == before


def test_a_lasting_incident_is_told_by_every_run_until_it_ends(plant):
    plant.deliver("1.csv", rows(1, shift=3 * (np.arange(100) >= 90)))
    for deliver in (None, None, lambda: plant.deliver("2.csv", rows(2, 5, shift=3))):
        deliver and deliver()
        plant.run()
        assert "from row 91 of 1.csv" in incidents(plant)[0] and "still going on" in incidents(plant)[0]
    plant.deliver("3.csv", rows(4))
    assert "over after row 5 of 2.csv" in plant.run() and "3.csv: In control" in plant.said
    report = (plant.root / incidents(plant)[0].rpartition("See ")[2]).read_text()
    assert "1.csv, 2.csv, 3.csv" in report and "147 rows" in report
    assert json.loads((plant.root / "reports/diagnosis/incidents.json").read_text())["in_control"]
    plant.run()
    assert not incidents(plant)
    assert len(Findings.of(Workspace.open(plant.root)).incidents) == 1


def test_a_stopped_plant_is_told_and_is_no_new_baseline(plant):
    plant.deliver("1.csv", rows(1) * 0)
    assert "Frozen from row" in plant.run()
    assert plant.history.latest == 1


def test_it_is_told_even_if_training_cannot_start(plant):
    plant.deliver("1.csv", rows(1, shift=4))
    plant.set({"classifiers": {"no_such": {}}})
    with pytest.raises(InputError, match="no_such"):
        plant.run()
    assert "Shift from row 1 of 1.csv" in incidents(plant)[0]
    assert not json.loads((plant.root / "reports/diagnosis/incidents.json").read_text())["in_control"]


def test_an_unreadable_file_is_told_by_every_run_until_it_is_mended(plant):
    plant.deliver("1.csv", rows(1, 20))
    plant.deliver("2.csv", rows(2, 20, shift=4).rename(columns={"b": "bore"}))
    for _ in range(2):
        plant.run()
        (warning,) = [news for news in plant.heard if news.subject == "unchecked"]
        assert warning.level == WARNING and "2.csv" in warning.text and "'b'" in warning.text
    plant.deliver("2.csv", rows(2, 20, shift=4))
    assert "unchecked" not in plant.run() and "from row 1 of 2.csv" in incidents(plant)[0]


@pytest.mark.parametrize("dated", [False, True])
def test_however_files_overlap_each_row_is_diagnosed_once_as_in_one_file(request, dated):
    plant = request.getfixturevalue("dated_plant" if dated else "plant")
    plant.set({"retraining.min_growth": 99})
    start = "2026-02-01" if dated else None
    series = rows(1, 400, shift=np.r_[np.zeros(170), BRIEF, np.zeros(130)], start=start)
    baseline = pd.read_csv(plant.root / "data/baseline.csv")
    for name, table in (
        ("export.csv", pd.concat([baseline, series[:60]])),
        ("export.csv", pd.concat([baseline, series[:61]])),
        ("b.csv", series[40:220]),
        ("copy of b.csv", series[40:220]),
        ("export.csv", series[219:300]),
        ("all.csv", series),
    ):
        plant.deliver(name, table)
        plant.run()
    assert plant.journal.rows == 400
    found = Findings.of(Workspace.open(plant.root)).incidents
    whole = assignable.load(plant.root).diagnose(plant.root / "data/incoming/all.csv")
    assert [each.incident for each in found] == [each.to_dict() for each in whole.leading] != []


def test_dates_decide_the_order_and_late_rows_are_still_diagnosed(dated_plant):
    plant = dated_plant
    plant.deliver("a.csv", rows(1, start="2026-03-03"))
    plant.deliver("z.csv", rows(2, start="2026-03-02"))
    assert "z.csv, a.csv: In control" in plant.run()
    plant.deliver("m.csv", rows(3, shift=4, start="2026-03-01"))
    assert "from row 1 of m.csv (2026-03-01" in plant.run()
    plant.run()
    assert not incidents(plant) and plant.journal.rows == 200


def test_a_lost_report_folder_tells_of_the_incidents_again(plant):
    plant.deliver("1.csv", rows(1, shift=BRIEF))
    plant.run()
    shutil.rmtree(plant.root / "reports")
    assert "from row 41 of 1.csv" in plant.run()


def test_a_reading_option_makes_an_unreadable_file_readable(plant):
    table = rows(1, 15, shift=4).astype(object)
    table.iloc[3, 1] = "no reading taken"
    plant.deliver("1.csv", table)
    assert "data.layout" in plant.run()
    plant.set({"data.layout": {"missing": ["no reading taken"]}})
    assert "from row 1 of 1.csv" in plant.run()


def test_subgroups_and_context_go_through_deliveries_as_through_a_file(tmp_path):
    def lots(seed, count, shift=0.0):
        load = np.repeat(np.random.default_rng(seed).uniform(0, 9, count), 4)
        table = rows(seed, 4 * count, shift).assign(
            lot=[f"L{seed}-{k // 4}" for k in range(4 * count)], load=load
        )
        return table.assign(a=table["a"] + load).drop(index=5)

    plant = Plant.create(
        tmp_path / "plant", lots(0, 80), **{"data.layout": {"subgroup": "lot"}, "data.context": ["load"]}
    )
    plant.deliver("1.csv", lots(1, 90))
    assert "1.csv: In control: no incident in 90" in plant.run() and plant.history.champion == 2
    assert (plant.process.subgroup, plant.process.names) == (
        4,
        ("a", "b"),
    ) and "train@likelihood" not in plant.ran
    plant.deliver("2.csv", lots(2, 10, shift=3))
    assert "from row 1 of 2.csv" in plant.run() and "a shifted up" in plant.said
