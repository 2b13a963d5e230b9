"""Whether a challenger may replace the champion. Both meet the same streams and windows."""

from dataclasses import dataclass, field

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.registry import predict
from assignable.diagnoser.groups.model import GroupedDiagnoser
from assignable.diagnoser.model import Diagnoser
from assignable.faults.scenario import Scenario
from assignable.monitors.run_length import RunLengths, run_lengths
from assignable.process.groups import Processes
from assignable.simulation.dataset import Dataset
from assignable.workspace.history import Action
from assignable.workspace.movement import STANDARD_ERRORS, movement_of_any
from assignable.workspace.params import Retraining
from assignable.workspace.trial import Trial

_RUNS, _MOST_VALUES = 300, 2_000_000


@dataclass(frozen=True)
class Decision:
    action: Action
    reason: str
    evidence: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Measure:
    """`slack` is by how much two sound models differ, having been fitted to different rows: a share of right
    answers, or a factor where less is better."""

    words: str
    form: str
    slack: float
    more_is_better: bool = True


MEASURES = {
    "false_alarms": Measure("false alarms in 1,000 rows", ".2f", 1.1, more_is_better=False),
    "delay": Measure("rows to an alarm", ".1f", 1.1, more_is_better=False),
    "right_variable": Measure("right variable", ".0%", 0.02),
    "right_pattern": Measure("right pattern", ".0%", 0.02),
    "windows_named": Measure("simulated windows named", ".1%", 0.01),
    "confirmed_named": Measure("your windows named", ".1%", 0.0),
}


@dataclass(frozen=True, eq=False)
class Tests:
    """What no model was trained on. `windows` maps measures to their windows."""

    trial: Trial | None
    windows: dict[str, Dataset]
    seed: int


def decide(
    challenger: Diagnoser,
    champion: Diagnoser | None,
    reference: Processes | None,
    tests: Tests,
    limits: Retraining,
) -> Decision:
    """`reference` is the baseline that a person accepted. The first version has neither it nor a rival.

    Any group's movement counts. The rest is measured on the largest, as the others are built in the same way.
    """
    processes, group = challenger.processes, None
    if isinstance(challenger, GroupedDiagnoser):
        challenger = challenger.group(group := challenger.largest)
    ours, quiet = _measures(challenger, tests), _fresh_run_lengths(challenger, tests.seed)
    evidence = {name: float(values.mean()) for name, values in ours.items()} | {"fresh_arl0": quiet.mean}
    if champion is None or reference is None:
        return Decision("promoted", f"It is the first version: {_in_words(ours)}.", evidence)
    if move := movement_of_any(reference, processes, limits):
        return Decision("held", f"The baseline has moved: {move}.", evidence)
    if isinstance(champion, GroupedDiagnoser) and group is not None:
        champion = champion.group(group)
    if challenger.process.names != champion.process.names:
        return Decision("held", "It monitors other variables than the champion.", evidence)
    if quiet.mean + STANDARD_ERRORS * quiet.standard_error < challenger.arl0:
        arl0 = f"{quiet.mean:.0f} ± {quiet.standard_error:.0f} on fresh runs, for {challenger.arl0:g} asked"
        return Decision("rejected", f"Its ARL0 does not hold: {arl0}.", evidence)

    asked = 1000 / challenger.arl0
    if tests.trial:
        champion = tests.trial.fair_rival(champion, challenger.arl0, max(asked, evidence["false_alarms"]))
    theirs = _measures(champion, tests)
    evidence |= {f"champion_{name}": float(values.mean()) for name, values in theirs.items()}
    # False alarms up to the asked rate are no fault, however few the champion has.
    bars = {
        name: np.full(len(bar), max(asked, bar.mean())) if name == "false_alarms" else bar
        for name, bar in theirs.items()
    }
    shortfalls = {
        name: ours[name]
        for name in bars
        if _is_worse(MEASURES[name], ours[name], bars[name], limits.tolerance)
    }
    if shortfalls:
        return Decision(
            "rejected", f"It is worse than the champion: {_in_words(shortfalls, theirs)}.", evidence
        )
    return Decision(
        "promoted", f"It is no worse than the champion, beyond chance: {_in_words(ours, theirs)}.", evidence
    )


def _measures(diagnoser: Diagnoser, tests: Tests) -> dict[str, Array]:
    found = dict(vars(tests.trial.run(diagnoser))) if tests.trial else {}
    if "windows_named" not in tests.windows:
        found.pop("right_pattern", None)  # A classifier of the user's classes alone knows no pattern's name.
    for name, data in tests.windows.items():
        if diagnoser.classifier.window in (None, data.windows.shape[1]):
            found[name] = predict(diagnoser.classifier, data.windows) == data.labels
    return found


def _fresh_run_lengths(diagnoser: Diagnoser, seed: int) -> RunLengths:
    horizon = int(3 * diagnoser.arl0)
    runs = max(min(_RUNS, _MOST_VALUES // (horizon * len(diagnoser.process.names))), 50)
    scenario = Scenario(diagnoser.process, uncertain=True)
    return run_lengths(diagnoser.monitor, diagnoser.limit, scenario, runs, horizon, seed)


def _is_worse(measure: Measure, ours: Array, theirs: Array, tolerance: float) -> bool:
    """A paired test, since both saw the same streams."""
    loss = (
        theirs - measure.slack - tolerance - ours if measure.more_is_better else ours - measure.slack * theirs
    )
    return bool(loss.mean() > STANDARD_ERRORS * loss.std() / np.sqrt(len(loss)))


def _in_words(ours: dict[str, Array], theirs: dict[str, Array] | None = None) -> str:
    def words(name: str) -> str:
        sides = [side[name].mean() for side in (ours, theirs or {}) if name in side]
        return f"{MEASURES[name].words} {' against '.join(format(v, MEASURES[name].form) for v in sides)}"

    return "; ".join(map(words, ours))
