"""Specialist networks under a leader network, for small shifts (Barghash, 2015)."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from assignable.arrays import Array, State
from assignable.classifiers.dense import Dense, DenseSettings
from assignable.classifiers.encodings.base import standard_means
from assignable.classifiers.perceptron import Perceptron, train_perceptron
from assignable.errors import InputError
from assignable.faults.patterns import NORMAL
from assignable.monitors.schemes.moving_window import moving_windows
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset, Family, draw_dataset

WINDOW = 32
BEST_MIX = 0.75
TRAINING_WINDOWS = 24_000

_FAULT = "fault"
_ONSETS = np.arange(1, WINDOW - 6)
_FAULTS = {
    "shift": Family("shift", (0.25, 0.5, 0.75, 1, 2, 3, 4), _ONSETS, (-1, 1), label=_FAULT),
    "trend": Family("trend", np.linspace(0.05, 0.25, 9), _ONSETS, (-1, 1), label=_FAULT),
    "cycle": Family("cycle", np.linspace(1, 3, 9), _ONSETS, (-1, 1), periods=(8, 12, 16), label=_FAULT),
}
# The networks see one standardised variable at a time, so they serve any process.
_STANDARD = Process.given(0.0, 1.0)
_SPECIALIST = DenseSettings(scaling="none", hidden=(20,), epochs=40, patience=5)
_LEADER_HIDDEN = (8,)
_WINDOWS_PER_CHUNK = 16_384


def _population(
    patterns: Sequence[str], normal_share: float, windows: int, rows: int, seed: Sequence[int]
) -> Dataset:
    counts = [round(windows * normal_share)] + [round(windows * (1 - normal_share) / len(patterns))] * len(
        patterns
    )
    return draw_dataset(
        _STANDARD, [Family(NORMAL), *map(_FAULTS.__getitem__, patterns)], counts, rows, tuple(seed)
    )


def train_specialist(
    patterns: Sequence[str], normal_share: float = BEST_MIX, windows: int = TRAINING_WINDOWS, seed: int = 0
) -> Perceptron:
    """A network that tells these patterns from normal. Given all, it is the paper's detector of normal."""
    train, validation = (
        _population(patterns, normal_share, count, WINDOW, (seed, part))
        for part, count in enumerate((windows, windows // 4))
    )
    return Dense(_STANDARD, _SPECIALIST, seed).fit(train, validation).network


def train_leader(
    specialists: Sequence[Perceptron], patterns: Sequence[str], windows: int = TRAINING_WINDOWS, seed: int = 0
) -> Perceptron:
    """A network that decides from the last two outputs of each specialist."""

    def examples(count: int, part: int) -> tuple[Array, Array]:
        data = _population(patterns, BEST_MIX, count, WINDOW + 1, (seed, part))
        series = data.windows[:, :, 0, 0].astype(np.float32)
        outputs = _outputs(specialists, np.stack([series[:, :-1], series[:, 1:]], axis=1))
        return outputs.reshape(len(data), -1), (data.labels == NORMAL).astype(int)

    return train_perceptron(
        examples(windows, 2), examples(windows // 4, 3), _LEADER_HIDDEN, epochs=20, patience=3, seed=seed
    )[0]


def _log_odds(network: Perceptron, inputs: Array) -> Array:
    """Of a fault, which is class 0 as it sorts before normal."""
    logits = network.logits(inputs.reshape(-1, inputs.shape[-1]))
    return (logits[:, 0] - logits[:, 1]).reshape(inputs.shape[:-1])


def _outputs(specialists: Sequence[Perceptron], windows: Array) -> Array:
    """Each specialist's probability of a fault, on a new last axis."""
    return np.stack(
        [0.5 + 0.5 * np.tanh(_log_odds(network, windows) / 2) for network in specialists], axis=-1
    )


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Scores -log(1 - output) in the worst variable, where the output is the probability of a fault.

    Attributes:
        leader: None lets the first specialist decide alone.
        decisions: how many consecutive outputs must pass the limit. The score is the lowest of them.
    """

    process: Process
    specialists: tuple[Perceptron, ...]
    leader: Perceptron | None = None
    decisions: int = 2

    @classmethod
    def build(cls, process: Process, patterns: tuple[str, ...], seed: int) -> Self:
        """The paper's ensemble V, or VI when only shifts are looked for."""
        known = [name for name in _FAULTS if name in patterns]
        if not known:
            raise InputError(
                f"The ensemble monitor looks only for {', '.join(_FAULTS)}; patterns names none."
            )
        subjects = [known, *([name] for name in known)]
        specialists = tuple(train_specialist(names, seed=8 * seed + k) for k, names in enumerate(subjects))
        return cls(process, specialists, train_leader(specialists, known, seed=seed))

    def score(self, streams: Array, state: State | None = None) -> tuple[Array, State]:
        runs, length, _, p = streams.shape
        scores, state = np.empty((runs, length)), dict(state or {})
        step = max(_WINDOWS_PER_CHUNK // (runs * p), 8)
        for start in range(0, length, step):
            scores[:, start : start + step] = self._score(streams[:, start : start + step], state)
        return scores, state

    def _score(self, streams: Array, state: State) -> Array:
        spread = np.sqrt(np.diag(self.process.stationary)[: streams.shape[3]])
        series = (standard_means(self.process, streams) / spread).astype(np.float32)
        windows, state["rows"] = moving_windows(series, WINDOW, state.get("rows"))
        windows = np.ascontiguousarray(windows.swapaxes(2, 3))
        if self.leader is None:
            odds = _log_odds(self.specialists[0], windows)
        else:
            pairs, state["outputs"] = moving_windows(
                _outputs(self.specialists, windows), 2, state.get("outputs")
            )
            odds = _log_odds(self.leader, pairs.swapaxes(2, 3).reshape(*series.shape, -1))
        recent, state["scores"] = moving_windows(np.logaddexp(0, odds), self.decisions, state.get("scores"))
        return recent.min(axis=2).max(axis=2)

    def save(self, folder: Path) -> None:
        facts = {
            "specialists": len(self.specialists),
            "led": self.leader is not None,
            "decisions": self.decisions,
        }
        (folder / "ensemble.json").write_text(json.dumps(facts), encoding="utf-8")
        for k, network in enumerate(filter(None, (*self.specialists, self.leader))):
            network.save(folder / f"network{k}.npz")

    @classmethod
    def load(cls, folder: Path, process: Process) -> Self:
        facts = json.loads((folder / "ensemble.json").read_bytes())
        count = facts["specialists"]
        networks = [Perceptron.load(folder / f"network{k}.npz") for k in range(count + facts["led"])]
        return cls(
            process, tuple(networks[:count]), networks[count] if facts["led"] else None, facts["decisions"]
        )
