"""What one variable did at each cut of its course and in each upset, in the terms of an incident."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from assignable import constants
from assignable.arrays import Array
from assignable.diagnoser.review.variables import Counted, Variable
from assignable.faults.patterns import FROZEN, UNKNOWN
from assignable.incidents.incident import Finding, rounded
from assignable.incidents.rates import as_rates
from assignable.likelihood.history.course import Course
from assignable.likelihood.history.cuts import Cut, find_cuts
from assignable.likelihood.segment.fit import Segment, fit_segment, prior_weights
from assignable.likelihood.segment.series import Noise, Series
from assignable.likelihood.segment.sizes import Size, measure
from assignable.process.autoregression import autocorrelations, reflections

_ROWS_OF_NOISE, _ROWS_FOR_A_RATE, _FAINT = 1000, 5000, 0.7


class Move(NamedTuple):
    """Rows count from 1 in the variable's own process.

    Attributes:
        findings: none if a trend or an outage only ends here.
        doubt: by how many rows `row` may be off.
        reach: how far it went, in standard deviations.
        odds: above 1 if it is more than chance gives in a history this long.
        last_row: that of a brief upset; None for a lasting change.
    """

    row: int
    findings: tuple[Finding, ...]
    doubt: float = 0.0
    reach: float = math.inf
    odds: float = math.inf
    last_row: int | None = None


class _Told(NamedTuple):
    """`reach` is in standard deviations; for a spread, it is the factor by which that rose."""

    finding: Finding
    reach: float


def moves_of(variable: Variable) -> Iterator[Move]:
    for pattern, start, stop in variable.outages:
        ended = stop < len(variable.values)
        finding = Finding(variable.name, pattern, None, None, 0.0, start + 1, stop if ended else None)
        brief = ended and stop - start <= constants.BRIEF_ROWS and pattern == FROZEN
        yield Move(start + 1, (finding,), last_row=stop if brief else None)
        if ended and not brief:
            yield Move(stop + 1, (), reach=0.0)
    if variable.course is not None:
        reader = _Reader(variable, variable.course)
        yield from map(reader.change, find_cuts(variable.course, spreads=variable.counted is None))
        for upset in variable.course.upsets:
            yield reader.upset(*upset)


@dataclass(frozen=True, eq=False)
class _Reader:
    """Places count the values of the course."""

    variable: Variable
    course: Course

    def upset(self, start: int, stop: int, odds: float, inside: bool) -> Move:
        series, noise, unit = self._about(self.course.fitted[start:stop], start, stop, start)
        level = series.values.mean() ** 2 > series.values.var()
        pattern = "spike" if stop - start == 1 else "shift" if level else UNKNOWN
        size = measure(pattern := "variance" if inside else pattern, series, 0, noise, None)
        finding, reach = self._told(pattern, size, noise, unit, start, stop)
        return Move(finding.onset_row, (finding,), 0.0, reach, odds, int(series.rows[-1]) + 1)

    def change(self, cut: Cut) -> Move:
        course, at, swing = self.course, cut.place, None
        row = int(course.series.rows[at]) + 1 if at else 1
        found: list[_Told] = []
        if cut.spread_stop:
            before, after = (
                course.sigmas[course.spread_at(place)] for place in (cut.spread_start, cut.spread_stop - 1)
            )
            swing = self._pattern(cut) if after > before else None
            found.append(self._of_spread(cut, swing))
            row = swing.onset + 1 if swing and not cut.level_stop else row
        if cut.level_stop and not (swing and swing.pattern == "mixture"):
            found += self._of_level(cut)
        found.sort(key=lambda each: -each.reach)
        findings = tuple(replace(each.finding, onset_row=row) for each in found)
        return Move(
            row, findings, cut.doubt, found[0].reach if found else 0.0, max(cut.odds, constants.DOUBTFUL)
        )

    def _of_level(self, cut: Cut) -> Iterator[_Told]:
        at, stop = cut.place, cut.level_stop
        fitted = self.course.fitted[at:stop]
        levels = {"shift": fitted - cut.jump} if cut.jump else {}
        if fitted[0] != fitted[-1]:
            levels["trend"] = 2 * fitted[0] - fitted[1]
        for pattern, level in levels.items():
            series, noise, unit = self._about(level, at, stop, max(at - 1, 0), usual=True)
            yield self._told(pattern, measure(pattern, series, 0, noise, None), noise, unit, at, stop)

    def _of_spread(self, cut: Cut, swing: Segment | None) -> _Told:
        """Without a `swing`, it has fallen."""
        at, stop = cut.place, cut.spread_stop
        series, noise, unit = self._about(self.course.fitted[at:stop], at, stop, cut.spread_start, usual=True)
        if swing and swing.pattern != "variance":
            return self._told(swing.pattern, swing.size, noise, unit, at, stop)
        return self._told(
            "variance", measure("variance", series, 0, noise, 1.0 if swing else -1.0), noise, unit, at, stop
        )

    def _pattern(self, cut: Cut) -> Segment:
        """More spread may be a cycle, an alternation or, with a new level, a mixture."""
        course, at = self.course, cut.place
        start = max(at - constants.ROWS_BEFORE, cut.spread_start + constants.SHORTEST_STAGE)
        stop = min(at + 2 * constants.ROWS_AFTER, cut.spread_stop)
        names, level = ("variance", "cycle", "systematic"), course.fitted[start:stop]
        series, noise, _ = self._about(level, start, stop, cut.spread_start)
        lags = reflections(course.left[max(cut.spread_start, at - _ROWS_OF_NOISE) : at, None])
        noise = replace(
            noise, correlations=autocorrelations(lags, constants.ROWS_AFTER)[:, 0], order=len(lags)
        )
        alarm, earliest = (
            int(course.series.rows[np.clip(at + way, start, stop - 1)]) for way in (8, -int(cut.doubt))
        )

        def fit(series: Series, *names: str) -> Segment:
            return fit_segment(series, noise, prior_weights(names), alarm, misfit=0.0, not_before=earliest)

        best = fit(series, *names)
        if cut.jump and cut.level_stop >= stop and np.ptp(level[at - start :]) == 0:
            # Against the earlier level, a shift with more noise would lose to a mixture unheard.
            earlier = np.where(np.arange(start, stop) < at, level, level - cut.jump)
            unshifted = self._about(earlier, start, stop, cut.spread_start)[0]
            mixture = fit(unshifted, "mixture")
            shifted = (unshifted.values @ unshifted.values - series.values @ series.values) / 2
            if not noise.order and mixture.evidence > best.evidence + shifted:
                return mixture
        # A faint swing cannot be what raised the spread.
        return best if best.pattern == "variance" or best.size.reach > _FAINT else fit(series, "variance")

    def _about(
        self, level: Array | float, start: int, stop: int, reference: int, usual: bool = False
    ) -> tuple[Series, Noise, float]:
        """These values less a level, in units of the noise at the place `reference`; that noise and unit."""
        course = self.course
        unit, series = course.deviation_at(reference), course.series[start:stop]
        piece = course.spread_at(reference)
        inside = None if series.inside is None else series.inside / [course.within[piece] or 1.0, 1.0]
        series = Series(series.rows, (series.values - level) / unit, inside)
        if usual and 1 < (kept := course.usual[start:stop]).sum() < stop - start:
            series = series[kept]
        return series, Noise(np.ones(1), sigma=float(course.sigmas[piece]) / unit), unit

    def _told(self, pattern: str, size: Size, noise: Noise, unit: float, start: int, stop: int) -> _Told:
        rows = self.course.series.rows
        finding = Finding(
            self.variable.name,
            pattern,
            "up" if size.value >= 0 else "down",
            rounded(abs(size.value) / noise.sigma),
            rounded(abs(size.value) * unit),
            int(rows[start]) + 1,
            int(rows[stop]) if stop < len(rows) else None,
            period=size.period and rounded(size.period),
            phase=size.phase,
        )
        if pattern == "variance":
            return _Told(finding, size.spread if size.value > 0 else 1.0)
        if (counted := self.variable.counted) is None:
            return _Told(finding, size.reach / noise.sigma)
        during, usual = rows[start:stop], self._rate_before(start, counted)
        found, sizes = counted.found[during], counted.sizes[during]
        finding = as_rates(finding, during + 1, found, sizes, counted.counts, counted.place, usual)
        return _Told(finding, (finding.size or 0) * (stop - start if pattern == "trend" else 1))

    def _rate_before(self, place: int, counted: Counted) -> float:
        """That of the piece which is left at this place. Of a sloped one, only the rows nearby tell it."""
        level = self.course.level
        number = max(int(level.edges.searchsorted(place)) - 1, 0)
        start, stop = level.edges[number : number + 2].tolist()
        near = max((stop - start) // 4, 2) if level.sloped[number] else _ROWS_FOR_A_RATE
        places = np.arange(max(place - near, start), min(place + near, stop))
        places = places[self.course.usual[places] | ~self.course.usual[places].any()]
        rows = self.course.series.rows[places]
        return float(counted.found[rows].sum() / counted.sizes[rows].sum())
