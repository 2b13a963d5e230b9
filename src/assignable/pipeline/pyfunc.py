"""Our models behind `mlflow.pyfunc.load_model`, which calls `_load_pyfunc` on the logged files."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

import assignable
from assignable.arrays import Array
from assignable.classifiers.base import Classifier
from assignable.classifiers.registry import load_classifier, predict
from assignable.diagnoser.groups.result import GroupedResult
from assignable.incidents.incident import gravest_first
from assignable.pipeline.datasets import load_split
from assignable.process.model import Process
from assignable.specifications.conformance import rows_outside
from assignable.tables.table import ONE_TO_A_ROW
from assignable.workspace.folder import Workspace

if TYPE_CHECKING:
    from assignable.diagnoser.model import Diagnoser


@dataclass(frozen=True)
class DiagnoserModel:
    """Measurements in; for each row (or subgroup) its score and the gravest incident that it is in, out."""

    diagnoser: Diagnoser

    def predict(self, rows: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        result = self.diagnoser.diagnose(rows)
        words = np.full((len(result.score), 3), ["normal", "", ""], dtype=object)
        groups = result.groups if isinstance(result, GroupedResult) else ()
        members: dict[str | None, Array] = {None: np.arange(len(words))}
        members |= {group.name: group.rows for group in groups}
        for incident in (result.incidents[index] for index in gravest_first(result.incidents)[::-1]):
            names = ", ".join(finding.name for finding in incident.variables)
            rows = members[incident.group]
            start, stop = rows.searchsorted([incident.onset_row - 1, incident.end_row or len(words)])
            words[rows[start:stop]] = incident.pattern, names, incident.severity
        answer = result.scores.assign(pattern=words[:, 0], variables=words[:, 1], severity=words[:, 2])
        if self.diagnoser.specs:
            answer["out_of_spec"] = rows_outside(result.table, result.specs).astype(int)
        return answer


@dataclass(frozen=True)
class ClassifierModel:
    """Windows (n, time, subgroup, variables) in; their labels out."""

    classifier: Classifier

    def predict(self, windows: Array, params: Any = None) -> Array:
        return predict(self.classifier, windows)


def _load_pyfunc(path: str) -> DiagnoserModel | ClassifierModel:
    if Path(path).is_file():
        return DiagnoserModel(assignable.load(path))
    return ClassifierModel(load_classifier(Path(path) / "model", Process.load(Path(path) / "process.npz")))


def packed_classifier(workspace: Workspace, name: str, folder: Path) -> tuple[Path, Array, Array]:
    """A folder for `_load_pyfunc`, with an input and an answer from which to infer the signature."""
    shutil.copytree(workspace.build / "classifiers" / name / "model", folder / "model")
    shutil.copy(workspace.build / "training" / "process.npz", folder)
    example = load_split(workspace, "test")[:1]
    return folder, example.windows, example.labels


def packed_diagnoser(path: Path) -> tuple[Path, pd.DataFrame, pd.DataFrame]:
    """The same for a saved Diagnoser."""
    diagnoser = assignable.load(path)
    layout = diagnoser.layout
    rows = pd.DataFrame(np.zeros((1, len(layout.columns))), columns=list(layout.columns))
    if isinstance(layout.subgroup, str) and layout.subgroup != ONE_TO_A_ROW:
        rows[layout.subgroup] = ""
    rows = rows.assign(**dict.fromkeys(layout.by or (), ""))
    answer = {
        "row": [1],
        "score": 0.0,
        "limit": 0.0,
        "alarm": 0,
        **({"group": ""} if layout.by else {}),
        "pattern": "",
        "variables": "",
        "severity": "",
        **({"out_of_spec": 0} if diagnoser.specs else {}),
    }
    return path, rows, pd.DataFrame(answer)
