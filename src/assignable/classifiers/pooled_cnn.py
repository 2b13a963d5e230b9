"""Wu et al. (2023): a 1D CNN, and the same network as the source of features for a tuned SVM."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.grey_wolf import minimise
from assignable.classifiers.learner import Examples
from assignable.classifiers.network import Network
from assignable.classifiers.settings import Count, NetworkSettings, Positive
from assignable.classifiers.svc import Machine

# Where the wolves hunt: log2 of C, and of γ as a multiple of 1 / (features × their variance).
_LOWER, _UPPER = (-2, -5), (8, 2)


@dataclass(frozen=True)
class PooledCnnSettings(NetworkSettings):
    """The second convolution has twice the `filters` of the first. `features` is the dense layer's size."""

    encoding: str = "values"
    epochs: Count = 30
    learning_rate: Positive = 5e-3
    filters: Count = 16
    features: Count = 32


class PooledCnn(Network):
    """Two convolutions, each followed by average pooling, then a dense layer and a softmax."""

    Settings: ClassVar[type] = PooledCnnSettings

    def _layers(self, keras: Any, inputs: list[Any]) -> Any:
        layers, x = keras.layers, inputs[0]
        x = layers.Reshape((-1, x.shape[-1]))(x)
        for filters in (self.settings.filters, 2 * self.settings.filters):
            x = layers.Conv1D(filters, 5, padding="same", activation="relu")(x)
            x = layers.AveragePooling1D(min(2, x.shape[1]))(x)
        x = layers.Dense(self.settings.features, activation="relu", name="features")(layers.Flatten()(x))
        return layers.Dense(len(self.classes))(x)


@dataclass(frozen=True)
class CnnGwoSvmSettings(PooledCnnSettings):
    """The optimiser fits `wolves` × `hunts` machines."""

    windows: Count | None = 6000
    wolves: Count = 5
    hunts: Count = 6


class CnnGwoSvm(PooledCnn):
    """The dense layer's output feeds an RBF machine whose C and γ are tuned on the validation error."""

    Settings = CnnGwoSvmSettings
    libraries = ("sklearn.svm",)

    def _exported(self, keras: Any, model: Any) -> Any:
        return keras.Model(model.inputs, model.get_layer("features").output)

    def _fit(self, train: Examples, validation: Examples) -> None:
        super()._fit(train, validation)
        features, held_out = self._run(train.inputs), self._run(validation.inputs)
        usual_gamma = 1 / (features.shape[1] * max(float(features.var()), 1e-12))

        def machine(point: Array) -> Machine:
            return Machine.fit(features, train.targets, 2 ** point[0], usual_gamma * 2 ** point[1])

        def error(point: Array) -> float:
            return float(np.mean(machine(point).scores(held_out).argmax(axis=1) != validation.targets))

        best, self.history["wolves_val_error"] = minimise(
            error, _LOWER, _UPPER, self.settings.wolves, self.settings.hunts, self.seed
        )
        self.machine = machine(best)

    def _scores(self, inputs: list[Array]) -> Array:
        return self.machine.scores(self._run(inputs))

    def _save(self, folder: Path) -> None:
        super()._save(folder)
        self.machine.save(folder)

    def _load(self, folder: Path) -> None:
        super()._load(folder)
        self.machine = Machine.load(folder)
