"""From class scores to probabilities that mean what they say."""

import numpy as np

from assignable.arrays import Array

_SHARPNESSES = np.geomspace(0.02, 50, 161)


def log_softmax(scores: Array) -> Array:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def log_loss(scores: Array, targets: Array) -> float:
    return float(-log_softmax(scores)[np.arange(len(targets)), targets].mean())


def merit(scores: Array, targets: Array) -> tuple[float, float]:
    """What models are chosen by: accuracy, and among equals the calibrated log loss. Higher is better."""
    accuracy = float(np.mean(scores.argmax(axis=1) == targets))
    return accuracy, -log_loss(scores * fit_sharpness(scores, targets), targets)


def fit_sharpness(scores: Array, targets: Array) -> float:
    """The factor on the scores that minimises log loss: temperature scaling (Guo et al., 2017).

    One window's worth of doubt is spread over the targets, as in Platt's method, so that a validation set
    without errors does not lead to certainty.
    """
    n, classes = scores.shape
    wanted = (np.eye(classes)[targets] * n + 1 / classes) / (n + 1)
    losses = [-(wanted * log_softmax(scores * factor)).sum() for factor in _SHARPNESSES]
    return float(_SHARPNESSES[np.argmin(losses)])
