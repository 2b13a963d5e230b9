"""Reviews of histories with no baseline: stable ones, ones with a step, and annotated real series."""

import json
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np

import assignable
from benchmarks.speed.tables import Sheet, Target
from benchmarks.trust.histories import NOISES, covering, f1

RUNS = {100: 400, 300: 400, 1000: 400, 10_000: 100, 100_000: 40}
PROMISED = ("independent", "φ = 0.8", "t(4)", "a daily cycle")
STEP_ROWS, STEP, NEAR = 50, 2.0, 3
SEED = 2027


def cuts(data: object, **options: object) -> list[int]:
    """The first row of each later stage, counted from 0."""
    return [stage.first_row - 1 for stage in assignable.review(data, **options).stages[1:]]


def simulate(noise: str, rows: int) -> np.ndarray:
    """The shares of stable runs in one stage and in control, and of the edges of a step that are placed."""
    rng, found = np.random.default_rng([SEED, rows, list(NOISES).index(noise)]), []
    for _ in range(RUNS[rows]):
        review = assignable.review(values := NOISES[noise](rows, rng))
        start = rows - STEP_ROWS if rows < 200 else int(rng.integers(20, rows - STEP_ROWS - 20))
        values[start : start + STEP_ROWS] += STEP
        ours = np.array([0, *cuts(values)])
        placed = [np.abs(ours - edge).min() <= NEAR for edge in (start, start + STEP_ROWS) if edge < rows]
        found.append([len(review.stages) == 1, review.in_control, np.mean(placed)])
    return np.mean(found, axis=0)


def _counts(rng: np.random.Generator, rate: float, extra: float) -> dict[str, np.ndarray]:
    sizes = rng.integers(50, 500, 300)
    return {"inspected": sizes, "defective": rng.binomial(sizes, rate * rng.lognormal(0, extra, 300))}


SHAPES = {
    "10 correlated variables": lambda rng: rng.standard_normal((300, 10)) + rng.standard_normal((300, 1)),
    "subgroups of 5": lambda rng: rng.standard_normal((60, 5, 1)),
    "20 groups": lambda rng: {"cavity": np.arange(2000) % 20, "x": rng.normal(np.arange(2000) % 20 * 9)},
    "defectives": lambda rng: _counts(rng, 0.03, 0),
    "rare defectives": lambda rng: _counts(rng, 0.0005, 0),
    "overdispersed defectives": lambda rng: _counts(rng, 0.03, 0.5),
    "25 rows": lambda rng: rng.standard_normal(25),
}


def stable(shape: str) -> np.ndarray:
    rng = np.random.default_rng([SEED, list(SHAPES).index(shape)])
    reviews = (assignable.review(SHAPES[shape](rng)) for _ in range(200))
    return np.mean([[not each.changes, each.in_control] for each in reviews], axis=0)


def annotated(folder: Path) -> np.ndarray:
    """Covering and F1, as means over the series."""
    scores = []
    for name, marked in json.loads((folder / "annotations.json").read_text()).items():
        review = assignable.review(folder / f"{name}.csv")
        ours = [stage.first_row - 1 for stage in review.stages[1:]]
        scores.append([covering(marked, ours, len(review.table)), f1(marked, ours)])
    return np.mean(scores, axis=0)


def run(data: Path | None = None) -> Iterator[Sheet]:
    cases = list(product(NOISES, RUNS))
    with ProcessPoolExecutor() as pool:
        found = dict(zip(cases, pool.map(simulate, *zip(*cases, strict=True)), strict=True))
        others = list(pool.map(stable, SHAPES))
    titles = (
        "Stable series in one stage",
        "Stable series in control",
        "Edges of a 2σ step of 50 rows within 3 rows",
    )
    sheets = [Sheet(title, ("noise", *(f"{rows:,} rows" for rows in RUNS))) for title in titles]
    for measure, sheet in enumerate(sheets):
        for noise in NOISES:
            sheet.add(noise, *(f"{found[noise, rows][measure]:.0%}" for rows in RUNS))
    for noise in PROMISED:
        least = min(found[noise, rows][0] for rows in RUNS)
        sheets[0].targets.append(Target(f"one stage, {noise}, at the worst length", least, "at least", 0.95))
        least = min(found[noise, rows][2] for rows in RUNS)
        sheets[2].targets.append(
            Target(f"steps placed, {noise}, at the worst length", least, "at least", 0.9)
        )
    yield from sheets
    sheet = Sheet("Other stable histories, 200 of each", ("history", "no change", "in control"))
    for shape, shares in zip(SHAPES, others, strict=True):
        sheet.add(shape, *(f"{share:.0%}" for share in shares))
    yield sheet
    if data:
        scores = annotated(data / "change_points")
        sheet = Sheet("Turing Change Point Dataset", ("covering", "F1"))
        sheet.add(*(f"{score:.3f}" for score in scores))
        for name, score, least in zip(sheet.header, scores, (0.65, 0.76), strict=True):
            sheet.targets.append(Target(f"annotated change points, {name}", score, "at least", least))
        yield sheet
