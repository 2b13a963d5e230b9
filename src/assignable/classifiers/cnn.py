"""The 1D CNN and the two-channel MCDCNN of Cheng et al. (2023), Tables 3 and 4."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from annotated_types import Interval, Len

from assignable.classifiers.encodings.base import Encoding
from assignable.classifiers.encodings.recurrence import Recurrence
from assignable.classifiers.network import Network
from assignable.classifiers.settings import Count, NetworkSettings, Scaling, Share

Triple = Annotated[tuple[Count, ...], Len(3, 3)]


@dataclass(frozen=True)
class CnnSettings(NetworkSettings):
    """`filters` and `kernels` describe the three convolutions; `hidden` is the dense layer's size."""

    scaling: Scaling = "root"
    windows: Count | None = 12000
    filters: Triple = (32, 64, 128)
    kernels: Triple = (5, 3, 3)
    hidden: Count = 64
    dropout: Annotated[float, Interval(ge=0, lt=1)] = 0.3


class Cnn1d(Network):
    """Three blocks of convolution and max pooling for each input, joined by one dense layer."""

    Settings: ClassVar[type] = CnnSettings

    def _layers(self, keras: Any, inputs: list[Any]) -> Any:
        layers = keras.layers
        features = layers.Concatenate()([self._channel(layers, tensor) for tensor in inputs])
        hidden = layers.Dense(self.settings.hidden, activation="relu")(features)
        return layers.Dense(len(self.classes))(layers.Dropout(self.settings.dropout)(hidden))

    def _channel(self, layers: Any, x: Any) -> Any:
        image = len(x.shape) == 4
        convolve, pool = (layers.Conv2D, layers.MaxPool2D) if image else (layers.Conv1D, layers.MaxPool1D)
        rate = self.settings.dropout
        rates = (rate / 3 if image else 0.0, rate, rate)
        for filters, kernel, dropped in zip(self.settings.filters, self.settings.kernels, rates, strict=True):
            # Keras's default, as the paper names none; a window too short for it is padded with zeros.
            padding = "valid" if min(x.shape[1:-1]) > kernel else "same"
            x = convolve(filters, kernel, padding=padding, activation="relu")(x)
            x = layers.Dropout(dropped)(pool(2, padding="same")(x))
        return layers.Flatten()(x)


@dataclass(frozen=True)
class McdcnnSettings(CnnSettings):
    """`dimension`, `delay` and `threshold` shape the recurrence plot."""

    windows: Count | None = 9000
    epochs: Count = 12
    dimension: Count = 1
    delay: Count = 1
    threshold: Share | None = None

    @property
    def encodings(self) -> tuple[Encoding, ...]:
        return (*super().encodings, Recurrence(self.dimension, self.delay, self.threshold))


class Mcdcnn(Cnn1d):
    """The 1D CNN with a second channel, which reads the recurrence plot of T²."""

    Settings = McdcnnSettings
