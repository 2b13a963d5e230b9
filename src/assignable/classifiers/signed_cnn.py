"""One small network shared by all variables, reading their signed channels."""

from dataclasses import dataclass
from typing import Any, Literal

from assignable.classifiers.network import Network
from assignable.classifiers.settings import Count, NetworkSettings, Positive, Scaling


@dataclass(frozen=True)
class SignedCnnSettings(NetworkSettings):
    """`filters` is the width of the first convolution; later layers are half as wide again, and twice."""

    encoding: Literal["signed"] = "signed"
    scaling: Scaling = "standard"
    epochs: Count = 8
    learning_rate: Positive = 8e-3
    filters: Count = 16


class SignedCnn(Network):
    """Scores every (variable, class) with the same weights; a class's evidence is summed over variables.

    Sharing makes each window teach the network about all variables. A linear term for each variable, which
    starts at zero, lets a user's classes differ in nothing but where they strike.
    """

    Settings = SignedCnnSettings

    def _layers(self, keras: Any, inputs: list[Any]) -> Any:
        layers, ops = keras.layers, keras.ops
        _, variables, rows, channels = inputs[0].shape
        filters, classes = self.settings.filters, len(self.classes)
        x = ops.reshape(inputs[0], (-1, rows, channels))
        for width, kernel, stride in ((filters, 5, 2), (filters * 3 // 2, 4, 2), (filters * 2, 4, 1)):
            x = layers.Conv1D(width, kernel, stride, padding="same", activation="relu")(x)
        # Pooling over time, unlike flattening, also recognises onsets that training did not show.
        x = ops.concatenate([ops.mean(x, axis=1), ops.max(x, axis=1)], axis=1)
        x = layers.Dense(filters * 3, activation="relu")(x)
        x = ops.reshape(x, (-1, variables, filters * 3))
        anywhere = ops.logsumexp(layers.Dense(classes)(x), axis=1)
        by_place = layers.Dense(classes, kernel_initializer="zeros")(layers.Flatten()(x))
        return anywhere + by_place / variables
