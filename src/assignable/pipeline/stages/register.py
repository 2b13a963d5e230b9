"""The detector and the best classifier become a version, and the champion if they pass the gate."""

from dataclasses import asdict, replace

import assignable
from assignable.classifiers.registry import load_classifier
from assignable.diagnoser.model import Diagnoser
from assignable.faults.patterns import chosen_patterns
from assignable.pipeline.datasets import Sources
from assignable.pipeline.lineage import lineage
from assignable.simulation.dataset import default_families, draw_dataset
from assignable.workspace.folder import Workspace, read_json
from assignable.workspace.gate import Decision, Tests, decide
from assignable.workspace.history import History
from assignable.workspace.intake import Intake
from assignable.workspace.stored_tables import load_table
from assignable.workspace.trial import Background, Trial

_WINDOWS, _MOST_VALUES = 2000, 1_000_000


def run(workspace: Workspace) -> None:
    build, history = workspace.build, History.load(workspace.models)
    board, path = read_json(workspace.reports / "leaderboard.json"), build / "challenger.assignable"
    detector = assignable.load(build / "detector" / "detector.assignable")
    classifier = load_classifier(build / "classifiers" / board["best"] / "model", detector.process)
    detector.with_classifier(classifier).save(path)
    challenger = assignable.load(path)

    def is_version(number: int | None) -> bool:
        return bool(number) and history.facts(number or 0)["fingerprint"] == challenger.fingerprint

    if is_version(history.champion):
        if history.waiting and history.last_event(history.latest).action in ("held", "rejected"):
            history.lapse("The settings and the baseline are the champion's again.")
    # Deciding on the newest version again would undo a rollback.
    elif not (history.waiting and is_version(history.latest)):
        intake = Intake.of(workspace)
        decision = _contest(workspace, history, challenger)
        if intake.proposed:
            reason = "The process has moved: its baseline is the rows of a lasting incident."
            decision = replace(decision, action="held", reason=reason)
        facts = {
            "fingerprint": challenger.fingerprint,
            "classifier": board["best"],
            "why": board["why"],
            "evidence": board["classifiers"][board["best"]] | decision.evidence,
            "run_lengths": read_json(build / "detector" / "run_lengths.json"),
            "baseline_rows": sum(process.health.used for process in challenger.processes.all),
            "groups": list(challenger.processes.groups),
            "intake": asdict(intake),
            "lineage": lineage(workspace),
        }
        history.add(path, facts, decision.action, decision.reason)
    History.load(workspace.models).install_champion()


def _contest(workspace: Workspace, history: History, challenger: Diagnoser) -> Decision:
    champion = reference = None
    if history.champion is not None:
        champion = assignable.load(history.model(history.champion))
        reference = assignable.load(history.model(history.reference)).processes
    # Beyond the range of params.seed, so that no model was trained or chosen on what is drawn from it.
    seed = 2**31 + 1000 * workspace.params.seed + history.latest
    # What the champion finds today is part of what users get.
    patterns = chosen_patterns(challenger.patterns + (champion.patterns if champion else ()))
    tests = _tests(workspace, challenger, patterns, seed)
    return decide(challenger, champion, reference, tests, workspace.params.retraining)


def _tests(workspace: Workspace, challenger: Diagnoser, patterns: tuple[str, ...], seed: int) -> Tests:
    params, process, own = workspace.params, challenger.process, Sources.of(workspace).held_out
    windows = {"confirmed_named": own} if own is not None and len(own) else {}
    if params.labelled.alone and not (params.data.baseline or params.data.given):
        return Tests(None, windows, seed)
    if not params.labelled.alone:
        rows = challenger.classifier.window or params.generate.window
        count = min(max(_MOST_VALUES // (rows * process.subgroup * len(process.names)), 200), _WINDOWS)
        families = default_families(rows, patterns, params.generate.several)
        windows["windows_named"] = draw_dataset(process, families, count, rows, seed)
    baseline = load_table(workspace.build / "inputs" / "baseline.npz")
    return Tests(Trial.draw(Background.of(challenger, baseline, seed), patterns, seed), windows, seed)
