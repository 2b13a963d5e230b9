"""The in-control run length of MEWMA and MCUSUM without simulation, so that their default limits are instant.

In control, the length of either chart's whitened vector is a Markov chain:
r[t] = max(0, |decay r[t-1] e + x[t]| - allowance), with x standard normal and e any unit vector.
Its ARL solves an integral equation (Rigdon, 1995), here by Gauss-Legendre quadrature.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError

# One step moves the radius by less than this, but for a chance under 1e-20.
_REACH = 10.0


@dataclass(frozen=True)
class RadialChain:
    variables: int
    decay: float = 1.0
    allowance: float = 0.0

    def arl(self, radius: float) -> float:
        """Rows from r = 0 until r passes `radius`."""
        from scipy.special import chndtr

        nodes, weights = _quadrature(16 * math.ceil(1.5 + radius / 8))
        radii = (nodes + 1) * radius / 2
        starts = self.decay * np.concatenate([[0.0], radii])
        to_zero = chndtr(self.allowance**2, self.variables, starts**2)
        onward = self._density(radii + self.allowance, starts) * weights * radius / 2
        steps = np.column_stack([to_zero, onward])
        return float(np.linalg.solve(np.eye(len(steps)) - steps, np.ones(len(steps)))[0])

    def _density(self, lengths: Array, starts: Array) -> Array:
        """The noncentral χ density of |start e + x|; shape (starts, lengths)."""
        from scipy.special import gammaln, hyp0f1, ive

        half, density = self.variables / 2, np.zeros((len(starts), len(lengths)))
        near = np.nonzero(np.abs(lengths - np.sqrt(starts**2 + self.variables)[:, None]) < _REACH)
        m, y = starts[near[0]], lengths[near[1]]
        with np.errstate(all="ignore"):
            logs = np.log(ive(half - 1, m * y)) + half * np.log(y) - (half - 1) * np.log(m) - (y - m) ** 2 / 2
        # The Bessel function underflows near m y = 0, where its series is well behaved.
        small = ~np.isfinite(logs)
        m, y = m[small], y[small]
        central = (2 * half - 1) * np.log(y) - (half - 1) * math.log(2) - gammaln(half)
        logs[small] = central - (y**2 + m**2) / 2 + np.log(hyp0f1(half, (m * y) ** 2 / 4))
        density[near] = np.exp(logs)
        return density


@cache
def radius_for(chain: RadialChain, arl0: float) -> float:
    """The radius whose ARL is `arl0`: bracketed by growing steps, then found by the Illinois method."""

    def excess(radius: float) -> float:
        arl = chain.arl(radius)
        # Far too long a run length drowns in rounding error and may come out negative.
        return math.log((arl if 0 < arl < 1e10 else 1e10) / arl0)

    a, b = 1e-6, math.sqrt(chain.variables)
    fa, fb = excess(a), excess(b)
    if fa >= 0:
        raise InputError(f"With this allowance no limit gives an ARL0 as short as {arl0:g}.")
    while fb < 0:
        a, fa, b = b, fb, 1.6 * b
        fb = excess(b)
    while abs(fb) > 1e-7 and abs(b - a) > 1e-9 * b:
        c = b - fb * (b - a) / (fb - fa)
        fc = excess(c)
        a, fa = (b, fb) if fb * fc < 0 else (a, fa / 2)
        b, fb = c, fc
    return b


@cache
def _quadrature(points: int) -> tuple[Array, Array]:
    """Nodes and weights on [-1, 1], in panels of 16 once a single rule would be slow to derive."""
    panels = 1 if points <= 64 else math.ceil(points / 12)
    nodes, weights = np.polynomial.legendre.leggauss(points if panels == 1 else 16)
    centres = (2 * np.arange(panels) + 1) / panels - 1
    return (centres[:, None] + nodes / panels).ravel(), np.tile(weights / panels, panels)
