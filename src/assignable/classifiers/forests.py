"""Random forest (Breiman, 2001) and time series forest (Deng et al., 2013)."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from assignable.arrays import Array, load_arrays, save_arrays
from assignable.classifiers.learner import Examples, Learner, flat
from assignable.classifiers.migration import stored_estimator
from assignable.classifiers.settings import Count, LearnerSettings
from assignable.classifiers.trees import Trees
from assignable.errors import InputError

_FILE = "forest.npz"


@dataclass(frozen=True)
class ForestSettings(LearnerSettings):
    windows: Count | None = 6000
    trees: Count = 200


class RandomForest(Learner):
    """Unpruned trees that split on √m of the m inputs."""

    Settings: ClassVar[type] = ForestSettings
    libraries = ("sklearn.ensemble",)

    def _fit(self, train: Examples, validation: Examples) -> None:
        from sklearn.ensemble import RandomForestClassifier

        forest = RandomForestClassifier(self.settings.trees, random_state=self.seed)
        self._adopt(forest.fit(flat(train.inputs), train.targets))

    def _adopt(self, forest: Any) -> None:
        self.trees, self.intervals = Trees.of(forest.estimators_), np.zeros((0, 2), dtype=int)

    def _table(self, inputs: list[Array]) -> Array:
        return flat(inputs)

    def _scores(self, inputs: list[Array]) -> Array:
        # Half a vote keeps a class that no tree chose possible.
        return np.log(self.trees.votes(self._table(inputs)) + 0.5 / self.settings.trees)

    def _save(self, folder: Path) -> None:
        save_arrays(folder / _FILE, vars(self.trees) | {"intervals": self.intervals})

    def _load(self, folder: Path) -> None:
        if not (folder / _FILE).exists():
            self._adopt(stored_estimator(folder))
            return
        arrays = load_arrays(folder / _FILE)
        self.intervals = arrays.pop("intervals")
        self.trees = Trees(**arrays)


@dataclass(frozen=True)
class TimeSeriesForestSettings(ForestSettings):
    trees: Count = 100
    min_interval: Count = 8


class TimeSeriesForest(RandomForest):
    """Each tree reads the mean, deviation and slope of √m random intervals. Channels are laid end to end."""

    Settings = TimeSeriesForestSettings
    libraries = ("sktime.classification.interval_based",)

    def _fit(self, train: Examples, validation: Examples) -> None:
        from sktime.classification.interval_based import TimeSeriesForestClassifier

        series = _end_to_end(train.inputs)
        if series.shape[1] < 2 or self.settings.min_interval < 2:
            raise InputError(
                "A time series forest fits slopes: windows and min_interval need at least 2 rows."
            )
        forest = TimeSeriesForestClassifier(
            min_interval=self.settings.min_interval, n_estimators=self.settings.trees, random_state=self.seed
        )
        self._adopt(forest.fit(series[:, None, :], train.targets))

    def _adopt(self, forest: Any) -> None:
        self.trees = Trees.of(forest.estimators_, columns_each=3 * len(forest.intervals_[0]))
        self.intervals = np.concatenate(forest.intervals_)

    def _table(self, inputs: list[Array]) -> Array:
        return interval_features(_end_to_end(inputs), self.intervals)


def _end_to_end(inputs: list[Array]) -> Array:
    return flat([np.moveaxis(inputs[0], -1, 1)]).astype(float)


def interval_features(series: Array, intervals: Array) -> Array:
    """The mean, standard deviation and slope of series (n, time) over each [start, stop) in turn."""
    start, stop = np.minimum(intervals, series.shape[1]).T
    rows, middle = stop - start, (start + stop - 1) / 2

    def average(values: Array) -> Array:
        sums = np.pad(values.cumsum(axis=1), [(0, 0), (1, 0)])
        return (sums[:, stop] - sums[:, start]) / rows

    mean = average(series)
    deviation = np.sqrt(np.maximum(average(series**2) - mean**2, 0))
    slope = (average(series * np.arange(series.shape[1])) - mean * middle) * 12 / np.maximum(rows**2 - 1, 1)
    return np.stack([mean, deviation, slope], axis=2).reshape(len(series), -1)
