"""What all classifiers that learn from labelled windows have in common."""

import json
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.encoded import BATCH, encode
from assignable.classifiers.probability import fit_sharpness, log_softmax, merit
from assignable.classifiers.settings import Scaling, candidates
from assignable.errors import InputError
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset

FORMAT = 1
_FACTS = "learner.json"


@dataclass(frozen=True, eq=False)
class Examples:
    """Encoded and scaled windows, one array for each input of the model, and their class numbers."""

    inputs: list[Array]
    targets: Array


class Learner(ABC):
    """Encodes, scales, searches settings, calibrates and stores. A subclass supplies the model.

    Attributes:
        history: learning curves, name -> one value per epoch or step; empty where a model has none.
        trained_on: how many windows the model saw.
        libraries: the modules that training imports.
    """

    Settings: ClassVar[type]
    libraries: ClassVar[tuple[str, ...]] = ()

    def __init__(self, process: Process, settings: Any, seed: int = 0) -> None:
        self.process, self.settings, self.seed = process, settings, seed
        self.classes: tuple[str, ...] = ()
        self.window: int | None = None
        self.history: dict[str, list[float]] = {}
        self.trained_on = 0
        self._scalers: list[list[list[float]]] = []
        self._sharpness = 1.0

    @classmethod
    def import_libraries(cls) -> None:
        for name in cls.libraries:
            import_module(name)

    @abstractmethod
    def _fit(self, train: Examples, validation: Examples) -> None: ...

    @abstractmethod
    def _scores(self, inputs: list[Array]) -> Array:
        """Shape (n, classes): log probabilities, up to a factor and a constant for each window."""

    @abstractmethod
    def _save(self, folder: Path) -> None: ...

    @abstractmethod
    def _load(self, folder: Path) -> None: ...

    def fit(self, train: Dataset, validation: Dataset) -> Self:
        if not self.settings.search:
            self._train(train, validation)
            return self
        trials = (type(self)(self.process, point, self.seed) for point in candidates(self.settings))
        best = max(trials, key=lambda trial: trial._train(train, validation))
        vars(self).update(vars(best))
        return self

    def _train(self, train: Dataset, validation: Dataset) -> tuple[float, float]:
        """Fit with the present settings, and give their merit on the validation data."""
        self.classes = train.classes
        if len(self.classes) < 2:
            raise InputError("Training needs windows of at least two classes.")
        train, self.trained_on = _capped(train, self.settings.windows)
        labels = train.labels[: self.trained_on]
        usable = np.isin(validation.labels, self.classes)
        if not usable.any():
            raise InputError("Training needs validation windows of the classes that it learns.")
        self.window = train.windows.shape[1]
        self._check(train.windows)
        self._check(validation.windows)

        encodings = self.settings.encodings
        seen = [encode(encoding, self.process, train, len(labels)) for encoding in encodings]
        held = [encode(encoding, self.process, validation)[usable] for encoding in encodings]
        self._scalers = [_fit_scaler(values, self.settings.scaling) for values in seen]
        held_out = Examples(self._scaled(held), np.searchsorted(self.classes, validation.labels[usable]))
        self._fit(Examples(self._scaled(seen), np.searchsorted(self.classes, labels)), held_out)

        batches = range(0, len(held_out.targets), BATCH)
        scores = np.concatenate([self._scores([x[k : k + BATCH] for x in held_out.inputs]) for k in batches])
        self._sharpness = fit_sharpness(scores, held_out.targets)
        return merit(scores, held_out.targets)

    def predict_proba(self, windows: Array) -> Array:
        self._check(windows)
        scores = np.empty((len(windows), len(self.classes)))
        for start in range(0, len(windows), BATCH):
            batch = windows[start : start + BATCH]
            inputs = [encoding(self.process, batch) for encoding in self.settings.encodings]
            scores[start : start + BATCH] = self._scores(self._scaled(inputs))
        return np.exp(log_softmax(scores * self._sharpness))

    def _check(self, windows: Array) -> None:
        if self.window is None:
            raise InputError("This classifier has not been trained: call fit first.")
        p = len(self.process.names)
        if windows.ndim != 4 or (windows.shape[1], windows.shape[3]) != (self.window, p):
            raise InputError(
                f"This classifier takes windows of shape (n, {self.window} rows, subgroup, {p} variables), "
                f"not {windows.shape}."
            )

    def _scaled(self, inputs: list[Array]) -> list[Array]:
        if self.settings.scaling == "none":
            return inputs
        scalers = (np.array(scaler, dtype=np.float32) for scaler in self._scalers)
        return [
            (_compressed(values, self.settings.scaling) - centre) / spread
            for values, (centre, spread) in zip(inputs, scalers, strict=True)
        ]

    def save(self, folder: Path) -> None:
        facts = {
            "format": FORMAT,
            "settings": asdict(self.settings),
            "seed": self.seed,
            "classes": self.classes,
            "window": self.window,
            "history": self.history,
            "trained_on": self.trained_on,
            "scalers": self._scalers,
            "sharpness": self._sharpness,
        }
        (folder / _FACTS).write_text(json.dumps(facts), encoding="utf-8")
        self._save(folder)

    @classmethod
    def load(cls, folder: Path, process: Process) -> Self:
        facts = json.loads((folder / _FACTS).read_bytes())
        if facts["format"] != FORMAT:
            raise InputError(
                f"The classifier was saved in format {facts['format']}; this version reads format {FORMAT}."
            )
        learner = cls(process, cls.Settings(**facts["settings"]), facts["seed"])
        learner.classes, learner.window = tuple(facts["classes"]), facts["window"]
        learner.history, learner.trained_on = facts["history"], facts["trained_on"]
        learner._scalers, learner._sharpness = facts["scalers"], facts["sharpness"]
        try:
            learner._load(folder)
            # Arrays that do not fit together should fail now, and not in the midst of an incident.
            level = np.tile(process.mean, (1, facts["window"], process.subgroup, 1))
            if not np.isfinite(learner.predict_proba(level)).all():
                raise ValueError("It gives no probabilities.")
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError("The saved classifier is damaged.") from error
        return learner


def flat(inputs: list[Array]) -> Array:
    """The model's one input as a table, a row for each window."""
    (values,) = inputs
    return values.reshape(len(values), -1)


def _capped(data: Dataset, most: int | None) -> tuple[Dataset, int]:
    """The data, and how many of its first windows to train on.

    If those would give a class under half its share, as when windows are sorted by class, the classes
    take turns. Otherwise the order is kept, and with it any stored encodings.
    """
    _, classes, totals = np.unique(data.labels, return_inverse=True, return_counts=True)
    count = min(max(most or len(data), len(totals)), len(data))
    if (np.bincount(classes[:count], minlength=len(totals)) >= totals * count / len(data) / 2).all():
        return data, count
    turns = np.empty(len(data))
    turns[np.argsort(classes, kind="stable")] = np.concatenate([np.arange(total) / total for total in totals])
    return data[np.argsort(turns, kind="stable")[:count]], count


def _compressed(values: Array, scaling: Scaling) -> Array:
    return np.copysign(np.sqrt(np.abs(values)), values) if scaling == "root" else values


def _fit_scaler(values: Array, scaling: Scaling) -> list[list[float]]:
    channels = _compressed(values, scaling).reshape(-1, values.shape[-1])
    spread = channels.std(axis=0, dtype=float)
    return [channels.mean(axis=0, dtype=float).tolist(), np.where(spread > 1e-9, spread, 1.0).tolist()]
