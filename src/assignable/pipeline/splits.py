"""Dividing a user's labelled windows, which are few, between training, validation and test."""

import zlib
from collections.abc import Iterator

import numpy as np

from assignable.arrays import Array
from assignable.simulation.dataset import Dataset

MOST_REPEATS = 50


def hold_out(data: Dataset, share: float, purpose: str) -> tuple[Dataset, Dataset]:
    """The rest, and about `share` of each class.

    A window's own numbers decide its side, so it stays there as more arrive, and a champion has not been
    trained on what its challenger is tested on. A class keeps one window, and gives one if it has three.
    """
    salt = zlib.crc32(purpose.encode())
    lots = np.array([np.random.default_rng((salt, zlib.crc32(w.tobytes()))).random() for w in data.windows])
    held = lots < share
    for name in data.classes:
        members = np.flatnonzero(data.labels == name)
        if len(members) >= 3:
            held[members[lots[members] == lots[members].min()]] = True
        held[members[lots[members] == lots[members].max()]] = False
    return data[~held], data[held]


def folds(data: Dataset, count: int, seed: int) -> Iterator[tuple[Dataset, Dataset]]:
    """Cross-validation's (training, held out) pairs, with every class spread evenly over the folds."""
    order = np.lexsort((np.random.default_rng(seed).random(len(data)), data.labels))
    fold: Array = np.empty(len(data), dtype=int)
    fold[order] = np.arange(len(data)) % count
    for k in range(min(count, len(data))):
        yield data[fold != k], data[fold == k]


def shuffled(data: Dataset, seed: int) -> Dataset:
    return data[np.random.default_rng(seed).permutation(len(data))]


def mixed(simulated: Dataset, own: Dataset, share: float, seed: int) -> Dataset:
    """Both, with `own` repeated towards `share` of the whole. One copy leads: classifiers read the start."""
    wanted = len(simulated) * share / (1 - share)
    repeats = int(np.clip(wanted // len(own), 1, MOST_REPEATS))
    return Dataset.join(
        [shuffled(own, seed), shuffled(Dataset.join([simulated, *[own] * (repeats - 1)]), seed)]
    )
