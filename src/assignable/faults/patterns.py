"""The patterns: what each does to the noise, s rows after its onset (s = 1 there), and how it is worded."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError

NORMAL = "normal"
UNKNOWN = "unknown"
WANDER, FROZEN, MISSING = "wander", "frozen", "missing"


@dataclass(frozen=True)
class Pattern:
    """A pattern of fixed shape needs only this entry to be simulated, recognised, worded and drawn.

    Attributes:
        kind: "shape" adds size * shape; "switch" does so on a random half of the rows; "scale" multiplies
            the noise by size; "stuck" holds the value at size; "blank" removes it.
        shape: (s, angle) -> the departure at size 1, where angle = 2 pi s / period + phase.
        sizes: the range that training draws from, in standard deviations.
        detectors: the terms of the monitor that answer to it.
        frequency: how common it is in practice, against the others.
        phrase: what a variable does, given its direction, size, period and `more` (or "less").
        size_is: what follows the size in a table. With a leading "±", the size has no direction.
        causes: what usually lies behind it.
    """

    kind: Literal["shape", "switch", "scale", "stuck", "blank"]
    shape: Callable[[Array, Array], Array]
    sizes: tuple[float, float]
    detectors: tuple[str, ...]
    periodic: bool = False
    frequency: float = 1.0
    phrase: str = "shows a {pattern} of {size}, {direction}"
    size_is: str = ""
    causes: tuple[str, ...] = ()


def _level(s: Array, angle: Array) -> Array:
    return np.ones_like(s, dtype=float)


PATTERNS = {
    "shift": Pattern(
        "shape",
        _level,
        (1.0, 3.0),
        ("average", "first row"),
        frequency=2.5,
        phrase="shifted {direction} by {size}",
        causes=(
            "A new batch of material, or a new supplier",
            "A changed setting, tool, fixture or operator",
            "A part loaded or clamped wrongly, or a failed component",
            "A gauge that was adjusted or replaced",
        ),
    ),
    "trend": Pattern(
        "shape",
        lambda s, angle: 1.0 * s,
        (0.08, 0.25),
        ("average",),
        phrase="is trending {direction} by {size} a row",
        size_is=" a row",
        causes=(
            "Tool wear",
            "Fouling, clogging or a build-up of deposits",
            "A slow change in temperature, or an ageing bath or catalyst",
            "A drifting gauge",
        ),
    ),
    "cycle": Pattern(
        "shape",
        lambda s, angle: np.sin(angle),
        (1.5, 3.0),
        ("wave",),
        periodic=True,
        phrase="swings by {size} either way, every {period:.3g} rows",
        size_is="± either way",
        causes=(
            "A control loop that oscillates",
            "Swings in temperature, voltage or supply pressure",
            "Rotation of operators, tools or spindles",
            "Routine maintenance or refilling",
        ),
    ),
    "mixture": Pattern(
        "switch",
        _level,
        (2.0, 4.0),
        ("average", "spread"),
        phrase="switches between two levels, one of them {size} {direction}",
        causes=(
            "Parts from two machines, cavities or lines measured as one stream",
            "Two lots of material in use together",
            "A loose part, or a contact that comes and goes",
        ),
    ),
    "systematic": Pattern(
        "shape",
        lambda s, angle: 2.0 * (s % 2) - 1,
        (1.0, 3.0),
        ("wave",),
        phrase="alternates from row to row by {size} either way",
        size_is="± either way",
        causes=(
            "Samples taken in turn from two stations or fixtures",
            "Two gauges or operators used in turn",
            "Over-adjustment after each measurement",
        ),
    ),
    "variance": Pattern(
        "scale",
        _level,
        (2.0, 4.0),
        ("spread", "calm"),
        phrase="varies {more}, with a standard deviation of {size}",
        size_is="± (new σ)",
        causes=(
            "A worn bearing, a loose fixture or vibration",
            "Uneven material",
            "An untrained operator, or a failing gauge",
            "A sticking valve or a badly tuned controller",
        ),
    ),
    "spike": Pattern(
        "shape",
        lambda s, angle: 1.0 * (s == 1),
        (4.5, 8.0),
        ("spike",),
        phrase="jumped {direction} by {size} for one row",
        causes=(
            "A misread or mistyped measurement",
            "One damaged or dirty part",
            "A brief upset, such as a power dip or a start-up",
        ),
    ),
}
"""The control chart patterns: those that a user can choose among, and that classifiers are trained on."""

CONDITIONS = {
    UNKNOWN: Pattern(
        "shape",
        lambda s, angle: 1 + np.sin(s**2 / 150) / 2,
        (3.0, 8.0),
        (),
        frequency=0.2,
        phrase="moved {direction} by up to {size}, in no known pattern",
        causes=(
            "Several causes at once, or a disturbance that spreads through the process",
            "A change of operating mode that the baseline did not include",
        ),
    ),
    WANDER: Pattern(
        "shape",
        lambda s, angle: s / (s + 200),
        (8.0, 16.0),
        (),
        phrase="wandered {direction} out of its baseline's range, by up to {size}",
        causes=(
            "Ambient conditions, warming up or a changing load; if that is normal, name it as context",
            "A baseline that is too short to show all of normal running",
        ),
    ),
    FROZEN: Pattern(
        "stuck",
        _level,
        (0.1, 1.0),
        (),
        phrase="is frozen: it repeats one value",
        causes=(
            "A failed or blocked sensor, or one at the end of its range",
            "A logger or link that repeats its last good value",
            "A machine or meter that has stopped",
        ),
    ),
    MISSING: Pattern(
        "blank",
        _level,
        (1.0, 1.0),
        (),
        phrase="has no values, so it was not checked",
        causes=(
            "A sensor, link or logger that is down",
            "A renamed tag, or a measurement that is no longer taken",
        ),
    ),
}
"""What else an incident can be called. Their shapes are examples to simulate, and are not fitted."""

LESS_VARIANCE_CAUSES = (
    "A sticking or over-damped gauge, or new smoothing in the logger",
    "Samples that mix several streams, or that are sorted before they are measured",
    "A real improvement, after which the baseline should be fitted again",
)


def pattern_named(name: str) -> Pattern:
    return PATTERNS.get(name) or CONDITIONS[name]


def departure(pattern: str, s: Array, period: Array | float = 8.0, phase: Array | float = 0.0) -> Array:
    """The pattern at size 1; zero before its onset."""
    since = np.maximum(s, 1)
    return np.where(s >= 1, pattern_named(pattern).shape(since, 2 * np.pi * since / period + phase), 0.0)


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
    asked -= {NORMAL, WANDER, FROZEN, MISSING}
    if wrong := sorted(asked - set(PATTERNS)):
        raise InputError(f"There is no pattern {wrong[0]!r}. Choose from: {', '.join(PATTERNS)}.")
    if not asked:
        raise InputError(f"Name at least one pattern to look for: {', '.join(PATTERNS)}.")
    return tuple(name for name in PATTERNS if name in asked)
