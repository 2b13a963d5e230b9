"""Whether a challenger may replace the champion."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from assignable.classifiers.accuracy import score_predictions
from assignable.classifiers.registry import predict
from assignable.diagnoser.model import Diagnoser
from assignable.errors import InputError
from assignable.faults.scenario import Scenario
from assignable.monitors.run_length import run_lengths
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset
from assignable.workspace.history import Action
from assignable.workspace.params import Retraining

STANDARD_ERRORS = 3
_RUNS, _MOST_ROWS = 500, 4_000_000


@dataclass(frozen=True)
class Decision:
    action: Action
    reason: str
    evidence: dict[str, float] = field(default_factory=dict)


def decide(
    challenger: Diagnoser,
    champion: Diagnoser,
    reference: Process,
    test: Dataset,
    limits: Retraining,
    seed: int,
) -> Decision:
    """Neither model has seen the windows in `test`. `reference` is the baseline that a person accepted."""
    if move := movement(reference, challenger.process, limits):
        return Decision("held", f"The baseline has moved: {move}.")
    if challenger.process.names != champion.process.names:
        return Decision("held", "It monitors other variables than the champion.")
    horizon = int(3 * challenger.arl0)
    runs = max(min(_RUNS, _MOST_ROWS // horizon), 50)
    scenario = Scenario(challenger.process, uncertain=True)
    quiet = run_lengths(challenger.monitor, challenger.limit, scenario, runs, horizon, seed)
    ours, theirs = _macro_f1(challenger, test), _macro_f1(champion, test)
    evidence = {"fresh_arl0": quiet.mean, "fresh_macro_f1": ours, "champion_macro_f1": theirs}
    arl0 = f"{quiet.mean:.0f} ± {quiet.standard_error:.0f} on fresh runs, for {challenger.arl0:g} asked"
    if quiet.mean + STANDARD_ERRORS * quiet.standard_error < challenger.arl0:
        return Decision("rejected", f"Its ARL0 does not hold: {arl0}.", evidence)
    scores = f"macro F1 {ours:.4f} against {theirs:.4f} on the same {len(test):,} test windows"
    if ours < theirs - limits.tolerance:
        return Decision("rejected", f"It is worse than the champion: {scores}.", evidence)
    return Decision(
        "promoted", f"It is no worse than the champion: {scores}. Its ARL0 holds: {arl0}.", evidence
    )


def movement(reference: Process, new: Process, limits: Retraining) -> str | None:
    """In words, how `new` differs from `reference` by more than the limits and the reference's own error."""
    if new.names != reference.names:
        return f"its variables are {', '.join(new.names)}, not {', '.join(reference.names)}"
    shifts, ratios = reference.standardise(new.mean), new.sigma / reference.sigma
    mean_error = np.sqrt(np.diag(reference.stationary)[: len(shifts)] / (reference.rows or np.inf))
    spread_error = (2 * (reference.freedom or np.inf)) ** -0.5
    for name, shift, error in zip(new.names, shifts, mean_error, strict=True):
        if abs(shift) > max(limits.max_shift, STANDARD_ERRORS * error):
            return f"the mean of {name} is {abs(shift):.2f} sigma {'higher' if shift > 0 else 'lower'}"
    for name, ratio in zip(new.names, ratios, strict=True):
        if abs(np.log(ratio)) > max(np.log(limits.max_spread), STANDARD_ERRORS * spread_error):
            return f"the sigma of {name} is {ratio:.2f} times what it was"
    return None


def _macro_f1(diagnoser: Diagnoser, test: Dataset) -> float:
    try:
        return score_predictions(test.labels, predict(diagnoser.classifier, test.windows)).macro_f1
    except InputError:
        return 0.0  # It was trained on windows of another length, and can name none of these.
