"""Tables that the pipeline has read, joined and kept as arrays."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from assignable.arrays import Array, atomic_write, load_arrays, save_arrays
from assignable.tables.groups import UNLABELLED
from assignable.tables.table import Layout, Table


def joined(tables: Sequence[Table]) -> Table:
    """Tables of one layout, end to end. Smaller subgroups are filled up with blanks."""
    width = max(table.values.shape[1] for table in tables)
    padded = [
        np.pad(table.values, [(0, 0), (0, width - table.values.shape[1]), (0, 0)], constant_values=np.nan)
        for table in tables
    ]
    stamps = [table.stamps for table in tables if table.stamps is not None]
    alike = len(stamps) == len(tables) and len({each.dtype.kind for each in stamps}) == 1
    groups = [table.groups for table in tables if table.groups is not None]
    return replace(
        tables[0],
        values=np.concatenate(padded),
        stamps=np.concatenate(stamps) if alike else None,
        groups=np.concatenate(groups) if len(groups) == len(tables) else None,
    )


def with_names(table: Table, like: Table) -> Table:
    """With the variables and layout of another table. A variable that it lacks is blank, and so are
    its groups if it was stored with others."""
    values = np.pad(table.values, [(0, 0), (0, 0), (0, 1)], constant_values=np.nan)
    places = [table.names.index(name) if name in table.names else -1 for name in like.names]
    groups = table.groups if like.layout.by else None
    if like.layout.by and like.layout.by != table.layout.by:
        groups = np.full(len(table), UNLABELLED, dtype=object)
    return replace(table, values=values[..., places], names=like.names, layout=like.layout, groups=groups)


def save_table(path: Path, table: Table, **more: Array) -> None:
    facts = {"names": table.names, "layout": table.layout.to_dict(), "source": table.source}
    arrays = {"values": table.values, "facts": np.array(json.dumps(facts)), **more}
    if (stamps := table.stamps) is not None:
        texts = (text or "" for text in table.times or ()) if stamps.dtype == object else None
        arrays["stamps"] = stamps if texts is None else np.array([*texts], dtype=str)
    if table.groups is not None:
        arrays["group_names"], arrays["groups"] = (
            np.array([*table.members]),
            np.zeros(len(table), dtype=np.int32),
        )
        for number, rows in enumerate(table.members.values()):
            arrays["groups"][rows] = number
    with atomic_write(path) as scratch:
        save_arrays(scratch, arrays)


def load_table(path: Path) -> Table:
    arrays = load_arrays(path)
    facts, stamps = json.loads(str(arrays["facts"])), arrays.get("stamps")
    return Table(
        arrays["values"],
        tuple(facts["names"]),
        Layout.from_dict(facts["layout"]),
        source=facts["source"],
        stamps=stamps.astype(object) if stamps is not None and stamps.dtype.kind == "U" else stamps,
        groups=arrays["group_names"].astype(object)[arrays["groups"]] if "groups" in arrays else None,
    )
