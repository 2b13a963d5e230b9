"""Where a series' noise changes in size."""

from dataclasses import replace

import numpy as np

from assignable.arrays import Array
from assignable.constants import BRIEF_ROWS, MAJOR, SHORTEST_STAGE, SPREAD_PRICE
from assignable.likelihood.history.choice import Terms, choose_pieces
from assignable.likelihood.history.noise import Memory
from assignable.likelihood.history.partition import Pieces, Search
from assignable.likelihood.history.robust import usual_deviation

_LEAST_SCORE, _MORE_MEMORY, _BLOCKS = 0.35, 3, 10_000


def spread_pieces(left: Array, memory: Memory, inside: Array | None, terms: Terms) -> Pieces:
    """A change of spread is never placed to the row, so a long series is searched in blocks."""
    scores, block = _scores(left, memory, inside, terms.least), min(len(left) // _BLOCKS + 1, SHORTEST_STAGE)
    scores = sum(scores[first : len(scores) // block * block : block] for first in range(block)) / block**0.5
    # Where a coarse gauge mostly sticks, the scores hardly vary, and each rare step would seem a change.
    least = _LEAST_SCORE / (1 if inside is None else np.median(inside[:, 1]) + 1)
    own = replace(
        terms, price=terms.price + SPREAD_PRICE, shortest=BRIEF_ROWS // block, least=least, slopes=False
    )
    ones, rows = np.ones(len(scores)), max(memory.rows / block, 1)
    pieces = (choice := choose_pieces(scores, ones, own)).pieces
    # The size of noise has no more memory than the noise. What seems like more is changes, however many.
    if choice.memory.rows > _MORE_MEMORY * rows:
        pieces = Search(scores, ones, 0.0, own.shortest, False, least).best(own.price * rows)
    return pieces._replace(edges=np.append(pieces.edges[:-1] * block, len(left)))


def with_far_stretches(level: Pieces, spread: Pieces, left: Array) -> Pieces:
    """In slow noise, a stretch at another level may first show as one that is far from the fitted level."""
    parts = np.split(left, spread.edges[1:-1])
    centres = np.array([np.median(part) for part in parts])
    sizes = np.array([usual_deviation(part - centre) for part, centre in zip(parts, centres, strict=True)])
    cuts = spread.edges[1:-1][np.abs(np.diff(centres)) > MAJOR * np.maximum(sizes[1:], sizes[:-1])]
    if not (new := [cut for cut in cuts if np.abs(level.edges - cut).min() >= BRIEF_ROWS]):
        return level
    edges = np.union1d(level.edges, new)
    return Pieces(edges, level.sloped[level.edges.searchsorted(edges[:-1], "right") - 1])


def _scores(left: Array, memory: Memory, inside: Array | None, least: float) -> Array:
    """Near normal, whatever the tails. Surprises show more noise best, and the values a slow swing."""
    sizes = np.abs(left)
    unit = max(1.5 * float(np.median(sizes[:: len(left) // _BLOCKS | 1])), least)
    if len(memory.reflection):
        sizes = (sizes + np.abs(memory.surprises(left)) * memory.sigma) / 2
    sizes /= unit
    if inside is not None and inside[:, 1].any():
        squares, freedom = inside.T
        squares = squares / (usual_deviation(np.sqrt(squares[freedom > 0])) ** 2 or 1.0)
        sizes = np.sqrt((sizes**2 + squares * freedom) / (1 + freedom))
    # Without the offset, values that happen to lie at their level would count as extreme.
    scores = np.log(sizes + 0.5)
    return scores - scores.mean()
