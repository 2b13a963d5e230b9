"""Two networks, on raw data and on features, whose summed outputs name a shift (Masood and Hassan, 2014)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Self

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.dense import Dense, DenseSettings
from assignable.classifiers.encodings.base import Encoding, standard_means
from assignable.faults.patterns import NORMAL
from assignable.monitors.schemes.sources import source_label
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset, Family, draw_dataset

WINDOW = 24
_SMOOTHINGS = np.array([0.25, 0.20, 0.15, 0.10])
_SIZES = np.arange(1, 3.1, 0.25)
# The paper trains on 1,500 normal windows for every 8,600 shifted ones.
_NORMAL_SHARE = 1500 / 10_100


@dataclass(frozen=True)
class ShiftFeatures:
    """Seven for each variable: four last EWMAs, the mean, mean × deviation and mean × mean square."""

    def __call__(self, process: Process, windows: Array) -> Array:
        values = standard_means(process, windows).transpose(0, 2, 1).reshape(-1, windows.shape[1])
        rows = values.shape[1]
        averages = values @ (_SMOOTHINGS * (1 - _SMOOTHINGS) ** np.arange(rows)[::-1, None])
        mean, square = values.mean(axis=1), np.einsum("nt,nt->n", values, values) / rows
        deviation = np.sqrt(np.maximum(square - mean**2, 0) * rows / (rows - 1))
        features = np.column_stack([averages, mean, mean * deviation, mean * square])
        return features.reshape(len(windows), -1).astype(np.float32)


@dataclass(frozen=True)
class FeatureSettings(DenseSettings):
    @property
    def encodings(self) -> tuple[Encoding, ...]:
        return (ShiftFeatures(),)


class FeatureNetwork(Dense):
    Settings = FeatureSettings


def shift_families(process: Process) -> list[Family]:
    """Each variable alone and all together, up and down. A larger shift starts later in its window.

    Variables that move together differ by at most one step of size, as in the paper's Table 1.
    """
    families = []
    for direction, sign, step in product(process.directions.T, (1, -1), range(len(_SIZES))):
        moved = np.flatnonzero(direction)
        sources = _SIZES[step] * direction[None]
        if len(moved) > 1 and step:
            sources = np.vstack([sources, sources - 0.25 * np.diag(direction)[moved]])
        onset, size = (9, 13, 17)[step // 3], process.subgroup**-0.5
        label = source_label(sign * direction)
        families += [Family("shift", (size,), (onset,), (sign,), [source], label=label) for source in sources]
    return families


@dataclass(frozen=True, eq=False)
class ShiftRecogniser:
    """With two variables, the paper's 48-26-7 and 14-22-7 networks."""

    raw: Dense
    features: FeatureNetwork

    @classmethod
    def train(cls, processes: Sequence[Process], windows: int, seed: int = 0) -> Self:
        """Learn from `windows` windows shared among processes that differ in their correlations alone."""

        def draw(count: int, part: int) -> Dataset:
            parts = []
            for k, process in enumerate(processes):
                families, share = shift_families(process), count / len(processes)
                each = max(round(share * (1 - _NORMAL_SHARE) / len(families)), 1)
                counts = [round(share * _NORMAL_SHARE), *[each] * len(families)]
                parts.append(
                    draw_dataset(process, [Family(NORMAL), *families], counts, WINDOW, (seed, part, k))
                )
            return Dataset.join(parts)

        train, validation = draw(windows, 0), draw(windows // 5, 1)
        raw = Dense(processes[0], DenseSettings(hidden=(26,), epochs=30, patience=4), seed)
        features = FeatureNetwork(processes[0], FeatureSettings(hidden=(22,), epochs=30, patience=4), seed)
        return cls(raw.fit(train, validation), features.fit(train, validation))

    def name(self, windows: Array) -> Array:
        """The source, or "normal", of windows (n, 24, subgroup, variables)."""
        summed = self.raw.predict_proba(windows) + self.features.predict_proba(windows)
        return np.array(self.raw.classes)[summed.argmax(axis=1)]

    def save(self, folder: Path) -> None:
        for name, network in (("raw", self.raw), ("features", self.features)):
            (folder / name).mkdir(exist_ok=True)
            network.save(folder / name)

    @classmethod
    def load(cls, folder: Path, process: Process) -> Self:
        return cls(Dense.load(folder / "raw", process), FeatureNetwork.load(folder / "features", process))
