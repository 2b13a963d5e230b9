"""The time delay neural network of Shao and Lin (2019)."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge

from assignable.arrays import Array
from assignable.classifiers.dense import Dense, DenseSettings
from assignable.classifiers.learner import flat
from assignable.classifiers.settings import Count


@dataclass(frozen=True)
class TdnnSettings(DenseSettings):
    """`delays` is the length of the delay line. With 0, this is the paper's plain ANN."""

    encoding: str = "covariance"
    hidden: tuple[Count, ...] = (10,)
    delays: Annotated[int, Ge(0)] = 5


class Tdnn(Dense):
    """A dense network that reads a window's last row and the `delays` rows before it."""

    Settings = TdnnSettings

    def _table(self, inputs: list[Array]) -> Array:
        return flat([inputs[0][..., -1 - self.settings.delays :, :]])
