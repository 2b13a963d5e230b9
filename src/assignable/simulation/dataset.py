"""Windows with their truth."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from assignable.arrays import Array, load_arrays, save_arrays
from assignable.faults.patterns import NORMAL, PATTERNS, chosen_patterns
from assignable.faults.scenario import Disturbance, Scenario, Seed, simulate
from assignable.process.model import Process


@dataclass(frozen=True, eq=False)
class Dataset:
    """Raw windows (n, time, subgroup, variables) in data units, and one label each.

    The rest is the truth of simulated windows, named as in Disturbance (`sizes` has shape (n, variables)).
    Where it is not known, as for a user's own windows, `patterns` is "".
    """

    windows: Array
    labels: Array
    patterns: Array
    sizes: Array
    onsets: Array
    periods: Array
    phases: Array
    others: Array

    @classmethod
    def labelled(cls, windows: Array, labels: ArrayLike) -> Dataset:
        n, p = len(windows), windows.shape[-1]
        zeros = np.zeros(n)
        names = np.asarray(labels, dtype=str)
        return cls(windows, names, np.full(n, ""), np.zeros((n, p)), zeros.astype(int), zeros, zeros, zeros)

    @classmethod
    def join(cls, parts: Iterable[Dataset]) -> Dataset:
        parts = list(parts)
        return cls(*(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: Array | slice) -> Dataset:
        return Dataset(*(getattr(self, f.name)[index] for f in fields(self)))

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(np.unique(self.labels).tolist())

    def save(self, path: str | Path) -> None:
        save_arrays(path, {f.name: getattr(self, f.name) for f in fields(self)})

    @classmethod
    def load(cls, path: str | Path) -> Dataset:
        return cls(**load_arrays(path))


@dataclass(frozen=True, eq=False)
class Family:
    """A class of windows. Each window draws one value, evenly, from each sequence.

    Attributes:
        sources: shape (k, variables); a window's sizes are size * sign * one of these rows. None draws any
            one variable or, for a share `several` of the windows, two or more with signs of their own.
        label: the class name; the pattern's by default. Families may share a label.
    """

    pattern: str
    sizes: ArrayLike = (0.0,)
    onsets: ArrayLike = (1,)
    signs: ArrayLike = (1.0,)
    sources: ArrayLike | None = None
    several: float = 0.0
    periods: ArrayLike = (8.0,)
    phases: ArrayLike = (0.0,)
    others: ArrayLike = (0.0,)
    label: str | None = None

    def draw(self, process: Process, count: int, rows: int, rng: np.random.Generator) -> Dataset:
        size, sign, onset, period, phase, other = (
            rng.choice(np.asarray(choices), count)
            for choices in (self.sizes, self.signs, self.onsets, self.periods, self.phases, self.others)
        )
        sizes = (size * sign)[:, None] * self._sources(len(process.names), count, rng)
        faults = (
            () if self.pattern == NORMAL else (Disturbance(self.pattern, sizes, onset, period, phase, other),)
        )
        if faults and PATTERNS[self.pattern].kind == "scale":
            sizes = np.abs(sizes)
        windows = simulate(Scenario(process, faults), count, rows, rng)
        labels, patterns = np.full(count, self.label or self.pattern), np.full(count, self.pattern)
        return Dataset(
            windows, labels, patterns, sizes, onset.astype(int), 1.0 * period, 1.0 * phase, 1.0 * other
        )

    def _sources(self, p: int, count: int, rng: np.random.Generator) -> Array:
        if self.sources is not None:
            return rng.choice(np.asarray(self.sources, dtype=float).reshape(-1, p), count)
        many = rng.random(count) < self.several
        struck = np.where(many, 1 + rng.geometric(0.6, count), 1)
        chosen = rng.random((count, p)).argsort(axis=1) < struck[:, None]
        return chosen * np.where(many[:, None], rng.choice([-1.0, 1.0], (count, p)), 1.0)


def default_families(rows: int, patterns: Iterable[str] | None = None, several: float = 0.25) -> list[Family]:
    """Normal, and each pattern in any variable or several, both ways, from the window's first third on."""
    return [Family(NORMAL)] + [
        Family(
            name,
            sizes=np.linspace(*PATTERNS[name].sizes, 41),
            onsets=np.arange(1, max(rows // 3, 1) + 1),
            signs=(-1.0, 1.0),
            several=several,
            periods=np.geomspace(4, max(rows * 0.625, 4), 41),
            others=(0.0, -1.0),
        )
        for name in chosen_patterns(patterns)
    ]


def draw_dataset(
    process: Process, families: Sequence[Family], windows: int | Sequence[int], rows: int, seed: Seed = 0
) -> Dataset:
    """Shuffled windows of `rows` rows. `windows` is a total to share evenly, or a count for each family."""
    rng = np.random.default_rng(seed)
    if isinstance(windows, int):
        windows = [(windows + k) // len(families) for k in range(len(families))]
    data = Dataset.join(
        family.draw(process, count, rows, rng)
        for family, count in zip(families, windows, strict=True)
        if count
    )
    return data[rng.permutation(len(data))]
