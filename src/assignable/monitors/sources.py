"""Naming the source of a shift, and saying how sure that is, for schemes that wait until they are sure."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.likelihood_evidence import Lens, Windows
from assignable.classifiers.likelihood_prior import Prior
from assignable.classifiers.probability import log_softmax
from assignable.process.model import Process

_BATCH = 512


def source_label(signs: Sequence[float] | Array) -> str:
    """A source as a sign for each variable, such as "+0" for the first of two going up."""
    return "".join("0+-"[int(np.sign(sign))] for sign in signs)


def likeliest_sources(process: Process, windows: Array) -> tuple[Array, Array]:
    """For windows that end in a shift of one variable or of all: which, and the probability of that.

    Beforehand, every source is as likely as any other, and so is every onset.
    """
    directions, rows = process.directions.T, windows.shape[1]
    evenly = np.append(np.full(len(directions), 1 / len(directions)), 0.0)
    lens = Lens.of(process, replace(Prior.broad(process, ("shift",)), reach=evenly))
    labels = [[source_label(sign * direction) for sign in (1, -1)] for direction in directions]
    sources, chances = [], []
    for start in range(0, len(windows), _BATCH):
        evidence = lens.weigh(Windows.of(process, windows[start : start + _BATCH]), np.full(rows, 1 / rows))
        chances.append(np.exp(log_softmax(evidence.table[:, :-1, 0]).max(axis=1)))
        fits = (evidence.best(window, "shift") for window in range(len(evidence.table)))
        sources += [labels[fit.channel][int(fit.sign < 0)] for fit in fits]
    return np.array(sources), np.concatenate(chances)
