"""Naming the source of a shift, and saying how sure that is, for schemes that wait until they are sure."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.likelihood import LikelihoodClassifier
from assignable.classifiers.likelihood_evidence import Windows
from assignable.classifiers.probability import log_softmax


def source_label(signs: Sequence[float] | Array) -> str:
    """A source as a sign for each variable, such as "+0" for the first of two going up."""
    return "".join("0+-"[int(np.sign(sign))] for sign in signs)


def likeliest_sources(likelihood: LikelihoodClassifier, windows: Array) -> tuple[Array, Array]:
    """For windows that end in a shift of one variable or of all: which, and the probability of that.

    Beforehand, every source is as likely as any other.
    """
    lens, rows = likelihood.lens, windows.shape[1]
    directions = lens.prior.directions.T
    evidence = lens.weigh(Windows.of(likelihood.process, windows), np.full(rows, 1 / rows))
    logs = evidence.table[:, : len(directions), lens.prior.patterns.index("shift")]
    chances = np.exp(log_softmax(logs - np.log(lens.prior.reach[:-1])))
    best, each = chances.argmax(axis=1), np.arange(len(windows))
    # The shift's templates come first, one for each onset.
    sizes = evidence.amplitude[each, best, evidence.detail["shift"][each, best].argmax(axis=1)]
    labels = np.array([[source_label(sign * direction) for sign in (1, -1)] for direction in directions])
    return labels[best, (sizes < 0).astype(int)], chances[each, best]
