"""Healthy files of many groups, and one group at fault among them."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

import assignable
from benchmarks.speed.tables import Sheet, Target

GROUPS, ROWS, MODELS, FILES = 200, 250, 8, 10


def table(groups: int, rows: int, rng: np.random.Generator, variables: int = 3) -> dict[str, np.ndarray]:
    """The groups take turns. Each has its own level and spread, and all have correlation 0.5."""
    group = np.tile(np.arange(groups), rows)
    noise = (rng.standard_normal((variables, len(group))) + rng.standard_normal(len(group))) / np.sqrt(2)
    return {"machine": group} | {
        f"x{j + 1}": (10 * group + each) * (1 + group % 3) for j, each in enumerate(noise)
    }


def measure(seed: int, baseline_rows: int) -> np.ndarray:
    """The shares of healthy files in control, and of 3 sigma shifts put down to their group alone."""
    rng = np.random.default_rng([2027, baseline_rows, seed])
    model = assignable.fit(table(GROUPS, baseline_rows, rng), by="machine")
    calm = [model.diagnose(table(GROUPS, ROWS, rng)).in_control for _ in range(FILES)]
    named = []
    for struck in rng.integers(GROUPS, size=2):
        data = table(GROUPS, ROWS, rng)
        data["x1"][GROUPS * (ROWS - 30) + struck :: GROUPS] += 3 * (1 + struck % 3)
        named.append({each.group for each in model.diagnose(data).leading} == {str(struck)})
    return np.array([np.mean(calm), np.mean(named)])


def run() -> Iterator[Sheet]:
    header = (
        "baseline rows of each",
        "healthy files in control",
        "3σ shift of 30 rows: that group alone is named",
    )
    sheet = Sheet(f"{GROUPS} groups of {ROWS} x 3, {MODELS * FILES} files", header)
    for rows in (250, 50):
        with ProcessPoolExecutor() as pool:
            calm, named = np.mean(list(pool.map(partial(measure, baseline_rows=rows), range(MODELS))), axis=0)
        sheet.add(rows, f"{calm:.0%}", f"{named:.0%}")
        sheet.targets.append(
            Target(f"{GROUPS} healthy groups in control, {rows} rows", calm, "at least", 0.95)
        )
    yield sheet
