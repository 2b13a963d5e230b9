"""Incidents on in-control data, pooled over many baselines, as a multiple of the asked rate."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from scipy.signal import lfilter

import assignable
from benchmarks.speed.tables import Sheet, Target

ARL0, BASELINES, ROWS = 370, 40, 5000
NOISES = ("normal", "AR(1), φ = 0.8", "t(4)", "lognormal", "rounded to 1σ", "ARMA(1,1)")


def noise(kind: str, rows: int, variables: int, rng: np.random.Generator) -> np.ndarray:
    """With correlation 0.5. Written apart from the product's simulator, which sets the limits."""
    shape = (rows + 100, variables)
    values = rng.standard_t(4, shape) if kind == "t(4)" else rng.standard_normal(shape)
    values = values @ np.linalg.cholesky(0.5 + 0.5 * np.eye(variables)).T
    if kind.startswith("AR("):
        values = lfilter([1], [1, -0.8], values, axis=0)
    if kind.startswith("ARMA"):
        values = lfilter([1, rng.choice([-0.6, -0.3, 0.5])], [1, -rng.uniform(0.7, 0.95)], values, axis=0)
    if kind == "lognormal":
        values = np.exp(values)
    if kind.startswith("rounded"):
        values = np.round(values + rng.random(variables))
    return values[100:]


def rates(kind: str, baseline_rows: int, variables: int, baselines: int = BASELINES) -> np.ndarray:
    """Each baseline's rate of incidents over the asked rate."""
    rng = np.random.default_rng([2027, baseline_rows, variables, NOISES.index(kind)])
    found = []
    for _ in range(baselines):
        values = noise(kind, baseline_rows + ROWS, variables, rng)
        found.append(
            len(assignable.fit(values[:baseline_rows], ARL0).diagnose(values[baseline_rows:]).incidents)
        )
    return np.array(found) * ARL0 / ROWS


def run() -> Iterator[Sheet]:
    for rows, most in ((500, 1.25), (30, 1.5)):
        sheet = Sheet(
            f"False alarms over the asked rate, baselines of {rows} rows", ("noise", "1 variable", "5", "20")
        )
        means = []
        for kind in NOISES:
            with ProcessPoolExecutor() as pool:
                cells = list(pool.map(partial(rates, kind, rows), (20, 5, 1)))[::-1]
            sheet.add(
                kind, *(f"{cell.mean():.2f} ± {cell.std(ddof=1) / len(cell) ** 0.5:.2f}" for cell in cells)
            )
            means += [cell.mean() for cell in cells]
        sheet.targets.append(Target(f"highest false alarm rate, {rows} rows", max(means), "at most", most))
        if rows == 500:
            sheet.targets.append(Target(f"lowest false alarm rate, {rows} rows", min(means), "at least", 0.5))
        yield sheet
