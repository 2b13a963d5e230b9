"""Shao and Lin (2019): subgroups in which the spread of the first k variables has risen."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from assignable.arrays import Array
from assignable.papers.trials import Task
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset, Family, draw_dataset

SUBGROUP, INFLATION = 10, 1.7
CORRELATIONS = (0.2, 0.5, 0.8)
# The TDNN reads a subgroup and the five before it.
LINE = 6
# Subgroups of each fault. The paper has no validation set: it chooses settings on its test data.
TRAIN, VALIDATION, TEST = range(3)
_SUBGROUPS = (500, 200, 200)
# Table 1: variables -> the three values of k that each combination must tell apart.
COMBINATIONS = {
    5: ("123", "124", "125", "134", "135", "145", "234", "235", "245", "345"),
    9: ("123", "129", "159", "189", "248", "268", "456", "459", "579", "789"),
}

# What a method sees of the sequence of subgroups, which the paper sorts by fault:
# "single" one subgroup; "sorted" and "shuffled" the last six in that order;
# "alike" as "sorted", less the ten windows that straddle two faults.
View = Literal["single", "sorted", "shuffled", "alike"]


@dataclass(frozen=True)
class Setting:
    variables: int
    correlation: float

    @property
    def name(self) -> str:
        return f"ρ = {self.correlation}"

    @cached_property
    def process(self) -> Process:
        covariance = self.correlation + (1 - self.correlation) * np.eye(self.variables)
        return Process.given(np.zeros(self.variables), covariance, subgroup=SUBGROUP)

    def family(self, k: int) -> Family:
        """The fault F(p-k); k = 0 is in control."""
        return Family("variance", (INFLATION,), sources=[np.arange(self.variables) < k], label=f"first {k}")

    def covariance(self, k: int) -> Array:
        """Equation 7."""
        spread = np.where(np.arange(self.variables) < k, INFLATION, 1.0)
        return self.process.covariance * np.outer(spread, spread)

    def data(self, combination: str, part: int, view: View, repeat: int) -> Dataset:
        families = [self.family(int(k)) for k in combination]
        seed = (self.variables, round(10 * self.correlation), int(combination), part, repeat)
        data = draw_dataset(self.process, families, [_SUBGROUPS[part]] * len(families), 1, seed)
        if view == "single":
            return data
        if view != "shuffled":
            data = data[np.argsort(data.labels, kind="stable")]
        lines = _delay_lines(data)
        return lines[lines.labels == data.labels[: len(lines)]] if view == "alike" else lines

    def task(self, combination: str, view: View, repeat: int) -> Task:
        train, validation = (self.data(combination, part, view, repeat) for part in (TRAIN, VALIDATION))
        return Task(self.process, train, validation, repeat)


def _delay_lines(subgroups: Dataset) -> Dataset:
    """Every run of six subgroups, with the truth of its last."""
    windows = np.moveaxis(sliding_window_view(subgroups.windows[:, 0], LINE, axis=0), -1, 1)
    return replace(subgroups[LINE - 1 :], windows=np.ascontiguousarray(windows))


def recipe(method: str, variables: int, quick: bool) -> tuple[str, dict[str, Any], View]:
    """The classifier behind one of the paper's methods, its settings, and what it sees."""
    line = {"delays": [3, 5], "hidden": [(6,), (10,)]}
    hidden = {"hidden": [(size,) for size in ((8, 10, 12) if variables == 5 else (7, 9, 11))]}
    grid = {"c": [2.0**-1, 2.0**3], "gamma": [2.0**-6, 2.0**-4, 2.0**-2]}
    recipes: dict[str, tuple[str, dict[str, Any], View]] = {
        "TDNN": ("tdnn", {"search": line}, "sorted"),
        "TDNN, shuffled": ("tdnn", {"search": line}, "shuffled"),
        "ANN": ("tdnn", {"delays": 0, "search": hidden}, "single"),
        "SVM": ("svc", {"encoding": "covariance", "search": grid}, "single"),
        "MARS": ("mars", {}, "single"),
    }
    name, settings, view = recipes[method]
    return name, settings | {"search": {}} if quick else settings, view
