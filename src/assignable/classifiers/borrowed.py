"""One trained classifier in the service of several groups."""

from typing import Any

from assignable.arrays import Array
from assignable.classifiers.base import Classifier
from assignable.process.model import Process


class Borrowed:
    """It answers for `process` as `lender` does for `own`, by putting windows into that one's units."""

    def __init__(self, lender: Classifier, own: Process, process: Process) -> None:
        self.lender, self.own, self.process = lender, own, process

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "lender"), name)

    def predict_proba(self, windows: Array) -> Array:
        return self.lender.predict_proba(self.process.standardise(windows) * self.own.sigma + self.own.mean)
