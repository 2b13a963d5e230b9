"""The classifiers that a user can choose by name. A new one takes a line here."""

from __future__ import annotations

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from assignable.classifiers.base import Classifier
from assignable.errors import InputError
from assignable.process.model import Process

CLASSIFIERS = {
    "likelihood": "assignable.classifiers.likelihood:LikelihoodClassifier",
}


def classifier_class(name: str) -> type[Classifier]:
    if name not in CLASSIFIERS:
        raise InputError(f"There is no classifier {name!r}. Choose from: {', '.join(CLASSIFIERS)}.")
    return resolve_name(CLASSIFIERS[name])


def classifier_name(classifier: Classifier) -> str:
    path = f"{type(classifier).__module__}:{type(classifier).__name__}"
    return next(name for name, known in CLASSIFIERS.items() if known == path)


def make_classifier(name: str, process: Process, seed: int = 0, **settings: Any) -> Classifier:
    kind = classifier_class(name)
    return kind(process, kind.Settings(**settings), seed)


def save_classifier(classifier: Classifier, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "kind.txt").write_text(classifier_name(classifier), encoding="utf-8")
    classifier.save(folder)


def load_classifier(folder: Path, process: Process) -> Classifier:
    return classifier_class((folder / "kind.txt").read_text(encoding="utf-8")).load(folder, process)
