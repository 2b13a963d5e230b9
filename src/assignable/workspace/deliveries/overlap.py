"""Which rows of a file were delivered before.

A date of its own tells a row from any other. Without one, equal rows may be chance, so only a stretch counts
that is too long and too varied to repeat by chance. In doubt a row is new: it is then diagnosed twice, rather
than never.
"""

import numpy as np
from pandas.util import hash_array

from assignable.arrays import Array
from assignable.tables.table import Table, group_key

_CHANCE = 1e-3
_CHANCE_AT_THE_END = 1e-2
_LONGEST_PROBE = 64


def row_keys(table: Table) -> Array:
    """A hash of each row's values, group and date. Other labels may count from 1 in each export."""
    cells = table.values.reshape(len(table), int(np.prod(table.values.shape[1:]))) + 0.0
    hashed = hash_array(cells.ravel()).reshape(cells.shape) * ~np.isnan(cells)
    keys = (hashed * (hash_array(np.arange(cells.shape[1])) | np.uint64(1))).sum(axis=1)
    if table.groups is not None:
        for name, rows in table.members.items():
            keys[rows] += hash_array(np.array([group_key(name)], dtype=object))
    return keys if table.instants is None else keys + hash_array(table.instants)


def repeated_rows(table: Table, earlier: Array) -> Array:
    """A mask of the table's rows. `earlier` has the keys of all rows so far, in order."""
    keys = row_keys(table)
    if table.instants is not None and _each_has_its_date(table, table.instants):
        return np.isin(keys, earlier)
    repeated = np.zeros(len(keys), dtype=bool)
    if not len(earlier):
        return repeated
    per_row = -np.log(_chance_of_equal_rows(np.concatenate([earlier[-1000:], keys])))
    anywhere = np.log(len(keys) * len(earlier) / _CHANCE)
    length = int(np.ceil(anywhere / max(per_row, anywhere / _LONGEST_PROBE)))

    def mark(here: int, there: int, needed: float) -> None:
        start = here - _agreement(keys[:here][::-1], earlier[:there][::-1])
        stop = here + _agreement(keys[here:], earlier[there:])
        if (1 + np.count_nonzero(np.diff(keys[start:stop]))) * per_row >= needed:
            repeated[start:stop] = True

    (ours, here), (theirs, there) = _single_stretches(keys, length), _single_stretches(earlier, length)
    _, a, b = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
    for i, j in zip(here[a].tolist(), there[b].tolist(), strict=True):
        if not repeated[i]:
            mark(i, j, anywhere)
    # That a file begins with the very last rows so far is much less likely to be chance.
    for rows in range(1, min(2 * length, len(keys), len(earlier)) + 1):
        if np.array_equal(keys[:rows], earlier[-rows:]):
            mark(0, len(earlier) - rows, -np.log(_CHANCE_AT_THE_END))
    return repeated


def _each_has_its_date(table: Table, dates: Array) -> bool:
    """Within its group, if there are groups."""
    parts = [np.arange(len(table))] if table.groups is None else table.members.values()
    return all(len(np.unique(dates[rows])) == len(rows) for rows in parts)


def _chance_of_equal_rows(keys: Array) -> float:
    """A frozen stretch counts as one row."""
    counts = np.unique(keys[np.append(True, keys[1:] != keys[:-1])], return_counts=True)[1]
    return float(((counts * (counts - 1)).sum() + 2) / (counts.sum() * (counts.sum() - 1) + 2))


def _single_stretches(keys: Array, length: int) -> tuple[Array, Array]:
    """The hashes and first rows of the stretches of that length that occur once."""
    hashes = np.zeros(max(len(keys) - length + 1, 0), dtype=np.uint64)
    for k in range(length):
        hashes = hashes * np.uint64(0x9E3779B97F4A7C15) + keys[k : k + len(hashes)]
    found, places, counts = np.unique(hashes, return_index=True, return_counts=True)
    return found[counts == 1], places[counts == 1]


def _agreement(one: Array, other: Array) -> int:
    """For how many rows two sequences begin alike."""
    rows = min(len(one), len(other))
    return int(np.append(one[:rows] != other[:rows], True).argmax())
