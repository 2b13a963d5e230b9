"""Where two pieces of level meet: with a jump, or with a mere bend."""

from typing import NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.likelihood.history.partition import Pieces

_JUMP_ERRORS = 3


class Joint(NamedTuple):
    """`jump` is against the earlier line, one row on. It is `sharp` unless a bend would explain it."""

    jump: float
    bend: float
    sharp: bool


def joint(pieces: Pieces, fitted: Array, number: int, noise: float) -> Joint:
    """At the start of a piece after the first. `noise` is the long-run variance."""
    start, at, stop = pieces.edges[number - 1 : number + 2].tolist()
    before, after = fitted[at - 1] - fitted[at - 2], fitted[at + 1] - fitted[at]
    jump, bend = float(fitted[at] - fitted[at - 1] - before), float(after - before)
    sloped = pieces.sloped[number - 1 : number + 1]
    # The end of a line is known half as well as a mean.
    error = np.sqrt(noise * (np.where(sloped, 4, 1) / [at - start, stop - at]).sum())
    return Joint(jump, bend, not sloped.any() or abs(jump) > _JUMP_ERRORS * error + abs(bend))


def bent(pieces: Pieces, values: Array, weights: Array, price: float, shortest: int) -> Pieces:
    """With each cut where its two lines meet, unless that adds `price` to the weighted sum of squares.

    Lines that are fitted apart are cut only once a trend has left the noise, and then seem to jump.
    """
    edges = pieces.edges.copy()
    for number in (np.flatnonzero(pieces.sloped[1:] | pieces.sloped[:-1]) + 1).tolist():
        start, at, stop = edges[number - 1 : number + 2].tolist()
        own, weight = values[start:stop], weights[start:stop]
        pair = Pieces(np.array([0, at - start, stop - start]), pieces.sloped[number - 1 : number + 1])
        jump, bend, _ = joint(pair, fitted := pair.fit(own, weight), 1, 0.0)
        if bend and shortest <= (meeting := at - start + 1 - jump / bend) <= stop - start - shortest:
            moved = pair._replace(edges=np.array([0, round(meeting), stop - start]))
            if weight @ ((own - moved.fit(own, weight)) ** 2 - (own - fitted) ** 2) < price:
                edges[number] = start + round(meeting)
    return pieces._replace(edges=edges)
