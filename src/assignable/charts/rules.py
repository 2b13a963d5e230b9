"""Run rules: unlikely sequences of points inside the limits (Western Electric, 1956; Nelson, 1984)."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from assignable.arrays import Array, State
from assignable.charts.base import Chart, worst
from assignable.errors import InputError

BEYOND_LIMITS = "beyond_limits"
LONGEST = 100

RuleChoice = str | Iterable[str] | Mapping[str, int]


def _held(flags: Array, length: int, spare: int = 0) -> Array:
    """Flagged points where all but `spare` of the last `length`, along axis 1, are flagged."""
    counts = flags.astype(np.int8)
    for lag in range(1, length):
        counts[:, lag:] += flags[:, :-lag]
    return flags & (counts >= length - spare)


def _one_side(z: Array, length: int, zone: float = 0.0, spare: int = 0) -> Array:
    return _held(z > zone, length, spare) | _held(z < -zone, length, spare)


def _steps(z: Array) -> Array:
    return np.diff(z, axis=1, prepend=np.nan)


def _alternating(z: Array, length: int) -> Array:
    return _held(np.abs(_steps(np.sign(_steps(z)))) == 2, length - 2)


# name: (usual length, meaning, test on deviations in standard deviations of the plotted statistic)
_TESTS: dict[str, tuple[int, str, Callable[[Array, int], Array]]] = {
    "two_of_three": (3, "{m} of {n} beyond 2σ on one side", lambda z, n: _one_side(z, n, 2.0, spare=1)),
    "four_of_five": (5, "{m} of {n} beyond 1σ on one side", lambda z, n: _one_side(z, n, 1.0, spare=1)),
    "same_side": (8, "{n} in a row on one side of the centre", _one_side),
    "trend": (6, "{n} in a row rising or falling", lambda z, n: _one_side(_steps(z), n - 1)),
    "alternating": (14, "{n} in a row going up and down in turn", _alternating),
    "stratification": (15, "{n} in a row within 1σ", lambda z, n: _held(np.abs(z) < 1, n)),
    "mixture": (8, "{n} in a row beyond 1σ on either side", lambda z, n: _held(np.abs(z) > 1, n)),
}
_USUAL = {name: length for name, (length, _, _) in _TESTS.items()}
_SETS = {
    "none": {},
    "western_electric": {name: _USUAL[name] for name in ("two_of_three", "four_of_five", "same_side")},
    "nelson": _USUAL | {"same_side": 9},
    "all": _USUAL,
}


@dataclass(frozen=True)
class Rule:
    name: str
    length: int

    @property
    def meaning(self) -> str:
        return _TESTS[self.name][1].format(n=self.length, m=self.length - 1)

    def hits(self, deviation: Array) -> Array:
        """True at each point of (runs, time, ...) that completes or extends the rule's sequence."""
        return _TESTS[self.name][2](deviation, self.length)


def chosen_rules(choice: RuleChoice) -> tuple[Rule, ...]:
    """Rules from names of rules and of sets, each rule with an optional length. A later entry wins.

    >>> chosen_rules("western_electric,same_side=7")[-1]
    Rule(name='same_side', length=7)
    """
    if isinstance(choice, Mapping):
        choice = [f"{name}={length}" for name, length in choice.items()]
    elif isinstance(choice, str) or not isinstance(choice, Iterable):
        choice = str(choice).split(",")
    lengths: dict[str, int] = {}
    for entry in choice:
        name, _, length = (part.strip() for part in str(entry).lower().replace("-", "_").partition("="))
        if name in _SETS and not length:
            lengths |= _SETS[name]
        elif name not in _TESTS:
            raise InputError(f"There is no run rule {entry!r}. Choose from: {', '.join([*_SETS, *_TESTS])}.")
        elif length and not (length.isdecimal() and 3 <= int(length) <= LONGEST):
            raise InputError(f"The length of {name} must be a whole number from 3 to {LONGEST}.")
        else:
            lengths[name] = int(length or _USUAL[name])
    return tuple(Rule(*entry) for entry in lengths.items())


@dataclass(frozen=True, eq=False)
class RuledChart:
    """A chart and its run rules as one Monitor: a hit scores above any limit."""

    chart: Chart
    rules: tuple[Rule, ...]

    def score(self, streams: Array, state: State | None = None) -> tuple[Array, State]:
        trace, following = self.chart.trace(streams, state)
        deviation, memory = trace.deviation, max(rule.length for rule in self.rules)
        runs, _, lines = deviation.shape
        recent = np.full((runs, memory, lines), np.nan) if state is None else state["recent"]
        joined, scores = np.concatenate([recent, deviation], axis=1), worst(deviation)
        for rule in self.rules:
            scores[rule.hits(joined)[:, memory:].any(axis=2)] = np.inf
        return scores, following | {"recent": joined[:, -memory:]}
