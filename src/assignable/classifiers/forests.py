"""Random forest (Breiman, 2001) and time series forest (Deng et al., 2013)."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.estimators import load_estimator, save_estimator
from assignable.classifiers.learner import Examples, Learner, flat
from assignable.classifiers.settings import Count, LearnerSettings
from assignable.errors import InputError


@dataclass(frozen=True)
class ForestSettings(LearnerSettings):
    windows: Count | None = 6000
    trees: Count = 200


class RandomForest(Learner):
    """Unpruned trees that split on √m of the m inputs."""

    Settings: ClassVar[type] = ForestSettings
    libraries = ("sklearn.ensemble",)

    def _estimator(self) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(self.settings.trees, random_state=self.seed)

    def _table(self, inputs: list[Array]) -> Array:
        return flat(inputs)

    def _fit(self, train: Examples, validation: Examples) -> None:
        self.forest = self._estimator().fit(self._table(train.inputs), train.targets)

    def _scores(self, inputs: list[Array]) -> Array:
        # Half a vote keeps a class that no tree chose possible.
        return np.log(self.forest.predict_proba(self._table(inputs)) + 0.5 / self.settings.trees)

    def _save(self, folder: Path) -> None:
        save_estimator(self.forest, folder)

    def _load(self, folder: Path) -> None:
        self.forest = load_estimator(folder)
        if not all(_is_sound(tree) for tree in self.forest.estimators_):
            raise InputError("The saved forest is damaged: a tree points outside itself.")


@dataclass(frozen=True)
class TimeSeriesForestSettings(ForestSettings):
    trees: Count = 100
    min_interval: Count = 8


class TimeSeriesForest(RandomForest):
    """Each tree reads the mean, deviation and slope of √m random intervals. Channels are laid end to end."""

    Settings = TimeSeriesForestSettings
    libraries = ("sktime.classification.interval_based",)

    def _estimator(self) -> Any:
        from sktime.classification.interval_based import TimeSeriesForestClassifier

        return TimeSeriesForestClassifier(
            min_interval=self.settings.min_interval, n_estimators=self.settings.trees, random_state=self.seed
        )

    def _table(self, inputs: list[Array]) -> Array:
        series = flat([np.moveaxis(inputs[0], -1, 1)])
        if series.shape[1] < 2 or self.settings.min_interval < 2:
            raise InputError(
                "A time series forest fits slopes: windows and min_interval need at least 2 rows."
            )
        return series[:, None, :].astype(float)


def _is_sound(estimator: Any) -> bool:
    """scikit-learn follows a tree's indices unchecked, so a damaged file could crash or hang the process."""
    tree = estimator.tree_
    nodes = np.flatnonzero(tree.children_left != -1)
    children = np.stack([tree.children_left[nodes], tree.children_right[nodes]])
    features = tree.feature[nodes]
    return bool(
        0 < tree.node_count <= tree.capacity
        and ((children > nodes) & (children < tree.node_count)).all()
        and ((features >= 0) & (features < estimator.n_features_in_)).all()
    )
