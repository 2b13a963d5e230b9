"""The in-control process, from the baseline and the rows taken in since."""

from __future__ import annotations

from assignable.process.estimation import estimate
from assignable.process.model import Process
from assignable.tables.context import read_with_context
from assignable.workspace.folder import Workspace, read_json
from assignable.workspace.stored_tables import load_table


def run(workspace: Workspace) -> None:
    data, inputs = workspace.params.data, workspace.build / "inputs"
    original = read_json(inputs / "facts.json")["original"]
    if data.given and original:
        process = Process.given(**data.given.model_dump())
    else:
        keep, exclude = (data.keep, data.exclude) if original else ((), ())
        whole, context = read_with_context(load_table(inputs / "baseline.npz"), data.context)
        process = estimate(whole.values, whole.names, keep, exclude, context, whole.stamps)
    process.save(workspace.build / "process.npz")
