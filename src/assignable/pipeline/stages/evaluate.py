"""The comparison: choose on validation data, report on test data."""

from typing import Any

import numpy as np

from assignable.classifiers.choice import clearly_better
from assignable.errors import InputError
from assignable.workspace.folder import Workspace, read_json, write_json

_SCORES = ("accuracy", "macro_f1", "brier")


def run(workspace: Workspace) -> None:
    folder = workspace.build / "classifiers"
    found = {name: read_json(folder / name / "scores.json") for name in workspace.params.classifiers}
    left_out = {name: scores["left_out"] for name, scores in found.items() if "left_out" in scores}
    ranked = rank(
        {name: scores for name, scores in found.items() if name not in left_out}, _safest(workspace)
    )
    if not ranked:
        reasons = " ".join(f"{name}: {reason}" for name, reason in left_out.items())
        raise InputError(f"No classifier could learn the labelled windows. {reasons}")
    board = {name: _metrics(scores) for name, scores in ranked.items()}
    choice = {"best": next(iter(ranked)), "why": why_first(ranked, _safest(workspace))}
    write_json(workspace.reports / "leaderboard.json", choice | {"classifiers": board, "left_out": left_out})


def _safest(workspace: Workspace) -> str | None:
    """The classifier that holds up best beyond its validation data. A mixture of sources has none."""
    if workspace.params.labelled.alone:
        return "rocket"
    return None if (workspace.build / "training" / "windows.npz").exists() else "likelihood"


def rank(scores: dict[str, Any], safest: str | None = None) -> dict[str, Any]:
    """Best first, by validation data alone: macro F1, then the Brier score.

    A lead of a few windows may be luck, so only those that are clearly better come before `safest`.
    """
    hits = {name: np.array([*found["validation"]["hits"]]) == "1" for name, found in scores.items()}

    def place(name: str) -> tuple[bool, float, float]:
        level = safest in hits and name != safest and not clearly_better(hits[name], hits[safest])
        return level, -scores[name]["validation"]["macro_f1"], scores[name]["validation"]["brier"]

    return {name: scores[name] for name in sorted(scores, key=place)}


def why_first(ranked: dict[str, Any], safest: str | None) -> str:
    f1 = {name: scores["validation"]["macro_f1"] for name, scores in ranked.items()}
    best, *others = f1
    if not others:
        return f"{best} is the only classifier, with macro F1 {f1[best]:.4f} on validation windows."
    rival = max(others, key=f1.__getitem__)
    scores = f"{f1[best]:.4f} against {f1[rival]:.4f} for {rival}"
    if f1[rival] <= f1[best]:
        words = f"{best} won with the best macro F1 on validation data, {scores}."
    elif best == safest:
        words = f"{best} won as the safest: none beat it beyond chance on validation data (F1 {scores})."
    else:
        words = f"{best} won as the best that clearly beat {safest} on validation data (F1 {scores})."
    return f"{words} Test figures are only reported: choosing by them would flatter the winner."


def _metrics(scores: dict[str, Any]) -> dict[str, float]:
    """The same names for every classifier."""
    return {
        **{f"{split}_{name}": scores[split][name] for split in ("validation", "test") for name in _SCORES},
        **{f"test_recall_{label}": recall for label, recall in scores["test"]["recall"].items()},
        **{name: scores[name] for name in ("train_seconds", "latency_ms", "windows")},
    }
