"""The blocks of a baseline that are held out in turn."""

import numpy as np


def blocks(rows: int, variables: int) -> list[slice]:
    """Ten, or four for large covariances, which are dear to invert and gain little from more."""
    edges = np.linspace(0, rows, min(10 if variables <= 200 else 4, rows) + 1).astype(int)
    return list(map(slice, edges[:-1], edges[1:], strict=True))
