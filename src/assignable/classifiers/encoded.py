"""Data sets that bring their encodings along, so that training does not compute them again."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from assignable.arrays import Array, load_arrays, save_arrays
from assignable.classifiers.encodings.base import Encoding
from assignable.errors import InputError
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset

# Windows are encoded and scored this many at a time, which bounds the memory of intermediate arrays.
BATCH = 512
# Training holds about three copies of an encoded data set.
MOST_BYTES = 1e9


@dataclass(frozen=True, eq=False)
class EncodedDataset(Dataset):
    """`stored` maps an encoding's repr to the encoded first windows. A slice is a plain Dataset again."""

    stored: Mapping[str, Array]

    def __getitem__(self, index: Array | slice) -> Dataset:
        return Dataset(*(getattr(self, f.name)[index] for f in fields(Dataset)))


def encode(encoding: Encoding, process: Process, data: Dataset, count: int | None = None) -> Array:
    """The first `count` windows encoded. Only those that were not stored are computed."""
    windows = data.windows[:count]
    if (size := len(windows) * encoding(process, windows[:1]).nbytes) > MOST_BYTES:
        raise InputError(
            f"{len(windows):,} windows encoded as {type(encoding).__name__} would take {size / 1e9:.1f} GB; "
            f"the limit is {MOST_BYTES / 1e9:g} GB. Lower the setting `windows`, or use shorter windows."
        )
    stored = data.stored.get(repr(encoding)) if isinstance(data, EncodedDataset) else None
    parts = [] if stored is None else [stored[: len(windows)]]
    for start in range(sum(map(len, parts)), len(windows), BATCH):
        parts.append(encoding(process, windows[start : start + BATCH]))
    return np.concatenate(parts)


def save_encoded(
    path: str | Path, encoding: Encoding, process: Process, data: Dataset, count: int | None = None
) -> None:
    """Write the first `count` windows, encoded. Equal data gives equal bytes."""
    save_arrays(path, {"encoding": repr(encoding), "values": encode(encoding, process, data, count)})


def with_encoded(data: Dataset, paths: Iterable[str | Path]) -> EncodedDataset:
    """Attach files that `save_encoded` wrote for this same data set and process."""
    stored = {str(file["encoding"]): file["values"] for file in map(load_arrays, paths)}
    return EncodedDataset(**{f.name: getattr(data, f.name) for f in fields(Dataset)}, stored=stored)
