"""The windows of a workspace: simulated, the user's own, or both."""

from dataclasses import dataclass

from assignable.errors import InputError
from assignable.pipeline.splits import hold_out, mixed, shuffled
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset, default_families, draw_dataset
from assignable.workspace.folder import Workspace
from assignable.workspace.params import Params

SPLITS = ("train", "validation", "test")
HELD_OUT = 0.2
_FEWEST = 1000


@dataclass(frozen=True)
class Sources:
    """`own` and `own_test` are the user's labelled windows, if there are any."""

    params: Params
    process: Process
    own: Dataset | None = None
    own_test: Dataset | None = None

    @classmethod
    def of(cls, workspace: Workspace) -> Sources:
        paths = (workspace.build / "training" / f"{name}.npz" for name in ("windows", "test"))
        own, own_test = (Dataset.load(path) if path.exists() else None for path in paths)
        return cls(workspace.params, training_process(workspace), own, own_test)

    @property
    def held_out(self) -> Dataset | None:
        """The user's windows that no classifier is trained or chosen on."""
        if self.own_test is not None or self.own is None:
            return self.own_test
        return hold_out(self.own, HELD_OUT, "test")[1]

    def test(self, seed: int) -> Dataset:
        if self.own_test is not None:
            return self.own_test
        parts = [] if self.params.labelled.alone else [self._simulated("test", seed)]
        if (held_out := self.held_out) is not None:
            parts.append(held_out)
        if not len(test := Dataset.join(parts)):
            raise InputError("There are too few labelled windows to test on. Give at least three of a class.")
        return test

    def train_and_validation(self, seed: int) -> tuple[Dataset, Dataset]:
        """A user's windows alone leave the validation set empty: they are cross-validated instead."""
        own = self.own
        if own is None:
            return self._simulated("train", seed), self._simulated("validation", seed)
        if self.own_test is None:
            own = hold_out(own, HELD_OUT, "test")[0]
        if self.params.labelled.alone:
            return shuffled(own, seed), own[:0]
        own, held = hold_out(own, HELD_OUT, "validation")
        train = mixed(self._simulated("train", seed), own, self.params.labelled.share, seed)
        return train, Dataset.join([held, self._simulated("validation", seed)])

    def _simulated(self, split: str, seed: int) -> Dataset:
        settings, process = self.params.generate, self.process
        own = self.own if self.own is not None else self.own_test
        rows = settings.window if own is None else own.windows.shape[1]
        room = max(settings.max_values // (rows * process.subgroup * len(process.names)), _FEWEST)
        families = default_families(rows, self.params.patterns, settings.several)
        return draw_dataset(
            process, families, min(getattr(settings, split), room), rows, (seed, SPLITS.index(split))
        )


def training_process(workspace: Workspace) -> Process:
    return Process.load(workspace.build / "training" / "process.npz")


def load_split(workspace: Workspace, split: str) -> Dataset:
    return Dataset.load(workspace.build / "datasets" / f"{split}.npz")
