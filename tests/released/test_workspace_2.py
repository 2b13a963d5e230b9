"""Workspace 2, in the midst of an incident."""

import os
import tarfile
from pathlib import Path
from unittest import mock

from tests.workspace.plant import Plant, rows


def test_it_goes_on_with_its_rows_its_incident_and_its_versions(tmp_path):
    with tarfile.open(Path(__file__).with_name("workspace_2.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    plant = Plant(tmp_path / "plant")
    before = plant.history.events
    assert [event.action for event in before] == ["promoted", "promoted", "held"]
    plant.deliver("wednesday.csv", rows(2, 70, shift=4, start="2026-02-03").round({"a": 3, "b": 3}))
    with mock.patch.dict(os.environ):
        assert "Out of control since row 1 of tuesday.csv" in plant.run()
        assert plant.journal.rows == 170 and plant.used.any()
    assert plant.history.events[:3] == before
