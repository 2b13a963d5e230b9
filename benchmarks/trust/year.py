"""A year of daily healthy deliveries, each followed by `assignable run` with the default settings."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from assignable.workspace.history import History
from benchmarks.speed.command import ASSIGNABLE
from benchmarks.speed.tables import Sheet, Target

DAYS, ROWS, BASELINE, VARIABLES = 365, 100, 500, 10


def run() -> Iterator[Sheet]:
    total = BASELINE + DAYS * ROWS
    values = np.random.default_rng(2027).multivariate_normal(
        np.zeros(VARIABLES), (1 + np.eye(VARIABLES)) / 2, total
    )
    table = pd.DataFrame(values.round(4), columns=[f"x{j + 1}" for j in range(VARIABLES)])
    table.insert(0, "time", pd.date_range("2026-01-01", periods=total, freq=pd.Timedelta(days=1) / ROWS))
    with tempfile.TemporaryDirectory() as scratch:
        root, baseline = Path(scratch, "line"), Path(scratch, "baseline.csv")
        table[:BASELINE].to_csv(baseline, index=False)
        _command("init", root, "--baseline", baseline)
        said = [_command("run", root)]
        for day in range(DAYS):
            table[BASELINE + day * ROWS :][:ROWS].to_csv(
                root / "data/incoming" / f"day{day + 1}.csv", index=False
            )
            said.append(_command("run", root))
        batches = json.loads((root / "data/intake.json").read_text())["batches"]
        aside = sum("joins the baseline" not in batch["note"] for batch in batches)
        actions = [event.action for event in History.load(root / "models").events]
        megabytes = sum(path.lstat().st_blocks for path in root.rglob("*")) * 512 / 1e6
    sheet = Sheet(f"A year of {ROWS} healthy rows a day, {VARIABLES} variables", ("what", "count"))
    sheet.add("deliveries set aside", aside)
    sheet.add("nights that told of an incident", sum(" incident: " in text for text in said))
    sheet.add("nights that trained classifiers", sum("train@" in text for text in said[1:]))
    for action in ("promoted", "rejected", "held"):
        sheet.add(f"versions {action}", actions.count(action))
    sheet.add("MB on disk at the end", round(megabytes))
    sheet.targets += [
        Target("share of healthy deliveries set aside", aside / DAYS, "at most", 0.05),
        Target("MB after a year", megabytes, "at most", 500),
    ]
    yield sheet


def _command(*arguments: object) -> str:
    return subprocess.run(
        [ASSIGNABLE, *map(str, arguments)], check=True, capture_output=True, text=True
    ).stderr
