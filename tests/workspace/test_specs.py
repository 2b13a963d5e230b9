import json

import assignable
from tests.workspace.plant import rows


def test_new_limits_make_a_version_without_training_and_reach_the_reports(plant):
    (plant.root / "data/limits.csv").write_text("variable;LSL;USL\nb;-9,5;9,5\n")
    plant.set({"data.spec": {"a": [None, 1.5]}, "data.specs": "limits.csv", "report.part": 4711})
    plant.run()
    assert "calibrate" in plant.ran and not any(stage.startswith("train") for stage in plant.ran)
    assert [str(line) for line in assignable.load(plant.root).specs.lines] == ["-9.5 to 9.5", "at most 1.5"]
    plant.deliver("monday.csv", monday := rows(1, 40))
    assert f"at row {(monday.a > 1.5).argmax() + 1} of monday.csv" in plant.run()
    latest = plant.root / "reports/diagnosis"
    assert json.loads((latest / "incidents.json").read_text())["out_of_spec_total"] == (monday.a > 1.5).sum()
    assert "<bdi>4711</bdi>" in (latest / "report.html").read_text()
