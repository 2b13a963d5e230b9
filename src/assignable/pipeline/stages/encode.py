"""What the classifiers read of the windows, computed once for all of them."""

from assignable.classifiers.encoded import save_encoded
from assignable.classifiers.encodings.registry import named_encoding
from assignable.pipeline.datasets import load_split, training_process
from assignable.workspace.folder import Workspace

# A recurrence plot grows with the square of the window.
_MOST_BYTES = 100_000_000


def run(workspace: Workspace) -> None:
    process = training_process(workspace)
    for split in ("train", "validation"):
        data, folder = load_split(workspace, split), workspace.build / "encoded" / split
        folder.mkdir(parents=True, exist_ok=True)
        for name, count in workspace.params.encode.items() if len(data) else ():
            encoding = named_encoding(name)
            room = max(_MOST_BYTES // encoding(process, data.windows[:1]).nbytes, 1)
            save_encoded(folder / f"{name}.npz", encoding, process, data, min(count, room))
