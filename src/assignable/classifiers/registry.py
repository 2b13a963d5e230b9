"""The classifiers that a user can choose by name. A new one takes a line here."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.base import Classifier
from assignable.classifiers.settings import checked
from assignable.errors import InputError, one_of
from assignable.process.model import Process

CLASSIFIERS = {
    "likelihood": "assignable.classifiers.likelihood:LikelihoodClassifier",
    "random_forest": "assignable.classifiers.forests:RandomForest",
    "svc": "assignable.classifiers.svc:Svc",
    "tsf": "assignable.classifiers.forests:TimeSeriesForest",
    "cnn1d": "assignable.classifiers.cnn:Cnn1d",
    "mcdcnn": "assignable.classifiers.cnn:Mcdcnn",
    "signed_cnn": "assignable.classifiers.signed_cnn:SignedCnn",
    "rocket": "assignable.classifiers.rocket:Rocket",
    "dense": "assignable.classifiers.dense:Dense",
    "wishart": "assignable.classifiers.wishart:Wishart",
    "pooled_cnn": "assignable.classifiers.pooled_cnn:PooledCnn",
    "cnn_gwosvm": "assignable.classifiers.pooled_cnn:CnnGwoSvm",
    "tdnn": "assignable.classifiers.tdnn:Tdnn",
    "mars": "assignable.classifiers.mars:Mars",
}


def classifier_class(name: str) -> type[Classifier]:
    return resolve_name(CLASSIFIERS[one_of(CLASSIFIERS, name, "classifier")])


def classifier_name(classifier: Classifier) -> str:
    classifier = getattr(classifier, "lender", classifier)
    path = f"{type(classifier).__module__}:{type(classifier).__name__}"
    return next(name for name, known in CLASSIFIERS.items() if known == path)


def classifier_settings(name: str, values: Mapping[str, Any]) -> Any:
    """The named classifier's Settings, checked. Imports no model library."""
    kind = classifier_class(name)
    try:
        return checked(kind.Settings, values)
    except InputError as error:
        raise InputError(f"Classifier {name}: {error}") from error


def make_classifier(name: str, process: Process, seed: int = 0, **settings: Any) -> Classifier:
    return classifier_class(name)(process, classifier_settings(name, settings), seed)


def save_classifier(classifier: Classifier, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "kind.txt").write_text(classifier_name(classifier), encoding="utf-8")
    classifier.save(folder)


def load_classifier(folder: Path, process: Process) -> Classifier:
    return classifier_class((folder / "kind.txt").read_text(encoding="utf-8")).load(folder, process)


def predict(classifier: Classifier, windows: Array) -> Array:
    """The most probable label of each window."""
    return np.asarray(classifier.classes)[classifier.predict_proba(windows).argmax(axis=1)]
