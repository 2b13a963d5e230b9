"""Small dense networks over any encoding."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from assignable.arrays import Array
from assignable.classifiers.learner import Examples, Learner, flat
from assignable.classifiers.perceptron import Activation, Perceptron, train_perceptron
from assignable.classifiers.settings import Count, LearnerSettings, Positive


@dataclass(frozen=True)
class DenseSettings(LearnerSettings):
    """`hidden` lists the hidden layers' sizes. Training stops after `patience` epochs without gain."""

    encoding: str = "values"
    hidden: tuple[Count, ...] = (64,)
    activation: Activation = "tanh"
    epochs: Count = 100
    patience: Count = 8
    learning_rate: Positive = 0.01


class Dense(Learner):
    """A multilayer perceptron that reads the whole encoded window."""

    Settings: ClassVar[type] = DenseSettings
    libraries = ("sklearn.neural_network",)

    def _table(self, inputs: list[Array]) -> Array:
        return flat(inputs)

    def _fit(self, train: Examples, validation: Examples) -> None:
        settings = self.settings
        self.network, self.history = train_perceptron(
            (self._table(train.inputs), train.targets),
            (self._table(validation.inputs), validation.targets),
            settings.hidden,
            settings.activation,
            settings.epochs,
            settings.patience,
            settings.learning_rate,
            self.seed,
        )

    def _scores(self, inputs: list[Array]) -> Array:
        return self.network.logits(self._table(inputs))

    def _save(self, folder: Path) -> None:
        self.network.save(folder / "dense.npz")

    def _load(self, folder: Path) -> None:
        self.network = Perceptron.load(folder / "dense.npz")
