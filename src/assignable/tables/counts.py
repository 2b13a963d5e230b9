"""Which columns count defectives or defects, and which says out of how many."""

from dataclasses import replace

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables import vocabulary as said
from assignable.tables.cells import Sheet
from assignable.tables.kinds import sample_of
from assignable.tables.names import listed, quoted, words
from assignable.tables.roles import COUNTER, FLAG, MEASUREMENT, Role
from assignable.tables.table import NONE, Layout


def counts_units(name: str) -> bool | None:
    """By its heading: True for defectives, False for defects, of which a unit may have several; else None."""
    parts = set(words(name)) | {said.core(name, said.HOW_MANY)}
    if (
        not parts.isdisjoint(
            {"rate", "percent", "pct", "ppm", "share", "weight", "kg", "cost", "code", "id", "type"}
        )
        or "%" in name
    ):
        return None
    if not said.DEFECTS.isdisjoint(parts) or {"defect", "count"} <= parts:
        return False
    return True if said.core(name, said.HOW_MANY) in said.DEFECTIVES else None


def could_be_a_size(name: str) -> bool:
    return said.core(name, said.HOW_MANY) in said.SIZE or set(words(name) or [""]) <= said.MAYBE_SIZE


def settle_counts(
    sheet: Sheet, layout: Layout, others: list[Role], chosen: bool
) -> tuple[Layout, list[Role]]:
    """The layout with its counts among its columns, and their size last. `chosen` columns were named."""
    size = layout.size
    if isinstance(size, str) and size != NONE:
        size = sheet.index.spelt([size])[0]
    numeric = [*layout.columns, *(each.name for each in others if each.role in (MEASUREMENT, FLAG, COUNTER))]
    counts = sheet.index.spelt(layout.counts or ())
    if layout.counts is None and layout.subgroup in (None, 1):
        flags = [each.name for each in others if each.role == FLAG and not chosen]
        named = (
            name for name in (*layout.columns, *flags) if name != size and counts_units(name) is not None
        )
        counts = tuple(name for name in named if _could_count(_head(sheet, name)))
        if not counts and size not in (None, NONE) and len(set(layout.columns) - {size}) == 1:
            counts = tuple(name for name in layout.columns if name != size)
    if not counts:
        if size not in (None, NONE):
            raise InputError("--size says what counts are out of. Name those with --counts.")
        return replace(layout, counts=(), size=None), others
    if size is None:
        size = _size_among(sheet, [name for name in numeric if name not in counts], counts, layout)
    size = None if size == NONE else size
    columns = [name for name in dict.fromkeys((*layout.columns, *counts)) if name != size]
    derived = [
        name for name in columns if not chosen and name not in counts and _follows(sheet, name, counts, size)
    ]
    columns = [name for name in columns if name not in derived] + [size] * isinstance(size, str)  # type: ignore[list-item]
    others = [each for each in others if each.name not in columns]
    others += [Role(name, "follows from the counts", sample_of(sheet[name]), sheet[name]) for name in derived]
    return replace(layout, columns=tuple(columns), counts=counts, size=size), others


def _head(sheet: Sheet, name: str) -> Array:
    return sample_of(sheet[name]).values


def _could_count(values: Array) -> bool:
    """A running total is watched by its increase instead."""
    total = np.all(np.diff(values) >= 0) and np.count_nonzero(np.diff(values)) >= 5
    return bool(len(values) and np.all((values >= 0) & (values == np.round(values))) and not total)


def _size_among(sheet: Sheet, names: list[str], counts: tuple[str, ...], layout: Layout) -> str | None:
    """'Size' and 'area' may also be measurements, so beside others of those they must be whole numbers."""
    sure = [name for name in names if said.core(name, said.HOW_MANY) in said.SIZE]
    alone = len(set(layout.columns) - set(counts)) <= 1
    likely = [name for name in names if could_be_a_size(name) and (alone or _could_count(_head(sheet, name)))]
    if len(sure) > 1:
        sure = [name for name in sure if said.core(name, said.HOW_MANY) in said.LOOKED_AT] or sure
    if len(found := sure or likely) > 1:
        raise InputError(f"the counts could be out of {' or '.join(map(quoted, found))}. Choose with --size.")
    return found[0] if found else None


def _follows(sheet: Sheet, name: str, counts: tuple[str, ...], size: str | float | None) -> bool:
    """Whether a column is the good parts, or the rate, which a sheet often has beside the counts."""
    if size is None:
        return False
    values, sizes = _head(sheet, name), _head(sheet, size) if isinstance(size, str) else np.array([size])
    parts = [_head(sheet, count) for count in counts]
    if (
        {len(part) for part in parts} != {len(values)}
        or len(sizes) not in (1, len(values))
        or np.ptp(values) == 0
    ):
        return False
    for part in (*parts, sum(parts)):
        rate = part / np.maximum(sizes, 1e-9)
        if np.array_equal(values, sizes - part) or (
            np.ptp(rate) and abs(np.corrcoef(values, rate)[0, 1]) > 0.99
        ):
            return True
    return False


def check_counts(values: Array, layout: Layout) -> None:
    """Of values (rows, columns)."""
    if layout.subgroup not in (None, 1):
        raise InputError("counts cannot be in subgroups. Give each sample's total in one row, with --size.")
    sizes = values[:, -1] if isinstance(layout.size, str) else np.full(len(values), layout.size or np.inf)
    for name in layout.counts or ():
        counts = values[:, layout.columns.index(name)]
        faults = {
            "is no count, which is a whole number from 0 up": (counts < 0)
            | (np.abs(counts - np.round(counts)) > 1e-9),
            "is out of {:g}, which is no sample size": (sizes < 0) | ((sizes == 0) & (counts > 0)),
            "is more than the {:g} that it is out of": (counts > sizes) & bool(counts_units(name)),
        }
        for fault, rows in faults.items():
            if rows.any():
                row = int(rows.argmax())
                raise InputError(
                    f"row {row + 1}, column {quoted(name)}: {counts[row]:g} {fault.format(sizes[row])}. "
                    "Correct it, or check --counts and --size."
                )


def counts_note(layout: Layout) -> str:
    size = f"{layout.size:g}" if isinstance(layout.size, float) else layout.size
    return f"Counts: {listed(layout.counts or ())}{f', out of {size}' if size else ''}."
