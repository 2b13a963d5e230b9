"""Choosing between classifiers on validation data without being misled by a few lucky windows."""

import numpy as np

from assignable.arrays import Array


def clearly_better(rival: Array, holder: Array) -> bool:
    """Whether a rival beats the holder by over two standard errors (McNemar's test).

    Each array says, for the same validation windows, which ones that classifier named rightly.
    """
    wins, losses = np.count_nonzero(rival & ~holder), np.count_nonzero(holder & ~rival)
    return bool(wins - losses > 2 * np.sqrt(wins + losses))
