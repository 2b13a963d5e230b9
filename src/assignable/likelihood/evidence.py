"""The evidence in a window for each (direction, pattern, onset), with the size integrated out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.faults.patterns import PATTERNS
from assignable.likelihood import terms
from assignable.likelihood.prior import Prior
from assignable.likelihood.templates import Templates, templates
from assignable.process.linalg import power
from assignable.process.model import Process

# No real fault follows its ideal shape to better than this ratio of signal to misfit.
_CLEAREST = 8.0
_MISFIT = 0.13
_ROW_STEP = 8
_CACHED_VALUES = 3_000_000
_NO_SUBGROUPS = np.zeros((0, 0, 0)), np.zeros((0, 0))


class Windows(NamedTuple):
    """Innovations (n, time, p); which of them are not blank, if any is; and `Process.deviations`, if any."""

    errors: Array
    seen: Array | None = None
    inside: tuple[Array, Array] | None = None

    @classmethod
    def of(cls, process: Process, windows: Array) -> Windows:
        """From measurements (n, time, subgroup, p)."""
        errors = process.innovations(windows)[0]
        seen = np.asarray(np.isfinite(windows).any(axis=2))
        return cls(errors, None if seen.all() else seen, process.deviations(windows))


class Fit(NamedTuple):
    """A pattern's most probable form. `channel` indexes the directions; one past them is "any other"."""

    channel: int
    duration: int
    period: float
    phase: float
    sign: float


@dataclass(frozen=True, eq=False)
class Evidence:
    """`table[window, channel, pattern]` is the log of prior times likelihood ratio against normal."""

    table: Array
    matcher: MatchedFilter
    shapes: Templates
    ratios: Array
    logs: Array
    matches: Array
    adjusted: Array
    temper: Array

    def posterior(self, normal: float) -> Array:
        """Probabilities (n, patterns + 1), normal last, given normal's prior weight."""
        top = self.table.max(axis=(1, 2), initial=math.log(normal))
        weights = np.empty((len(top), self.table.shape[2] + 1))
        np.exp(self.table - top[:, None, None]).sum(axis=1, out=weights[:, :-1])
        weights[:, -1] = normal * np.exp(-top)
        return weights / weights.sum(axis=1, keepdims=True)

    def best(self, window: int, pattern: str) -> Fit:
        channel = int(self.table[window, :, self.matcher.prior.patterns.index(pattern)].argmax())
        rows, signed = self.adjusted.shape[1], channel % self.adjusted.shape[2]
        if pattern not in self.matcher.shaped:
            kind = [name for name in self.matcher.prior.patterns if name not in self.matcher.shaped].index(
                pattern
            )
            duration = int(self.logs[window, channel, kind].argmax()) + 1
            return Fit(channel, duration, 1.0, 0.0, self.adjusted[window, -duration:, signed].sum())
        shapes, index = self.shapes, self.matcher.shaped.index(pattern)
        first, last = shapes.starts[index : index + 2]
        found = first + self.ratios[window, channel, first:last].argmax()
        duration, sign = min(int(shapes.duration[found]), rows), self.matches[window, signed, found]
        return Fit(channel, duration, shapes.period[found], shapes.phase[found], sign)


class _Tables(NamedTuple):
    shapes: Templates
    norms: Array
    sizes: tuple[Array, Array]
    constants: Array
    anywhere: Array


