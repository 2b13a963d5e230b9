"""The in-control process of each group, or the only one, from the baseline and the rows taken in since."""

from assignable.diagnoser.fitting import estimate_table
from assignable.process.groups import Processes
from assignable.process.model import Process
from assignable.workspace.folder import Workspace, read_json
from assignable.workspace.stored_tables import load_table


def run(workspace: Workspace) -> None:
    data, inputs = workspace.params.data, workspace.build / "inputs"
    original = read_json(inputs / "facts.json")["original"]
    if data.given and original:
        processes = Processes(Process.given(**data.given.model_dump()))
    else:
        keep, exclude = (data.keep, data.exclude) if original else ((), ())
        processes = estimate_table(load_table(inputs / "baseline.npz"), keep, exclude, data.context)
    processes.save(workspace.build / "process.npz")
