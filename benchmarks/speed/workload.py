"""The data and the models that every part of the benchmark shares."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

import assignable
from assignable.arrays import Array
from assignable.diagnoser.model import Diagnoser
from assignable.faults.scenario import Disturbance, Scenario, simulate
from assignable.process.model import Process

VARIABLES = (1, 10, 100)
ROWS = (100, 10_000, 100_000, 1_000_000)
BASELINE_ROWS = 500
WINDOW = 32
# The size at which the targets are stated.
TARGET = (100_000, 10)


def process(variables: int) -> Process:
    """Gaussian, with a correlation of 0.5 between any two variables."""
    return Process.given(np.zeros(variables), 0.5 + 0.5 * np.eye(variables))


def measurements(rows: int, variables: int, fault: bool = False, seed: int = 1) -> Array:
    """Shape (rows, variables). The fault is a 2σ shift of the first variable, from a third of the way on."""
    shift = Disturbance("shift", 2.0 * np.eye(variables)[0], onset=rows // 3)
    return simulate(Scenario(process(variables), (shift,) if fault else ()), 1, rows, seed)[0, :, 0]


def frame(rows: int, variables: int, fault: bool = False, seed: int = 1) -> pd.DataFrame:
    """The same, with names, and with four decimals as a gauge would give."""
    values = measurements(rows, variables, fault, seed).round(4)
    return pd.DataFrame(values, columns=list(process(variables).names))


@dataclass
class Workload:
    """`most_values` caps rows x variables."""

    folder: Path
    most_values: int
    shared_data: Path | None = None
    _models: dict[int, Diagnoser] = field(default_factory=dict)

    def sizes(self, rows: tuple[int, ...] = ROWS, most_values: float = np.inf) -> Iterator[tuple[int, int]]:
        most = min(most_values, self.most_values)
        return ((count, width) for width in VARIABLES for count in rows if count * width <= most)

    def fit(self, variables: int) -> Diagnoser:
        self._models[variables] = assignable.fit(frame(BASELINE_ROWS, variables, seed=0))
        return self._models[variables]

    def model(self, variables: int) -> Diagnoser:
        return self._models.get(variables) or self.fit(variables)

    def model_file(self, variables: int) -> Path:
        path = self.folder / f"{variables}.assignable"
        if not path.exists():
            self.model(variables).save(path)
        return path

    def csv(self, rows: int, variables: int, fault: bool = False) -> Path:
        from pyarrow import Table, csv

        path = self.folder / f"{rows}x{variables}{'-fault' * fault}.csv"
        if not path.exists():
            csv.write_csv(Table.from_pandas(frame(rows, variables, fault)), path)
        return path
