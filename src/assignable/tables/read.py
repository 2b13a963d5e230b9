"""The one reader behind the command, the library, the pipeline and the endpoint."""

from __future__ import annotations

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from assignable.errors import InputError
from assignable.tables.table import Layout, Table


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes


def read_table(
    source: Any, columns: Any = None, time: Any = None, subgroup: Any = None, **options: Any
) -> Table:
    if isinstance(source, Table):
        return source
    import pandas as pd

    if isinstance(source, np.ndarray):
        values = source.astype(float).reshape(len(source), -1, source.shape[-1] if source.ndim > 1 else 1)
        names = tuple(columns or (f"x{i + 1}" for i in range(values.shape[2])))
        return Table(values, names, Layout(names))
    if isinstance(source, Upload | str | Path):
        frame = pd.read_csv(io.BytesIO(source.content) if isinstance(source, Upload) else source)
    else:
        frame = pd.DataFrame([source] if isinstance(source, dict) else source)
    skipped = {"sample", "year", "t", "anomaly", "changepoint", time, subgroup}
    names = tuple(columns or (name for name in frame.select_dtypes("number") if name not in skipped))
    if absent := [name for name in names if name not in frame]:
        raise InputError(f"There is no column {absent[0]!r}.")
    size = int(frame.groupby(subgroup).size().max()) if isinstance(subgroup, str) else subgroup or 1
    values = frame[list(names)].to_numpy(float).reshape(-1, size, len(names))
    stamps = frame[time].to_numpy()[::size] if time in frame else None
    return Table(values, names, Layout(names, time, subgroup), stamps=stamps)


def read_like(source: Any, layout: Layout, **options: Any) -> Table:
    return read_table(source, layout.columns, layout.time, layout.subgroup)
