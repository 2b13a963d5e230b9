"""The process that classifiers are trained on. It follows the baseline only where they would notice.

Classifiers read windows in units of the process that they are used with, so a better estimate of a mean or a
sigma serves them without training. What they have learned is how the variables move together, and in time.
"""

from __future__ import annotations

import shutil

import numpy as np

from assignable.arrays import Array
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset
from assignable.workspace.folder import Workspace, file_digest, read_json, write_json
from assignable.workspace.stored_tables import load_table

_NOTICEABLE = 0.2
_OWN = ("windows", "test")


def run(workspace: Workspace) -> None:
    params, inputs, folder = workspace.params, workspace.build / "inputs", workspace.build / "training"
    process = Process.load(workspace.build / "process.npz")
    own = [path for name in _OWN if (path := inputs / f"{name}.npz").exists()]
    # When one of these changes, all classifiers are trained anyway.
    occasion = {
        **params.model_dump(include={"seed", "patterns", "generate"}),
        "given": params.data.given and params.data.given.model_dump(),
        "first_baseline": read_json(inputs / "facts.json")["first_baseline"],
        "labelled": [params.labelled.share, *map(file_digest, own)],
        "code": file_digest(workspace.build / "code.json"),
    }
    record = folder / "occasion.json"
    if (
        record.exists()
        and read_json(record) == occasion
        and alike(Process.load(folder / "process.npz"), process)
    ):
        return
    record.unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    process.save(folder / "process.npz")
    names = load_table(inputs / "baseline.npz").names
    for path in own:
        data = Dataset.load(path)
        windows = data.windows[..., [names.index(name) for name in process.columns]]
        Dataset.labelled(process.adjusted_windows(windows), data.labels).save(folder / path.name)
    write_json(record, occasion)


def alike(one: Process, other: Process) -> bool:
    """Whether no correlation, between variables or from row to row, differs noticeably and beyond chance."""
    forms = {(each.columns, each.subgroup, each.order > 0) for each in (one, other)}
    if len(forms) > 1:
        return False
    ours, theirs = _correlations(one), _correlations(other)
    error = np.sqrt(sum(1 / (each.rows - 3) for each in (one, other) if each.rows))
    # The largest of many errors is this many standard errors, and rarely two and a half more.
    chance = (np.sqrt(2 * np.log(len(ours))) + 2.5) * error
    fisher = np.arctanh(np.clip([ours, theirs], -0.999, 0.999))
    return not ((np.abs(ours - theirs) > _NOTICEABLE) & (np.abs(fisher[0] - fisher[1]) > chance)).any()


def _correlations(process: Process) -> Array:
    p = len(process.names)
    lagged = process.stationary
    serial = np.diag(lagged[:p, p : 2 * p]) / np.diag(lagged)[:p] if process.order else np.zeros(p)
    return np.append(process.correlation[np.triu_indices(p, 1)], serial)
