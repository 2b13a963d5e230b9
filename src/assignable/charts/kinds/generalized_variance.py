"""The |S| chart."""

import math

import numpy as np

from assignable.arrays import Array
from assignable.charts.distributions import Tabulated, determinant_distribution
from assignable.charts.kinds.shewhart import Shewhart
from assignable.errors import InputError
from assignable.process import subgroups


class GeneralizedVariance(Shewhart):
    """The determinant of each subgroup's covariance against (b1 ± L √b2) |Σ| (Alt, 1985).

    With an estimated covariance these limits follow the textbook, which puts the centre line at |pooled S|.
    Limits for an ARL0 use the exact distribution and the unbiased estimate of |Σ|.
    """

    title = "Generalized variance chart"
    label = "|S|"
    reads = "subgroups"
    multivariate = True
    floor = 0.0
    usual_rules = "none"

    @property
    def smallest(self) -> int:
        return len(self.process.names) + 1

    @property
    def scale(self) -> float:
        determinant = float(np.linalg.det(self.process.covariance))
        if not 1e-290 < determinant < 1e290:
            raise InputError(
                "|S| is too small or too large to compute: chart fewer variables, or rescale them."
            )
        return determinant / self._b1(self.process.freedom) if self.process.freedom else determinant

    def measure(self, streams: Array) -> tuple[Array, Array]:
        if max(streams.shape[2], self.process.subgroup) < self.smallest:
            raise InputError(
                f"The gv chart needs subgroups larger than the number of variables ({self.smallest - 1}); "
                f"the largest has {streams.shape[2]}."
            )
        whole = subgroups.complete(streams)
        sizes, centred = subgroups.sizes(whole[..., :1]), subgroups.deviations(whole)
        covariances = centred.swapaxes(2, 3) @ centred / np.maximum(sizes - 1, 1)[..., None]
        determinants = np.maximum(np.linalg.det(covariances), 0)[..., None]
        return np.where(sizes < self.smallest, np.nan, determinants), sizes

    def moments(self, size: int) -> tuple[float, float]:
        b1, freedoms = self._b1(size - 1), size - np.arange(1, self.smallest)
        spread = b1 * math.sqrt(np.prod(1 + 2 / freedoms) - 1)
        textbook = (
            self._b1(self.process.freedom) / self._b1(self._usual_size - 1) if self.process.freedom else 1
        )
        return b1 * textbook, spread * textbook

    def distribution(self, size: int) -> Tabulated:
        return determinant_distribution(size, len(self.process.names))

    def _b1(self, freedom: int) -> float:
        """E|S| / |Σ|."""
        return float(np.prod(1 - np.arange(len(self.process.names)) / freedom))
