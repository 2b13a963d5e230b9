"""Once a person has accepted a change, good production from before it is no incident."""

import os
from unittest import mock

import pandas as pd

from tests.workspace.plant import Plant, rows


@mock.patch.dict(os.environ)
def test_rows_from_before_an_accepted_change_are_an_earlier_stage(tmp_path):
    plant = Plant.create(tmp_path / "plant", rows(0, 300, start="2026-01-01"))
    log = plant.root / "data/log.csv"
    (before := rows(1, 80)).to_csv(log, index=False)
    plant.set({"data.measurements": "log.csv"})
    plant.deliver("changed.csv", rows(2, 120, shift=4, start="2026-03-01"))
    plant.run()
    plant.history.accept()
    said = plant.run()
    assert "log.csv: Up to row 80 it is an earlier stage" in said and "incident:" not in said

    # The file grows by rows of the new stage, and then by a return to the old level, which is a fault now.
    pd.concat([before, rows(3, 60, shift=4), rows(4, 40)]).to_csv(log, index=False)
    late = rows(5, 100, start="2026-02-01")
    late.loc[50, "b"] = 12
    plant.deliver("february.csv", late)
    told = [news.text for news in (plant.run(), plant.heard)[1] if news.subject == "incident"]
    assert len(told) == 2 and "Shift from row 141" in told[0] and "from row 51 of february.csv" in told[1]
