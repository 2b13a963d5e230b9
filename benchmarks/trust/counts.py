"""False alarms and delays on counts, pooled over many baselines."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

import assignable
from benchmarks.speed.tables import Sheet, Target

ARL0, BASELINES, ROWS, FILE_ROWS, FAULT_ROWS = 370, 30, 5000, 500, 200
# name: the sizes' range, the rate, and the coefficient of variation of the rate from row to row
KINDS = {
    "binomial, 4% of 100 to 1,000": (100, 1000, 0.04, 0),
    "binomial, 0.5% of 10 to 30": (10, 30, 0.005, 0),
    "binomial, 30% of 20 to 200": (20, 200, 0.3, 0),
    "beta-binomial, 4% of 100 to 1,000": (100, 1000, 0.04, 0.4),
    "beta-binomial, 2% of 500 to 20,000": (500, 20_000, 0.02, 0.15),
    "Poisson, 0.1 a row": (1, 3, 0.05, 0),
    "Poisson, 1 a row": (1, 9, 0.2, 0),
    "Poisson, 20 a row": (5, 15, 2, 0),
    "gamma-Poisson, 0.1 a row": (1, 3, 0.05, 1.5),
    "gamma-Poisson, 5 a row": (1, 9, 1, 0.6),
}


def counts(kind: str, rows: int, rng: np.random.Generator, factor: float = 1) -> dict[str, np.ndarray]:
    low, high, rate, variation = KINDS[kind]
    sizes, rate = rng.integers(low, high + 1, rows), rate * factor
    if "binomial" in kind:
        units = variation and (1 - rate) / (rate * variation**2) - 1
        rates = rng.beta(rate * units, (1 - rate) * units, rows) if variation else rate
        return {"inspected": sizes, "defective": rng.binomial(sizes, rates)}
    rates = rng.gamma(variation**-2, rate * variation**2, rows) if variation else rate
    return {"inspected": sizes, "defects": rng.poisson(sizes * rates)}


def measure(kind: str, baseline_rows: int, baselines: int = BASELINES) -> np.ndarray:
    """For each baseline: incidents over the asked number, the share of healthy files that are called out of
    control, and the rows to an alarm when the rate doubles."""
    rng, found = np.random.default_rng([2027, baseline_rows, list(KINDS).index(kind)]), []
    for _ in range(baselines):
        model = assignable.fit(counts(kind, baseline_rows, rng), ARL0)
        files = [model.diagnose(counts(kind, FILE_ROWS, rng)) for _ in range(ROWS // FILE_ROWS)]
        faults = [model.diagnose(counts(kind, FAULT_ROWS, rng, 2)).alarm for _ in range(3)]
        found.append(
            (
                sum(len(each.incidents) for each in files) * ARL0 / ROWS,
                np.mean([not each.in_control for each in files]),
                np.mean([np.append(alarms, True).argmax() + 1 for alarms in faults]),
            )
        )
    return np.array(found)


def run() -> Iterator[Sheet]:
    for rows, most in ((300, 1.25), (30, 1.5)):
        header = (
            "counts",
            "false alarms over the asked",
            "healthy files out of control",
            "rows to see the rate double",
        )
        sheet = Sheet(f"Counts, baselines of {rows} rows", header)
        with ProcessPoolExecutor() as pool:
            cells = list(pool.map(partial(measure, baseline_rows=rows), KINDS))
        for kind, (alarms, verdicts, delays) in zip(KINDS, map(np.transpose, cells), strict=True):
            error, delay = alarms.std(ddof=1) / len(alarms) ** 0.5, np.median(delays)
            slow = f"over {FAULT_ROWS}" if delay > FAULT_ROWS else f"{delay:.1f}"
            sheet.add(kind, f"{alarms.mean():.2f} ± {error:.2f}", f"{verdicts.mean():.1%}", slow)
        highest = max(cell[:, 0].mean() for cell in cells)
        sheet.targets.append(
            Target(f"highest false alarm rate on counts, {rows} rows", highest, "at most", most)
        )
        yield sheet
