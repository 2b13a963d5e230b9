"""The multivariate cumulative sum chart."""

import math
from dataclasses import dataclass, replace

import numpy as np

from assignable.arrays import Array, State
from assignable.charts.base import Limits, Trace
from assignable.charts.kinds.cusum import Cusum
from assignable.charts.radial import RadialChain, radius_for
from assignable.compiled import kernel
from assignable.errors import one_of
from assignable.process.whitening import whitened_means

METHODS = ("crosier", "mc1")


@dataclass(frozen=True, eq=False)
class Mcusum(Cusum):
    """The Mahalanobis length of a sum of deviations from the mean, less an allowance k for each row.

    Attributes:
        method: "crosier" (1988) shortens the sum by k at every row. "mc1" (Pignatiello and Runger, 1990)
            leaves it whole and subtracts k times its number of rows. Both restart at 0.
    """

    method: str = "crosier"

    title = "MCUSUM chart"
    multivariate = True
    floor = 0.0
    usual_limit = None

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of(METHODS, self.method, "method")

    def trace(self, streams: Array, state: State | None = None) -> tuple[Trace, State]:
        white, sizes = whitened_means(self.process, streams)
        state = state or {"sums": np.zeros_like(white[:, 0]), "owed": np.zeros(len(white))}
        sums, owed, lengths = state["sums"].copy(), state["owed"].copy(), np.full(sizes.shape, np.nan)
        shrink = self.method == "crosier"
        _vector_sums(white, sums, owed, float(self.allowance), shrink, lengths, work=2 * white.size)
        return Trace(lengths, 0.0, 1.0, sizes), {"sums": sums, "owed": owed}

    def exact_limits(self, trace: Trace, arl0: float, in_baseline: bool) -> Limits | None:
        if self.method != "crosier":
            return None
        chain = RadialChain(len(self.process.names), allowance=self.allowance)
        limits = self.limits(trace, radius_for(chain, arl0))
        return replace(limits, method=f"{limits.method}, from the run length's integral equation")


@kernel
def _vector_sums(white: Array, sums: Array, owed: Array, allowance: float, shrink: bool, out: Array) -> None:
    for run in range(white.shape[0]):
        for t in range(white.shape[1]):
            if white[run, t, 0] != white[run, t, 0]:
                continue
            square = 0.0
            for j in range(white.shape[2]):
                sums[run, j] += white[run, t, j]
                square += sums[run, j] ** 2
            length = math.sqrt(square)
            owed[run] += allowance
            out[run, t, 0] = excess = max(0.0, length - owed[run])
            if shrink or excess == 0:
                owed[run] = 0.0
                kept = excess / max(length, allowance)
                for j in range(white.shape[2]):
                    sums[run, j] *= kept
