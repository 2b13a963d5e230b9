"""The evidence in a window for each (direction, pattern, onset), with the size integrated out."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.classifiers import likelihood_terms as terms
from assignable.classifiers.likelihood_prior import Prior
from assignable.classifiers.likelihood_templates import Templates, templates
from assignable.process.linalg import power
from assignable.process.model import Process
from assignable.simulation.patterns import PATTERNS, UNKNOWN

# No real fault follows its ideal shape to better than this ratio of signal to misfit.
_CLEAREST = 8.0
_ROW_STEP = 8
_CACHED_VALUES = 3_000_000


class Windows(NamedTuple):
    """Innovations (n, time, p); which of them are not blank, if any is; and `Process.deviations`, if any."""

    errors: Array
    seen: Array | None = None
    inside: tuple[Array, Array] | None = None

    @classmethod
    def of(cls, process: Process, windows: Array, skip: int = 0) -> Windows:
        """From measurements (n, time, subgroup, p) whose first `skip` rows only serve as history."""
        errors, windows = process.innovations(windows)[0][:, skip:], windows[:, skip:]
        seen = np.isfinite(windows).any(axis=2)
        return cls(errors, None if seen.all() else seen, process.deviations(windows))

    def of_variables(self, keep: Array) -> Windows:
        inside = self.inside and (self.inside[0][..., keep], self.inside[1])
        return Windows(self.errors[..., keep], None if self.seen is None else self.seen[..., keep], inside)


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
    lens: Lens
    shapes: Templates
    detail: dict[str, Array]
    amplitude: Array
    adjusted: Array
    temper: Array

    def posterior(self, normal: float) -> Array:
        """Probabilities (n, patterns + 1), normal last, given normal's prior weight."""
        top = np.maximum(self.table.max(axis=(1, 2)), np.log(normal))
        weights = np.exp(self.table - top[:, None, None]).sum(axis=1)
        weights = np.column_stack([weights, normal * np.exp(-top)])
        return weights / weights.sum(axis=1, keepdims=True)

    def best(self, window: int, pattern: str) -> Fit:
        channel = int(self.table[window, :, self.lens.prior.patterns.index(pattern)].argmax())
        found = int(self.detail[pattern][window, channel].argmax())
        signed = channel if channel < self.adjusted.shape[1] else 0
        if pattern not in self.lens.shaped:
            return Fit(channel, found + 1, 1.0, 0.0, self.adjusted[window, signed, : found + 1].sum())
        found += self.shapes.starts[self.lens.shaped.index(pattern)]
        shapes, sign = self.shapes, self.amplitude[window, signed, found]
        return Fit(channel, int(shapes.duration[found]), shapes.period[found], shapes.phase[found], sign)


