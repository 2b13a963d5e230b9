"""`classify` without training, on the windows of Cheng et al. (2023), Table 2."""

from collections.abc import Iterator

import numpy as np

import assignable
from assignable.faults.scenario import Scenario, simulate
from assignable.papers.cheng2023.tasks import SIGMA1, SIGMA2
from assignable.simulation.dataset import Family, draw_dataset
from benchmarks.speed.tables import Sheet, Target

ONSETS = range(1, 11)
FAMILIES = (
    Family("normal"),
    Family("trend", (0.1, 0.125, 0.15), ONSETS),
    Family("shift", (1.5, 2, 3), ONSETS),
    Family("mixture", (2, 2.5, 3), ONSETS),
    Family("cycle", (1.5, 2, 3), ONSETS, periods=(8, 16)),
)


def accuracy(process: assignable.Process, windows: int) -> tuple[float, float]:
    """The shares of right patterns, and of right variables in the faulty windows."""
    baseline = simulate(Scenario(process), 1, 5000, seed=11)[0, :, 0]
    data = draw_dataset(process, FAMILIES, windows, 32, seed=12)
    named = assignable.fit(baseline, patterns=["shift", "trend", "cycle", "mixture"]).classify(
        data.windows[:, :, 0]
    )
    right_variable = named["variable"] == np.array(process.names)[np.abs(data.sizes).argmax(axis=1)]
    return (named["pattern"] == data.labels).mean(), right_variable[data.labels != "normal"].mean()


def run() -> Iterator[Sheet]:
    sheet = Sheet("Windows named without training", ("covariance", "pattern", "variable"))
    for name, process in (("Σ1", SIGMA1), ("Σ2", SIGMA2)):
        pattern, variable = accuracy(process, 20_000)
        sheet.add(name, f"{pattern:.2%}", f"{variable:.2%}")
        sheet.targets += [
            Target(f"{name}: pattern", pattern, "at least", 0.98),
            Target(f"{name}: variable", variable, "at least", 0.99),
        ]
    yield sheet
