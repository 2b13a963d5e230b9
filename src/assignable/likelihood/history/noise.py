"""What is left of a series without its changes, as an autoregression."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assignable.arrays import Array
from assignable.likelihood.history.robust import loss, usual_deviation
from assignable.process.autoregression import power_at, predictors, reflections_of_long

_LAG_PRICE = 3


@dataclass(frozen=True, eq=False)
class Memory:
    """`reflection` (lags, 1) is the autoregression, and `deviation` that of its surprises."""

    reflection: Array
    deviation: float

    @classmethod
    def of(cls, left: Array, least: float) -> tuple[Memory, float]:
        """Fitted to centred values; and minus twice their log likelihood, with a price on each lag."""
        reflection = reflections_of_long(left)
        errors = cls(reflection, 1.0).surprises(left)
        memory = cls(reflection, max(usual_deviation(errors), least))
        # The first few values have no full forecast, and vary more.
        deviations = memory._predictors[1]
        start = 2 * np.log(deviations[:-1] / deviations[-1]).sum()
        # So put, it hardly depends on a small error in the deviation, which comes from a sample.
        mean_loss = max(loss(errors / memory.deviation).mean(), 1e-3)
        misfit = len(left) * (
            2 * np.log(memory.deviation) + (np.log(mean_loss) if memory.deviation > least else mean_loss - 1)
        )
        return memory, float(misfit + start + _LAG_PRICE * len(reflection))

    @cached_property
    def _predictors(self) -> tuple[Array, Array]:
        weights, deviations = predictors(self.reflection)
        return weights[..., 0], deviations[:, 0]

    @property
    def filter(self) -> Array:
        """What one value adds to its own surprise and to the next ones."""
        return np.append(1.0, -self._predictors[0][-1])

    def surprises(self, left: Array) -> Array:
        """Each value less its forecast, in units of `deviation`."""
        weights, deviations = self._predictors
        errors = np.convolve(left, self.filter)[: len(left)] if len(self.reflection) else left.copy()
        for t in range(min(len(self.reflection), len(left))):
            errors[t] = (left[t] - weights[t, :t] @ left[:t][::-1]) * deviations[-1] / deviations[t]
        return errors / self.deviation

    @property
    def persistence(self) -> float:
        return float(self.reflection[0, 0]) if len(self.reflection) else 0.0

    @property
    def sigma(self) -> float:
        """The standard deviation of the values themselves."""
        return self.deviation / float(self._predictors[1][-1])

    @cached_property
    def rows(self) -> float:
        """How many values tell as much about the level as one independent value would."""
        return float(power_at(self.reflection, 0.0)[0]) if len(self.reflection) else 1.0