@dataclass(frozen=True, eq=False)
class Lens:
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
    def of(cls, process: Process, prior: Prior) -> Lens:
        p = len(process.names)
        filters = np.concatenate([np.eye(p)[None], -process.ar])
        return cls(prior, filters, process.innovation, process.within, np.arange(p))

    def restricted(self, keep: Array, suspect: int | None = None) -> Lens:
        """For the variables `keep` only, so that faults in the others do not count; all suspects, or one."""
        p = len(keep)
        alone = np.arange(p) if suspect is None else np.flatnonzero(keep == suspect)
        other = 0.15 * (len(alone) > 1)
        reach = np.append(np.full(len(alone), (1 - other) / len(alone)), other)
        prior, grid = replace(self.prior, directions=np.eye(p)[:, alone], reach=reach), (keep[:, None], keep)
        return Lens(prior, self.filters[:, *grid], self.covariance[grid], self.within[grid], alone)

    @cached_property
    def shaped(self) -> tuple[str, ...]:
        return tuple(name for name in self.prior.patterns[:-1] if PATTERNS[name].kind == "shape")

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
    def _to_inside(self) -> Array:
        weights = np.linalg.solve(self.within, self.prior.directions)
        return weights / np.sqrt(np.sum(weights * self.prior.directions, axis=0))

    @cached_property
    def _cache(self) -> dict[int, tuple[Templates, Array, terms.ShapeConstants]]:
        return {}

    def _tables(self, rows: int) -> tuple[Templates, Array, terms.ShapeConstants]:
        found = self._cache.get(rows)
        if found is None:
            shapes = templates(self.shaped, rows, len(self.filters) - 1, tuple(self.prior.periods))
            gram = np.einsum("kpc,lpc->ckl", self._signatures, self._signatures)
            norms = gram.reshape(len(gram), -1) @ shapes.lagged.T
            found = shapes, norms, self._constants(shapes, norms)
            if sum(entry[1].size for entry in list(self._cache.values())) > _CACHED_VALUES:
                self._cache.clear()
            self._cache[rows] = found
        return found

    def _constants(self, shapes: Templates, norms: Array) -> terms.ShapeConstants:
        index = np.repeat([self.prior.patterns.index(name) for name in self.shaped], np.diff(shapes.starts))
        index = index.astype(int)
        return terms.shape_constants(norms, self.prior.sizes[index], self.prior.floors[index])

    def weigh(self, windows: Windows, onsets: Array) -> Evidence:
        """`onsets` has the prior weight of each row of the windows as a fault's first."""
        prior, gains, errors = self.prior, self.gains, windows.errors
        n, rows, p = errors.shape
        white = errors @ self.whitener
        pulls = white @ self._signatures[0]
        temper = np.maximum(np.sqrt(np.einsum("ntc,ntc->nc", pulls, pulls) / rows) / gains / _CLEAREST, 1)
        temper = temper.max(axis=1)[:, None, None]
        white /= temper
        pulls /= temper
        # Newest row first, so that a running sum's index is the duration less one.
        adjusted = (pulls / gains).transpose(0, 2, 1)[:, :, ::-1].copy()
        seen = None
        if windows.seen is not None:
            seen = (windows.seen @ np.abs(prior.directions) > 0).transpose(0, 2, 1)
        by_duration = onsets[::-1]
        table = np.full((n, len(gains) + 1, len(prior.patterns)), terms.NEVER)
        shapes, amplitude, detail = self._weigh_shapes(white, pulls, seen, by_duration, table)
        counted = np.ones((1, 1, rows)) if seen is None else 1.0 * seen[:, :, ::-1]
        log_onsets = np.log(by_duration + 1e-300)
        for index, name in enumerate(prior.patterns):
            size, floor = prior.sizes[index], prior.floors[index]
            if name == UNKNOWN:
                logs = terms.smooth_departure(adjusted, counted)
            elif PATTERNS[name].kind == "switch":
                logs = terms.switching(adjusted, counted, gains, size, floor, prior.two_sided)
            elif PATTERNS[name].kind == "scale":
                logs = self._weigh_spread(windows, errors / temper, white, adjusted, counted, size)
            else:
                continue
            detail[name] = logs = logs + log_onsets
            table[:, : logs.shape[1], index] = terms.log_sum(logs)
        table += np.log(prior.reach[:, None] * prior.shares[:-1] + 1e-300)
        return Evidence(table, self, shapes, detail, amplitude, adjusted, temper[:, 0, 0])

    def _weigh_shapes(
        self, white: Array, pulls: Array, seen: Array | None, by_duration: Array, table: Array
    ) -> tuple[Templates, Array, dict[str, Array]]:
        n, rows, p = white.shape
        padded = -(-rows // _ROW_STEP) * _ROW_STEP
        shapes, norms, constants = self._tables(padded)
        if not self.shaped:
            return shapes, np.zeros(0), {}
        channels, anywhere = pulls.shape[2], self.prior.reach[-1] > 0
        series = np.empty((n, channels + p * anywhere, rows), dtype=np.float32)
        for lag, signature in enumerate(self._signatures[1:rows], 1):
            pulls[:, :-lag] += white[:, lag:] @ signature
        series[:, :channels] = pulls.transpose(0, 2, 1)
        if anywhere:
            series[:, channels:] = white.transpose(0, 2, 1)
        matrix = shapes.shapes[:, padded - rows :]
        matches = (series.reshape(-1, rows) @ matrix.T).reshape(n, -1, len(matrix))
        if seen is not None:
            share = (seen @ (matrix**2).T) / np.maximum(shapes.lagged[:, 0], 1e-9)
            constants = self._constants(shapes, norms * share)
        weights = np.concatenate([by_duration, np.zeros(padded - rows)])[shapes.duration - 1] * shapes.weight
        ratios, top, amplitude = terms.shape_ratios(matches, constants, shapes.lagged[:, 0], weights)
        sums = np.add.reduceat(ratios, shapes.starts[:-1], axis=2)
        columns = [self.prior.patterns.index(name) for name in self.shaped]
        table[:, : sums.shape[1], columns] = np.log(sums.astype(float) + 1e-300) + top
        pieces = map(slice, shapes.starts[:-1], shapes.starts[1:])
        return (
            shapes,
            amplitude,
            {name: ratios[:, :, piece] for name, piece in zip(self.shaped, pieces, strict=True)},
        )

    def _weigh_spread(
        self, windows: Windows, errors: Array, white: Array, adjusted: Array, counted: Array, size: float
    ) -> Array:
        """More noise added along a channel; a variable's own noise scaled up; or all noise scaled up."""
        channels, alone, p = adjusted.shape[1], len(self.alone), white.shape[2]
        own = errors[:, ::-1, self.alone].transpose(0, 2, 1) * self.gains[:alone, None]
        squares = np.concatenate([adjusted**2, np.sum(white[:, ::-1] ** 2, axis=2)[:, None], own**2], axis=1)
        cross = np.zeros_like(squares)
        cross[:, channels + 1 :] = own * adjusted[:, :alone] - own**2
        freedom = np.empty_like(squares)
        freedom[:, :channels] = counted
        freedom[:, channels] = freedom[:, :alone].mean(axis=1) * p
        freedom[:, channels + 1 :] = freedom[:, :alone]
        if windows.inside is not None:
            deviations, parts = (value[:, ::-1] for value in windows.inside)
            inside = ((deviations @ self._to_inside) ** 2).sum(axis=2).transpose(0, 2, 1)
            everywhere = inside[:, :alone].mean(axis=1, keepdims=True) * p
            squares += np.concatenate([inside, everywhere, inside[:, :alone]], axis=1)
            freedom += parts[:, None]
            freedom[:, channels] += parts * (p - 1)
        logs = terms.scaling(squares, cross, freedom, size)
        logs[:, :alone] = np.maximum(logs[:, :alone], logs[:, channels + 1 :]) - 0.3
        return logs[:, : channels + 1]
