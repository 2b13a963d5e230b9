"""The comparison: choose on validation data, report on test data."""

from __future__ import annotations

from typing import Any

import numpy as np

import assignable
from assignable.classifiers.choice import clearly_better
from assignable.classifiers.registry import load_classifier
from assignable.errors import InputError
from assignable.pipeline.lineage import lineage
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
    best = next(iter(ranked))
    detector = assignable.load(workspace.build / "detector" / "detector.assignable")
    challenger = detector.with_classifier(load_classifier(folder / best / "model", detector.process))
    challenger.save(workspace.build / "challenger.assignable")
    write_json(workspace.build / "lineage.json", lineage(workspace))
    board = {name: _metrics(scores) for name, scores in ranked.items()}
    write_json(
        workspace.reports / "leaderboard.json", {"best": best, "classifiers": board, "left_out": left_out}
    )


def _safest(workspace: Workspace) -> str | None:
    """The classifier that holds up best beyond its validation data. A mixture of sources has none."""
    if workspace.params.labelled.alone:
        return "rocket"
    return None if (workspace.build / "labelled" / "windows.npz").exists() else "likelihood"


def rank(scores: dict[str, Any], safest: str | None = None) -> dict[str, Any]:
    """Best first, by validation data alone: macro F1, then the Brier score.

    A lead of a few windows may be luck, so only those that are clearly better come before `safest`.
    """
    hits = {name: np.array([*found["validation"]["hits"]]) == "1" for name, found in scores.items()}

    def place(name: str) -> tuple[bool, float, float]:
        level = safest in hits and name != safest and not clearly_better(hits[name], hits[safest])
        return level, -scores[name]["validation"]["macro_f1"], scores[name]["validation"]["brier"]

    return {name: scores[name] for name in sorted(scores, key=place)}


def _metrics(scores: dict[str, Any]) -> dict[str, float]:
    """The same names for every classifier."""
    return {
        **{f"{split}_{name}": scores[split][name] for split in ("validation", "test") for name in _SCORES},
        **{f"test_recall_{label}": recall for label, recall in scores["test"]["recall"].items()},
        **{name: scores[name] for name in ("train_seconds", "latency_ms", "windows")},
    }
