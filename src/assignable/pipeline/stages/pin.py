"""The process that classifiers are trained on. It follows the baseline only where they would notice.

Classifiers read windows in units of the process that they are used with, so a better estimate of a mean or a
sigma serves them without training. What they have learned is how the variables move together, and in time.
"""

import shutil

from assignable.process.groups import Processes
from assignable.process.likeness import alike
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset
from assignable.workspace.folder import Workspace, file_digest, read_json, write_json
from assignable.workspace.stored_tables import load_table

_OWN = ("windows", "test")


def run(workspace: Workspace) -> None:
    params, inputs, folder = workspace.params, workspace.build / "inputs", workspace.build / "training"
    process = Processes.load(workspace.build / "process.npz").largest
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
