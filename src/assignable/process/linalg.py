"""Matrix functions for covariances and autoregressions."""

import numpy as np

from assignable.arrays import Array


def power(covariance: Array, exponent: float) -> Array:
    """A symmetric power. Whitening by the symmetric root keeps each coordinate close to its variable."""
    values, vectors = np.linalg.eigh(covariance)
    values = np.maximum(values, values[-1] * 1e-14)
    return (vectors * values**exponent) @ vectors.T


def companion(ar: Array) -> Array:
    """The transition matrix of (y[t], ..., y[t-k+1]) for coefficients of shape (k, p, p)."""
    order, p, _ = ar.shape
    transition = np.eye(order * p, k=-p)
    transition[:p] = np.hstack(list(ar))
    return transition


def spectral_radius(ar: Array) -> float:
    """How much of a disturbance is left after each further row; below 1 for a stationary process."""
    return float(np.abs(np.linalg.eigvals(companion(ar))).max()) if len(ar) else 0.0


def stationary_covariance(ar: Array, innovation: Array) -> Array:
    """The covariance of (y[t], y[t-1], ..., y[t-k]), from the Lyapunov equation solved by doubling."""
    order, p, _ = ar.shape
    if order == 0:
        return innovation
    own = ar[0].diagonal()
    if order == 1 and np.count_nonzero(ar) == np.count_nonzero(own):
        # The only model of very wide processes, for which doubling takes seconds, has a closed form.
        now = innovation / (1 - np.outer(own, own))
        return np.block([[now, own[:, None] * now], [now * own, now]])
    transition = companion(np.concatenate([ar, np.zeros((1, p, p))]))
    total = np.zeros_like(transition)
    total[:p, :p] = innovation
    for _ in range(40):
        total = total + transition @ total @ transition.T
        transition = transition @ transition
        if np.abs(transition).max() < 1e-9:
            break
    return (total + total.T) / 2
