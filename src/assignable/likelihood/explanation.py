"""From the rows around an alarm to the pattern, the onset and the variables."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.likelihood.attribution import Contribution, attribute
from assignable.likelihood.evidence import Evidence, MatchedFilter, Windows

# Log odds of a fault above which it is worth asking whether other variables show something else.
_STRONG = 8.0
_MOST_ROUNDS = 3
_MOST_REFINED = 4
# A variable is given a pattern of its own only if that is this much likelier than the incident's.
_OWN_PATTERN_ODDS = 30.0


class Explanation(NamedTuple):
    """`fault` is the probability of any fault; `confidence` that of one with the leading pattern."""

    contributions: list[Contribution]
    confidence: float
    fault: float


def explain(
    matcher: MatchedFilter, windows: Windows, onsets: Array, pattern: str | None = None, over: bool = False
) -> Explanation:
    """Explain one window. `onsets` has each row's chance, beforehand, of being a fault's first.

    With `pattern`, that choice has been made elsewhere. `over` says that the fault ended with the window.
    """
    measured = matcher.alone if windows.seen is None else np.flatnonzero(windows.seen[0].any(axis=0))
    if 0 < len(measured) < len(matcher.alone):
        # A variable with no value here cannot be blamed.
        found = explain(matcher.restricted(measured), windows.of_variables(measured), onsets, pattern, over)
        return found._replace(contributions=_renumbered(found.contributions, measured))
    evidence = matcher.weigh(windows, onsets / matcher.prior.shares[:-1].sum())
    posterior = evidence.posterior(1.0)[0]
    names = matcher.prior.patterns
    chosen = pattern or names[int(posterior[:-1].argmax())]
    confidence, fault = float(posterior[names.index(chosen)]), float(1 - posterior[-1])
    if over and not pattern and "spike" in names and evidence.best(0, chosen).duration == 1:
        # In its one row any pattern fits; that it was over at once is what makes it a spike.
        pattern, chosen, confidence = "spike", "spike", 0.95 * fault
    contributions = attribute(windows, evidence, 0, chosen)
    p = len(matcher.alone)
    if p == 1 or evidence.table.max() < _STRONG:
        return Explanation(contributions, confidence, fault)
    contributions += _further_faults(matcher, windows, onsets, contributions)
    if len(contributions) > 1:
        sound = np.delete(matcher.alone, [contribution.variable for contribution in contributions])
        for place, contribution in enumerate(contributions[:_MOST_REFINED]):
            if place == 0 and pattern:
                continue
            contributions[place], odds = _own_pattern(matcher, windows, onsets, contribution, sound)
            if place == 0 and contributions[0].pattern != chosen:
                confidence = odds * fault
    return Explanation(contributions, confidence, fault)


def _renumbered(contributions: list[Contribution], variables: Array) -> list[Contribution]:
    return [
        contribution._replace(variable=int(variables[contribution.variable]))
        for contribution in contributions
    ]


def _likeliest(evidence: Evidence) -> str:
    return evidence.matcher.prior.patterns[int(evidence.posterior(1.0)[0, :-1].argmax())]


def _further_faults(
    matcher: MatchedFilter, windows: Windows, onsets: Array, found: list[Contribution]
) -> list[Contribution]:
    """Faults in the variables not yet explained. They may start after the alarm."""
    more: list[Contribution] = []
    anywhen = np.full(len(onsets), onsets.max())
    for _ in range(_MOST_ROUNDS - 1):
        rest = np.delete(matcher.alone, [contribution.variable for contribution in found + more])
        part = windows.of_variables(rest)
        if not len(rest) or _plainly_sound(matcher.covariance[rest[:, None], rest], part, found[0].duration):
            break
        evidence = matcher.restricted(rest).weigh(part, anywhen)
        if evidence.table.max() < _STRONG / 2:
            break
        more += _renumbered(attribute(part, evidence, 0, _likeliest(evidence)), rest)
    return more


def _plainly_sound(covariance: Array, windows: Windows, duration: int) -> bool:
    """A quick look that saves a long one: no variable's mean, spread or largest value is unusual."""
    if windows.inside is not None:
        return False
    precision = np.linalg.inv(covariance)
    adjusted = windows.errors[0, -duration:] @ precision / np.sqrt(precision.diagonal())
    squares = adjusted * adjusted
    usual_spread = squares.sum(axis=0).max() < duration + 3 * np.sqrt(2 * duration) + 3
    return bool(
        usual_spread and squares.max() < 18 and np.abs(adjusted.sum(axis=0)).max() < 3.3 * np.sqrt(duration)
    )


def _own_pattern(
    matcher: MatchedFilter, windows: Windows, onsets: Array, contribution: Contribution, sound: Array
) -> tuple[Contribution, float]:
    """Look at one variable beside the sound ones alone, where other faults cannot colour it."""
    keep = np.append(sound, contribution.variable)
    part = windows.of_variables(keep)
    evidence = matcher.restricted(keep, contribution.variable).weigh(part, np.full(len(onsets), onsets.max()))
    posterior, names = evidence.posterior(1.0)[0], matcher.prior.patterns
    best = int(posterior[:-1].argmax())
    if posterior[best] < max(_OWN_PATTERN_ODDS * posterior[names.index(contribution.pattern)], 0.5):
        return contribution, 0.0
    return attribute(part, evidence, 0, names[best])[0]._replace(variable=contribution.variable), float(
        posterior[best]
    )
