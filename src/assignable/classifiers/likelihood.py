"""Names a window's pattern by Bayes' rule. It needs no training."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from assignable.arrays import Array, load_arrays, save_arrays
from assignable.errors import InputError
from assignable.faults.patterns import NORMAL, PATTERNS, chosen_patterns
from assignable.likelihood.evidence import Evidence, MatchedFilter, Windows
from assignable.likelihood.prior import Prior
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset

LONGEST_WINDOW = 512
_VALUES_PER_BATCH = 400_000


@dataclass(frozen=True)
class LikelihoodSettings:
    """
    Attributes:
        patterns: the faults looked for; None for all, or after `fit` for those in the training windows.
        learn_prior: whether `fit` learns which sizes, onsets, periods and variables to expect.
    """

    patterns: tuple[str, ...] | None = None
    learn_prior: bool = True

    def __post_init__(self) -> None:
        chosen_patterns(self.patterns)


class LikelihoodClassifier:
    """Sums the likelihood of a window over direction, onset, size and period, for each pattern.

    Untrained, its classes are normal, the patterns and `unknown`. After `fit` they are the data's labels:
    each (pattern, direction of change) votes for the labels that it came with in training.
    """

    Settings: ClassVar[type] = LikelihoodSettings
    window: int | None = None

    def __init__(self, process: Process, settings: Any = None, seed: int = 0) -> None:
        self.process, self.settings = process, settings or LikelihoodSettings()
        self.matcher = MatchedFilter.of(
            process, Prior.broad(process, chosen_patterns(self.settings.patterns))
        )
        self.classes: tuple[str, ...] = (*self.matcher.prior.patterns, NORMAL)
        self.votes = np.repeat(np.eye(len(self.classes))[None], 2, axis=0)

    @classmethod
    def import_libraries(cls) -> None:
        """It needs none."""

    def fit(self, train: Dataset, validation: Dataset) -> Self:
        simulated = train[train.patterns != ""]
        seen = [name for name in PATTERNS if name in simulated.patterns]
        all_known = len(simulated) == len(train)
        prior = Prior.broad(
            self.process, chosen_patterns(self.settings.patterns or (all_known and seen) or None)
        )
        self.matcher = MatchedFilter.of(
            self.process, prior.learned_from(simulated) if self.settings.learn_prior else prior
        )
        self.classes, names = train.classes, np.array([*prior.patterns, NORMAL])
        lead = np.take_along_axis(train.sizes, (train.sizes != 0).argmax(axis=1)[:, None], axis=1)
        truth = train.patterns[:, None] == names
        cells = 1.0 * np.stack([truth & (lead >= 0), truth & (lead < 0)], axis=1)
        if not all_known:
            cells[train.patterns == ""] = self._cells(train.windows[train.patterns == ""], signed=True)
        counts = np.einsum("nsp,nl->spl", cells, train.labels[:, None] == np.array(self.classes))
        # A direction that training never showed takes the other one's labels.
        counts += 1e-6 * counts.sum(axis=0) + 1e-12
        self.votes = counts / counts.sum(axis=2, keepdims=True)
        return self

    def predict_proba(self, windows: Array) -> Array:
        signed = not np.allclose(self.votes[0], self.votes[1], atol=1e-4)
        return np.tensordot(self._cells(windows, signed), self.votes)

    def evidence(self, windows: Array) -> Iterator[tuple[Windows, Evidence]]:
        """The evidence in windows (n, time, subgroup, variables), a batch at a time."""
        n, rows, _, p = windows.shape
        if rows > LONGEST_WINDOW:
            raise InputError(f"A window may have at most {LONGEST_WINDOW} rows, not {rows}.")
        onsets = self.matcher.prior.onset_weights(rows)
        step = max(_VALUES_PER_BATCH // (rows * rows * (p + 2)), 1)
        for start in range(0, n, step):
            batch = Windows.of(self.process, windows[start : start + step])
            yield batch, self.matcher.weigh(batch, onsets)

    def _cells(self, windows: Array, signed: bool) -> Array:
        """Probabilities (n, up or down, patterns and normal)."""
        prior = self.matcher.prior
        parts = [np.zeros((0, 2, len(prior.shares)))]
        for _, evidence in self.evidence(windows):
            posterior = evidence.posterior(prior.shares[-1])
            down = np.zeros_like(posterior)
            if signed:
                for window, index in np.argwhere(posterior[:, :-1] > 1e-3):
                    down[window, index] = evidence.best(window, prior.patterns[index]).sign < 0
            parts.append(np.stack([posterior * (1 - down), posterior * down], axis=1))
        return np.concatenate(parts)

    def save(self, folder: Path) -> None:
        extras = {"classes": self.classes, "votes": self.votes, "learn_prior": self.settings.learn_prior}
        save_arrays(folder / "likelihood.npz", asdict(self.matcher.prior) | extras)

    @classmethod
    def load(cls, folder: Path, process: Process) -> Self:
        saved: dict[str, Any] = load_arrays(folder / "likelihood.npz")
        patterns = tuple(saved.pop("patterns").tolist())
        loaded = cls(process, LikelihoodSettings(patterns[:-1], bool(saved.pop("learn_prior"))))
        loaded.classes, loaded.votes = tuple(saved.pop("classes").tolist()), saved.pop("votes")
        two_sided = float(saved.pop("two_sided"))
        loaded.matcher = MatchedFilter.of(process, Prior(patterns, **saved, two_sided=two_sided))
        if (
            loaded.matcher.prior.reach.shape != (saved["directions"].shape[1] + 1,)
            or len(saved["shares"]) != len(patterns) + 1
        ):
            raise ValueError("The prior's arrays do not agree.")
        return loaded
