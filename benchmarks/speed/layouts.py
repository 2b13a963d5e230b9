"""Many groups against one, and a long file against its wide copy."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import assignable
from assignable.compiled import compile_from_now_on
from benchmarks.speed.measure import medians
from benchmarks.speed.tables import Sheet, duration
from benchmarks.speed.workload import Workload, frame
from benchmarks.trust.groups import table

GROUPS, GROUP_ROWS, LINES, TAGS = (1, 20, 200), 500, 1_000_000, 10


def run(workload: Workload) -> Iterator[Sheet]:
    compile_from_now_on()
    yield _groups()
    yield _long_form(workload, min(LINES, workload.most_values))


def _groups() -> Sheet:
    sheet = Sheet(f"Groups of {GROUP_ROWS} x 3: a fit, and a diagnosis of as many rows", ("groups", "time"))

    def work(baseline: object, later: object) -> object:
        return assignable.fit(baseline, by="machine").diagnose(later).to_dict()

    rng = np.random.default_rng(0)
    works = [
        partial(work, *(pd.DataFrame(table(count, GROUP_ROWS, rng)) for _ in range(2))) for count in GROUPS
    ]
    times = medians(*works, least=2)
    for count, seconds in zip(GROUPS, times, strict=True):
        sheet.add(count, duration(seconds))
    sheet.ratio(f"{GROUPS[-1]} groups over one", times[-1], times[0], "at most", 30)
    return sheet


def _long_form(workload: Workload, lines: int) -> Sheet:
    sheet = Sheet(f"A file of {lines:,} lines and {TAGS} tags, read and diagnosed", ("file", "time"))
    wide, model = frame(lines // TAGS, TAGS), workload.model(TAGS)
    wide.insert(0, "time", pd.date_range("2026-01-01", periods=len(wide), freq="10s"))
    by_tag = wide.melt("time", var_name="tag")
    by_time = by_tag.sort_values("time", kind="stable")
    lag = pd.to_timedelta(np.resize(np.arange(TAGS), lines) * 300, "ms")
    files = {
        "wide copy": wide,
        "long, in time order": by_time,
        "long, tag after tag": by_tag,
        "long, each tag at its own moments": by_time.assign(time=by_time["time"] + lag),
    }

    def work(path: Path) -> object:
        return model.diagnose(path).to_dict()

    paths = [workload.folder / f"layout{number}.csv" for number in range(len(files))]
    for path, content in zip(paths, files.values(), strict=True):
        content.to_csv(path, index=False)
    times = medians(*(partial(work, path) for path in paths), least=5)
    for name, seconds in zip(files, times, strict=True):
        sheet.add(name, duration(seconds))
        if name.startswith("long"):
            sheet.ratio(f"{name}, over its wide copy", seconds, times[0], "at most", 3)
    return sheet
