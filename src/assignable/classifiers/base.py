"""What every classifier offers."""

from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

from assignable.arrays import Array
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset


class Classifier(Protocol):
    """Names the pattern in raw windows. It owns its encoder and scaler.

    Attributes:
        Settings: a frozen dataclass of its hyperparameters.
        classes: the labels, in the order of `predict_proba`'s columns.
        window: the rows it expects; None for any number.
    """

    Settings: ClassVar[type]
    settings: Any
    classes: tuple[str, ...]
    window: int | None

    def __init__(self, process: Process, settings: Any, seed: int) -> None: ...

    @classmethod
    def import_libraries(cls) -> None:
        """Load what `fit` would, for a caller who times the training."""
        ...

    def fit(self, train: Dataset, validation: Dataset) -> Self: ...

    def predict_proba(self, windows: Array) -> Array:
        """Probabilities (n, classes) for windows (n, time, subgroup, variables) in data units."""
        ...

    def save(self, folder: Path) -> None: ...

    @classmethod
    def load(cls, folder: Path, process: Process) -> Self: ...
