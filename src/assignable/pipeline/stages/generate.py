"""Independent training, validation and test windows."""

from assignable.pipeline.datasets import SPLITS, Sources
from assignable.workspace.folder import Workspace


def run(workspace: Workspace) -> None:
    sources, seed = Sources.of(workspace), workspace.params.seed
    folder = workspace.build / "datasets"
    folder.mkdir(exist_ok=True)
    for split, data in zip(SPLITS, (*sources.train_and_validation(seed), sources.test(seed)), strict=True):
        data.save(folder / f"{split}.npz")
