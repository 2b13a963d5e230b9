"""The control chart patterns: what each does to the noise, s rows after its onset (s = 1 at the onset)."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError

NORMAL = "normal"
UNKNOWN = "unknown"


@dataclass(frozen=True)
class Pattern:
    """A pattern of fixed shape needs only this entry to be simulated, recognised and drawn.

    Attributes:
        kind: "shape" adds size * shape; "switch" does so on a random half of the rows; "scale" multiplies
            the noise by size.
        shape: (s, angle) -> the departure at size 1, where angle = 2 pi s / period + phase.
        sizes: the range that training draws from, in standard deviations.
        detectors: the terms of the likelihood bank that answer to it.
        frequency: how common it is in practice, against the others.
    """

    kind: Literal["shape", "switch", "scale"]
    shape: Callable[[Array, Array], Array]
    sizes: tuple[float, float]
    detectors: tuple[str, ...]
    periodic: bool = False
    frequency: float = 1.0


def _level(s: Array, angle: Array) -> Array:
    return np.ones_like(s, dtype=float)


PATTERNS = {
    "shift": Pattern("shape", _level, (1.0, 3.0), ("level", "spike"), frequency=2.5),
    "trend": Pattern("shape", lambda s, angle: 1.0 * s, (0.08, 0.25), ("level",)),
    "cycle": Pattern("shape", lambda s, angle: np.sin(angle), (1.5, 3.0), ("wave",), periodic=True),
    "mixture": Pattern("switch", _level, (2.0, 4.0), ("level", "spread")),
    "systematic": Pattern("shape", lambda s, angle: 2.0 * (s % 2) - 1, (1.0, 3.0), ("wave",)),
    "variance": Pattern("scale", _level, (2.0, 4.0), ("spread",)),
    "spike": Pattern("shape", lambda s, angle: 1.0 * (s == 1), (4.5, 8.0), ("spike",)),
}


def departure(pattern: str, s: Array, period: Array | float = 8.0, phase: Array | float = 0.0) -> Array:
    """The pattern at size 1; zero before its onset."""
    return np.where(s >= 1, PATTERNS[pattern].shape(s, 2 * np.pi * s / period + phase), 0.0)


def are_patterns(labels: Iterable[str]) -> bool:
    """Whether these class names are all the product's, and none a user's own."""
    return set(labels) <= {*PATTERNS, NORMAL, UNKNOWN}


def chosen_patterns(patterns: Iterable[str] | str | None) -> tuple[str, ...]:
    """A user's choice of faults, checked and in the standard order. None means all."""
    if patterns is None:
        return tuple(PATTERNS)
    asked = {
        str(name).strip().lower() for name in (patterns.split(",") if isinstance(patterns, str) else patterns)
    }
    asked.discard(NORMAL)
    if wrong := sorted(asked - set(PATTERNS)):
        raise InputError(f"There is no pattern {wrong[0]!r}. Choose from: {', '.join(PATTERNS)}.")
    if not asked:
        raise InputError(f"Name at least one pattern to look for: {', '.join(PATTERNS)}.")
    return tuple(name for name in PATTERNS if name in asked)
