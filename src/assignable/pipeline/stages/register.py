"""The challenger becomes a version, and the champion if it passes the gate."""

from __future__ import annotations

from dataclasses import asdict

import assignable
from assignable.diagnoser.model import Diagnoser
from assignable.pipeline.datasets import Sources
from assignable.pipeline.mirror import mirror
from assignable.workspace.folder import Workspace, read_json, write_json
from assignable.workspace.gate import Decision, decide
from assignable.workspace.history import History
from assignable.workspace.intake import Intake


def run(workspace: Workspace) -> None:
    path, history = workspace.build / "challenger.assignable", History.load(workspace.models)
    challenger = assignable.load(path)
    # Deciding on the newest version again would undo a rollback.
    decided = [history.facts(n)["fingerprint"] for n in (history.latest, history.champion) if n]
    if challenger.fingerprint not in decided:
        intake, board = Intake.of(workspace), read_json(workspace.reports / "leaderboard.json")
        decision = _contest(workspace, history, challenger, intake)
        facts = {
            "fingerprint": challenger.fingerprint,
            "classifier": board["best"],
            "evidence": board["classifiers"][board["best"]] | decision.evidence,
            "intake": asdict(intake),
            "lineage": read_json(workspace.build / "lineage.json"),
        }
        history = history.add(path, facts, decision.action, decision.reason)
    history.install_champion()
    mirror(workspace, history)
    write_json(workspace.build / "registered.json", {"store": workspace.store})


def _contest(workspace: Workspace, history: History, challenger: Diagnoser, intake: Intake) -> Decision:
    if history.champion is None:
        return Decision("promoted", "It is the first version.")
    if intake.proposed:
        return Decision("held", "The process has moved: its baseline is the rows of a lasting alarm.")
    champion, reference = (assignable.load(history.model(n)) for n in (history.champion, history.reference))
    # Beyond the range of params.seed, so that no model was trained or chosen on these windows.
    seed = 2**31 + 1000 * workspace.params.seed + history.latest
    test = Sources.of(workspace).test(seed)
    return decide(challenger, champion, reference.process, test, workspace.params.retraining, seed)
