"""Fitted decision trees as plain arrays, which outlast the library that grew them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from assignable.arrays import Array


@dataclass(frozen=True, eq=False)
class Trees:
    """The nodes of all trees, end to end.

    Attributes:
        children: shape (nodes, 2); the second is taken if the feature exceeds the threshold. -1 at a leaf.
        shares: shape (nodes, classes); what a leaf votes for.
    """

    roots: Array
    children: Array
    feature: Array
    threshold: Array
    shares: Array

    def __post_init__(self) -> None:
        forward = self.children > np.arange(len(self.children))[:, None]
        if not ((self.children < 0) | (forward & (self.children < len(self.children)))).all():
            raise ValueError("A tree points outside itself, or runs in a circle.")

    @classmethod
    def of(cls, estimators: Sequence[Any], columns_each: int = 0) -> Self:
        """From scikit-learn's. With `columns_each`, every tree reads its own block of the table."""
        trees = [estimator.tree_ for estimator in estimators]
        sizes = [len(tree.feature) for tree in trees]
        roots, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(trees)), sizes)
        left, right, feature, threshold, value = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("children_left", "children_right", "feature", "threshold", "value")
        )
        leaf = (left < 0)[:, None]
        return cls(
            roots,
            np.where(leaf, -1, np.column_stack([left, right]) + roots[owner, None]).astype(np.int32),
            (feature + columns_each * owner).astype(np.int32),
            threshold,
            (leaf * value[:, 0]).astype(np.float32),
        )

    def votes(self, table: Array) -> Array:
        """Shape (n, classes): the mean over the trees."""
        table, count = table.astype(np.float32), len(self.roots)
        nodes = np.tile(self.roots, len(table))
        moving = np.arange(len(nodes))
        while len(moving := moving[self.children[nodes[moving], 0] >= 0]):
            at = nodes[moving]
            above = table[moving // count, self.feature[at]] > self.threshold[at]
            nodes[moving] = self.children[at, above.astype(int)]
        return self.shares[nodes].reshape(len(table), count, -1).mean(axis=1, dtype=float)