@dataclass(frozen=True, eq=False)
class MatchedFilter:
    """Matches patterns to innovations, each pattern having passed through the same filter as the data.

    Attributes:
        filters: (order + 1, p, p); a disturbance d adds sum_k filters[k] d[t - k] to the innovations.
        alone: the variable of each of the first directions.
    """

    prior: Prior
    filters: Array
    covariance: Array
    within: Array
    alone: Array

    @classmethod
    def of(cls, process: Process, prior: Prior) -> MatchedFilter:
        p = len(process.names)
        filters = np.concatenate([np.eye(p)[None], -process.ar])
        return cls(prior, filters, process.innovation, process.within, np.arange(p))

    @cached_property
    def shaped(self) -> tuple[str, ...]:
        return tuple(name for name in self.prior.patterns[:-1] if PATTERNS[name].kind == "shape")

    @cached_property
    def _shaped_columns(self) -> Array:
        return np.array([self.prior.patterns.index(name) for name in self.shaped], dtype=int)

    @cached_property
    def whitener(self) -> Array:
        return power(self.covariance, -0.5)

    @cached_property
    def white_filters(self) -> Array:
        return self.whitener @ self.filters

    @cached_property
    def _signatures(self) -> Array:
        """(order + 1, p, channels): each direction's trace in the white innovations, lag by lag."""
        return self.white_filters @ self.prior.directions

    @cached_property
    def gains(self) -> Array:
        """How many standard deviations of its channel a departure of 1 makes."""
        return np.linalg.norm(self._signatures[0], axis=0)

    @cached_property
    def _to_adjusted(self) -> Array:
        return self._signatures[0] / self.gains

    @cached_property
    def _to_inside(self) -> Array:
        weights = np.linalg.solve(self.within, self.prior.directions)
        return weights / np.sqrt(np.sum(weights * self.prior.directions, axis=0))

    @cached_property
    def _random(self) -> tuple[Array, Array, Array]:
        """The patterns without a fixed shape: their columns, kinds and settings."""
        prior, kinds = self.prior, {"switch": terms.SWITCH, "scale": terms.SCALE}
        columns = np.setdiff1d(np.arange(len(prior.patterns)), self._shaped_columns)
        codes = [kinds[PATTERNS[prior.patterns[index]].kind] for index in columns[:-1]] + [terms.SMOOTH]
        settings = [(prior.sizes[index], prior.floors[index], prior.two_sided) for index in columns]
        return columns, np.array(codes), np.array(settings)

    @cached_property
    def _log_prior(self) -> Array:
        return np.log(self.prior.reach[:, None] * self.prior.shares[:-1] + 1e-300)

    @cached_property
    def _cache(self) -> dict[int, _Tables]:
        return {}

    def _tables(self, rows: int) -> _Tables:
        found = self._cache.get(rows)
        if found is None:
            shapes = templates(self.shaped, rows, len(self.filters) - 1, tuple(self.prior.periods))
            gram = np.einsum("kpc,lpc->ckl", self._signatures, self._signatures)
            norms, plain = (
                gram.reshape(len(gram), -1) @ shapes.lagged.T,
                np.maximum(shapes.lagged[:, 0], 1e-6),
            )
            index = np.repeat(self._shaped_columns, np.diff(shapes.starts))
            sizes = self.prior.sizes[index], self.prior.floors[index]
            signal = sizes[0] ** 2 * plain / len(self.covariance)
            anywhere = np.array([1 / plain, signal, np.log1p(signal)], dtype=np.float32)
            found = _Tables(shapes, norms, sizes, terms.shape_constants(norms[None], *sizes), anywhere)
            if sum(entry.norms.size for entry in list(self._cache.values())) > _CACHED_VALUES:
                self._cache.clear()
            self._cache[rows] = found
        return found

    def weigh(self, windows: Windows, onsets: Array) -> Evidence:
        """`onsets` has the prior weight of each row of the windows as a fault's first."""
        n, rows, _ = windows.errors.shape
        white = windows.errors @ self.whitener
        counted = np.ones((1, rows, len(self.gains)))
        if windows.seen is not None:
            counted = np.repeat(counted, n, axis=0)
            for where, blind in self.blind_spots(windows.seen):
                white[where] -= white[where] @ blind @ blind.T
                counted[where] -= ((blind.T @ self._to_adjusted) ** 2).sum(axis=0)
            counted[counted < 1e-9] = 0
        adjusted = white @ self._to_adjusted
        temper = np.sqrt(np.maximum((adjusted * adjusted).sum(axis=1).max(axis=1) / (rows * _CLEAREST**2), 1))
        white /= temper[:, None, None]
        adjusted /= temper[:, None, None]
        log_onsets = np.full(_padded(rows), terms.NEVER)
        log_onsets[:rows] = np.log(onsets[::-1] + 1e-300)
        logs = self._weigh_random(windows, temper, white, adjusted, counted, log_onsets)
        table = np.full((n, len(self.gains) + 1, len(self.prior.patterns)), terms.NEVER)
        shapes, matches, ratios = self._weigh_shapes(
            white, None if windows.seen is None else counted, log_onsets, table
        )
        terms.add_up(
            logs,
            self._random[0],
            self._shaped_columns,
            self._log_prior,
            _MISFIT,
            table,
            work=logs.size,
        )
        return Evidence(table, self, shapes, ratios, logs, matches, adjusted, temper)

    def blind_spots(self, seen: Array) -> Iterator[tuple[Array, Array]]:
        """For each arrangement of blanks in seen (..., p): its rows, and the white directions it hides."""
        masks, index = np.unique(seen.reshape(-1, seen.shape[-1]), axis=0, return_inverse=True)
        for number, mask in enumerate(masks):
            if not mask.all():
                yield index.reshape(seen.shape[:-1]) == number, np.linalg.qr(self.whitener[:, ~mask])[0]

    def response(self, channel: int, angle: float) -> complex:
        """What the filter does to a wave of this many radians a row, in a channel."""
        traces = self._signatures[:, :, channel]
        return complex(traces @ traces[0] @ np.exp(-1j * angle * np.arange(len(traces))))

    def _weigh_shapes(
        self, white: Array, counted: Array | None, log_onsets: Array, table: Array
    ) -> tuple[Templates, Array, Array]:
        n, rows, p = white.shape
        shapes, norms, sizes, constants, anywhere = self._tables(len(log_onsets))
        matrix, channels, dense = shapes.shapes[:, -rows:], len(self.gains), self.prior.reach[-1] > 0
        pulls = white @ self._signatures[0]
        for lag in range(1, min(len(self.filters), rows)):
            pulls[:, :-lag] += white[:, lag:] @ self._signatures[lag]
        if counted is not None:
            pulls *= counted > 0
            share = (counted.transpose(0, 2, 1) @ (matrix**2).T) * anywhere[0]
            constants = terms.shape_constants(norms * np.clip(share, 0.05, 1), *sizes)
        series = np.concatenate([pulls, white] if dense else [pulls], axis=2, dtype=np.float32).transpose(
            0, 2, 1
        )
        matches = (series.reshape(-1, rows) @ matrix.T).reshape(n, channels + p * dense, len(matrix))
        ratios = np.empty((n, channels + dense, len(matrix)), dtype=np.float32)
        log_weights = log_onsets.astype(np.float32)[shapes.duration - 1] + shapes.log_weight
        terms.weigh_shapes(
            matches, constants, anywhere, log_weights, shapes.starts, self._shaped_columns, ratios, table,
            work=2 * ratios.size,
        )  # fmt: skip
        return shapes, matches, ratios

    def _weigh_random(
        self,
        windows: Windows,
        temper: Array,
        white: Array,
        adjusted: Array,
        counted: Array,
        log_onsets: Array,
    ) -> Array:
        (n, rows, channels), p, alone = adjusted.shape, white.shape[2], len(self.alone)
        own = windows.errors.take(self.alone, axis=2) * (self.gains[:alone] / temper[:, None, None])
        energy = np.empty((n, rows, 2))
        energy[..., 0] = (white * white).sum(axis=2)
        energy[..., 1] = p if windows.seen is None else windows.seen.sum(axis=2)
        inside, parts = _NO_SUBGROUPS
        if windows.inside is not None:
            inside, parts = ((windows.inside[0] @ self._to_inside) ** 2).sum(axis=2), windows.inside[1]
            energy += p * np.stack([inside[..., :alone].mean(axis=2), parts], axis=2)
        _, kinds, settings = self._random
        logs = np.empty((n, channels + 1, len(kinds), rows))
        terms.weigh_random(
            adjusted, counted, own, energy, inside, parts, self.gains, kinds, settings, log_onsets, logs,
            work=10 * logs.size,
        )  # fmt: skip
        return logs


def _padded(rows: int) -> int:
    """Windows of similar length share their templates."""
    return -(-rows // _ROW_STEP) * _ROW_STEP
