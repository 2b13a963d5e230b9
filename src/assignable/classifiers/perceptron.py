"""A small dense network on a table of inputs: trained by scikit-learn, applied by NumPy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from assignable.arrays import Array, load_arrays, save_arrays
from assignable.classifiers.probability import log_loss

Activation = Literal["tanh", "logistic", "relu"]
_ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "tanh": np.tanh,
    "logistic": lambda x: 0.5 + 0.5 * np.tanh(0.5 * x),
    "relu": lambda x: np.maximum(x, 0),
}


@dataclass(frozen=True, eq=False)
class Perceptron:
    """Each layer is a matrix of weights with the biases as its last row."""

    layers: tuple[Array, ...]
    activation: str

    def logits(self, table: Array) -> Array:
        """Shape (..., classes), for inputs of shape (..., features)."""
        for layer in self.layers[:-1]:
            table = _ACTIVATIONS[self.activation](table @ layer[:-1] + layer[-1])
        return table @ self.layers[-1][:-1] + self.layers[-1][-1]

    def save(self, path: Path) -> None:
        layers = {f"layer{k}": layer for k, layer in enumerate(self.layers)}
        save_arrays(path, {"activation": self.activation, **layers})

    @classmethod
    def load(cls, path: Path) -> Perceptron:
        arrays = load_arrays(path)
        activation = str(arrays.pop("activation"))
        return cls(tuple(arrays.values()), activation)


def train_perceptron(
    train: tuple[Array, Array],
    validation: tuple[Array, Array],
    hidden: Sequence[int],
    activation: Activation = "tanh",
    epochs: int = 100,
    patience: int = 8,
    learning_rate: float = 0.01,
    seed: int = 0,
) -> tuple[Perceptron, dict[str, list[float]]]:
    """The network at its best validation loss, and its learning curves.

    `train` and `validation` are (table, class numbers from 0).
    """
    from sklearn.neural_network import MLPClassifier

    table, targets = train
    trainer = MLPClassifier(
        tuple(hidden),
        activation,
        learning_rate_init=learning_rate,
        batch_size=int(np.clip(len(table) // 12, 1, 256)),
        random_state=np.random.RandomState(seed),
    )
    history: dict[str, list[float]] = {"loss": [], "val_loss": []}
    for epoch in range(epochs):
        trainer.partial_fit(table, targets, classes=np.arange(targets.max() + 1))
        layers = [np.vstack(pair) for pair in zip(trainer.coefs_, trainer.intercepts_, strict=True)]
        if layers[-1].shape[1] == 1:
            # For two classes scikit-learn gives only the log odds of the second.
            layers[-1] = np.pad(layers[-1], ((0, 0), (1, 0)))
        network = Perceptron(tuple(layers), activation)
        history["loss"].append(float(trainer.loss_))
        history["val_loss"].append(log_loss(network.logits(validation[0]), validation[1]))
        age = epoch - int(np.argmin(history["val_loss"]))
        if age == 0:
            best = network
        elif age >= patience:
            break
    return best, history
