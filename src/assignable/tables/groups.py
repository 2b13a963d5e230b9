"""Groups: the products, machines or cavities that share a table, each a process of its own."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from assignable.arrays import Array
from assignable.tables.cells import (
    Column,
    as_list,
    filled_down,
    first_places,
    from_numpy,
    label_codes,
    paired,
)
from assignable.tables.names import tidy

UNLABELLED, BETWEEN_LABELS = "(blank)", " / "


def group_codes(column: Column) -> Array:
    """Where most cells are blank, each label stands for the rows under it, as in merged cells."""
    codes = label_codes(column)
    return filled_down(codes) if codes[0] >= 0 and 2 * np.count_nonzero(codes < 0) >= len(codes) else codes


def read_groups(columns: Sequence[Column]) -> tuple[Array, Array]:
    """A code for each row's group, and the name of each code."""
    each = list(map(group_codes, columns))
    codes = reduce(paired, each, 0 * each[0])
    first = first_places(codes)
    labels = [
        [
            tidy(cell) or UNLABELLED
            for cell in as_list(
                column.take(from_numpy(np.append(first_places(own), 0)[own[first]], own[first] < 0))
            )
        ]
        for column, own in zip(columns, each, strict=True)
    ]
    return codes, np.array(list(map(BETWEEN_LABELS.join, zip(*labels, strict=True))), dtype=object)


def labels_of(name: str, by: Sequence[str]) -> dict[str, str]:
    """The cells that a row of that group has."""
    return dict(zip(by, name.split(BETWEEN_LABELS, len(by) - 1), strict=True))
