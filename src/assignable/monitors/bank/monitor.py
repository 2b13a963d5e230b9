"""The product's monitor: a bank of tests on the level, relation and surprise of each variable."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from assignable.arrays import Array, State
from assignable.constants import CLIP, LEVEL_SHARE, MOST_IN_A_SUM, SPREAD_SPANS, WINDOWS
from assignable.faults.patterns import chosen_patterns
from assignable.monitors.bank import kernels
from assignable.monitors.bank.terms import Terms, Together
from assignable.process.model import Process
from assignable.process.views import WAVE_ANGLES

VALUES_PER_CHUNK = 131_072


class Reading(NamedTuple):
    """The views (runs, q, time) of some rows; with subgroups, `Process.inside` too."""

    levels: Array
    surprises: Array
    inside: tuple[Array, Array] | None = None


class Odds(NamedTuple):
    """The evidence of a fault in each series (runs, q, time), and in many variables together (runs, time)."""

    each: Array
    together: Array

    @property
    def score(self) -> Array:
        return np.log1p(self.each.sum(axis=1) + self.together)


@dataclass(frozen=True, eq=False)
class Bank:
    """Scores the log of a weighted sum of 1 / chance, over tests for each kind of fault in each series.

    Each test has its series' own usual spread and doubt, so an unruly variable does not blunt the others.
    """

    process: Process
    patterns: tuple[str, ...]

    @classmethod
    def build(cls, process: Process, patterns: tuple[str, ...] | None = None, seed: int = 0) -> Self:
        return cls(process, chosen_patterns(patterns))

    @cached_property
    def terms(self) -> Terms:
        return Terms.of(self.process, self.patterns)

    def start(self, runs: int) -> State:
        shape = runs, len(self.process.views)
        return {
            "lags": np.full((*shape, len(self.process.views.reflection)), np.nan),
            "recovery": np.tile([0.0, 1.0, 0.0, 1.0, 0.0], (*shape, 1)),
            "values": np.full((*shape, WINDOWS[-1]), np.nan),
            "distance": np.zeros((*shape, 1)),
            "spreads": np.ones((*shape, len(SPREAD_SPANS))),
            "waves": np.zeros((*shape, 2 * len(WAVE_ANGLES))),
        }

    def score(self, streams: Array, state: State | None = None) -> tuple[Array, State]:
        runs, length, size, p = streams.shape
        state = self.start(runs) if state is None else {name: value.copy() for name, value in state.items()}
        scores, step = np.empty((runs, length)), max(VALUES_PER_CHUNK // (runs * size * p), 64)
        for start in range(0, length, step):
            rows = slice(start, start + step)
            scores[:, rows] = self.weigh(self.read(streams[:, rows], state), state).score
        return scores, state

    def read(self, streams: Array, state: State) -> Reading:
        """The views of the next rows. Like `weigh`, it advances `state` in place."""
        views = self.process.views
        surprises = levels = views.levels(self.process.means(streams))
        if len(views.reflection):
            surprises = np.empty_like(levels)
            kernels.forecast_errors(levels, *views.forecasts, state["lags"], surprises, work=2 * levels.size)
        return Reading(levels, surprises, self.process.inside(streams))

    def weigh(
        self, reading: Reading, state: State, leverage: Array | None = None, forget: Array | None = None
    ) -> Odds:
        """`leverage` (runs, time) adds doubt about the means. `forget` (runs, q, time)
        drops earlier evidence."""
        (levels, surprises, inside), views, terms = reading, self.process.views, self.terms
        work, (runs, _, length) = levels.size, levels.shape
        over = np.zeros(levels.shape, dtype=bool) if forget is None else forget.copy()
        surprises = surprises * terms.visible
        clipped = np.clip(surprises, -views.surprise_clip[:, None], views.surprise_clip[:, None])
        squares = self._squares(clipped, inside)
        sure = levels
        if leverage is None:
            leverage = np.zeros((runs, length))
        else:
            # An error in what context explains lasts, so a mean of many squares sees it as many times over.
            squares = 1 + (squares - 1) / (1 + 2 * SPREAD_SPANS[-1] * leverage[:, None])
            surprises, sure = (each / np.sqrt(1 + leverage[:, None]) for each in (surprises, levels))
        odds, statistic = np.zeros(levels.shape), np.empty(levels.shape)
        kernels.recoveries(levels, views.clip, views.stretch, state["recovery"], over, work=2 * work)
        kernels.distances(
            sure, over, terms.distance_unit, terms.distance_weights, state["distance"], odds, work=work
        )
        kernels.moving_means(
            levels, over, leverage, terms.means, state["values"], odds, statistic, work=6 * work
        )
        together = _together(terms.together, statistic)
        kernels.moving_spreads(
            squares,
            over,
            terms.spreads,
            state["spreads"],
            odds,
            work=2 * work,
        )
        kernels.waves(
            clipped,
            over,
            terms.wave_gains,
            terms.wave_freedom,
            terms.wave_weights,
            state["waves"],
            odds,
            work=8 * work,
        )
        kernels.spikes(surprises, views.tail, views.tail_scale, terms.spike_weights, odds, work=work)
        if len(related := np.flatnonzero(views.relation >= len(views.weights))) and np.isnan(levels.sum()):
            # Where blanks hide a relation, its share goes to the level.
            odds[:, related] /= np.where(
                np.isnan(levels[:, views.relation[related]]) & ~np.isnan(levels[:, related]), LEVEL_SHARE, 1
            )
        return Odds(odds, together)

    def spike_odds(self, series: int, surprise: float) -> float:
        views, odds, one = self.process.views, np.zeros((1, 1, 1)), [series]
        kernels.spikes(
            np.full((1, 1, 1), surprise),
            views.tail[:, one].copy(),
            views.tail_scale[:, one].copy(),
            self.terms.spike_weights[one],
            odds,
            work=1,
        )
        return float(odds.item())

    def _squares(self, surprises: Array, inside: tuple[Array, Array] | None) -> Array:
        squares = surprises * surprises
        squares += (1 - self.terms.visible**2) * self.process.views.square[:, None]
        if inside is not None:
            within, freedom = inside[0].swapaxes(1, 2), inside[1][:, None]
            p = within.shape[1]
            squares[:, :p] = (squares[:, :p] + np.minimum(within, CLIP**2) * freedom) / (1 + freedom)
        squares /= self.process.views.square[:, None]
        return squares

    def save(self, folder: Path) -> None:
        """All else follows from the process."""
        (folder / "bank.json").write_text(json.dumps(self.patterns), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, process: Process) -> Self:
        return cls.build(process, json.loads((folder / "bank.json").read_text(encoding="utf-8")))


def _together(term: Together, statistic: Array) -> Array:
    if not term.weight:
        return np.zeros(statistic[:, 0].shape)
    mean = np.maximum(term.mix @ np.minimum(statistic, MOST_IN_A_SUM, out=statistic), 1.0)
    return term.weight * np.expm1(np.minimum(term.freedom / 2 * (mean - 1 - np.log(mean)), kernels.CEILING))
