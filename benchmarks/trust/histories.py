"""Simulated histories with their truth, and the scores of van den Burg and Williams (2020)."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.signal import lfilter


def autoregressive(shocks: np.ndarray, *weights: float) -> np.ndarray:
    """With variance 1, after 500 rows of running in."""
    response = lfilter([1], [1, *(-np.array(weights))], np.eye(1, 5000)[0])
    return lfilter([1], [1, *(-np.array(weights))], shocks)[500:] / np.linalg.norm(response)


def _daily(rows: int, rng: np.random.Generator) -> np.ndarray:
    """Every hour, quarter of an hour or five minutes, for at least four days; with a second harmonic."""
    period = rng.choice([each for each in (24, 96, 288) if 4 * each <= rows])
    angle = 2 * np.pi * (np.arange(rows) / period + rng.random())
    swing = np.sin(angle) + rng.uniform(0, 0.5) * np.sin(2 * angle + rng.uniform(0, 6))
    return rng.uniform(0.5, 4) * swing + rng.standard_normal(rows)


NOISES = {
    "independent": lambda rows, rng: rng.standard_normal(rows),
    "φ = 0.8": lambda rows, rng: autoregressive(rng.standard_normal(rows + 500), 0.8),
    "t(4)": lambda rows, rng: rng.standard_t(4, rows) / np.sqrt(2),
    "a daily cycle": _daily,
    "φ = 0.4": lambda rows, rng: autoregressive(rng.standard_normal(rows + 500), 0.4),
    "φ = 0.95": lambda rows, rng: autoregressive(rng.standard_normal(rows + 500), 0.95),
    "φ = 0.8 with t(4)": lambda rows, rng: autoregressive(rng.standard_t(4, rows + 500) / np.sqrt(2), 0.8),
    "φ = 0.9 under noise": lambda rows, rng: (
        (autoregressive(rng.standard_normal(rows + 500), 0.9) + rng.standard_normal(rows)) / np.sqrt(2)
    ),
    "a ringing loop": lambda rows, rng: autoregressive(rng.standard_normal(rows + 500), 1.5, -0.7),
    "lognormal": lambda rows, rng: rng.lognormal(0, 0.6, rows) / 0.788,
    "rounded to 2σ": lambda rows, rng: 2 * np.round(rng.standard_normal(rows) / 2 + rng.random()),
}
"""Stable series. But for the cycle, their standard deviation is about 1."""


def covering(marked: Sequence[Sequence[int]], found: Sequence[int], rows: int) -> float:
    """How well each marked stretch is matched by a found one, by overlap over union; the annotators' mean."""
    ours = list(pairwise(sorted({0, *found, rows})))
    return float(
        np.mean(
            [
                sum(
                    (b - a) * max((min(b, d) - max(a, c)) / (max(b, d) - min(a, c)) for c, d in ours)
                    for a, b in pairwise(sorted({0, *cuts, rows}))
                )
                / rows
                for cuts in marked
            ]
        )
    )


def f1(marked: Sequence[Sequence[int]], found: Sequence[int], margin: int = 5) -> float:
    """Precision is against all annotators' marks together, and recall is their mean. Row 0 always counts."""

    def matched(cuts: set[int]) -> int:
        free = set(ours)
        for cut in sorted(cuts):
            if near := [each for each in free if abs(each - cut) <= margin]:
                free.remove(min(near, key=lambda each: (abs(each - cut), each)))
        return len(ours) - len(free)

    ours, theirs = {0, *found}, [{0, *cuts} for cuts in marked]
    precision = matched(set().union(*theirs)) / len(ours)
    recall = float(np.mean([matched(cuts) / len(cuts) for cuts in theirs]))
    return 2 * precision * recall / (precision + recall)
