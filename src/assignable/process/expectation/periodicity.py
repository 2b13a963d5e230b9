"""Finding long cycles in a baseline."""

from typing import NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.constants import CYCLE_POWER, FAR, FEWEST_PERIODS, HARMONIC_POWER
from assignable.process.autoregression import forecast_errors, power_at, reflections
from assignable.process.blanks import runs_of
from assignable.process.expectation.cycle import Cycle, at_phase
from assignable.process.relations import related_groups
from assignable.process.screening import robust_scale, wild_cells

# A shorter cycle is left to the autoregression.
_SHORTEST = 8
_MOST_CYCLES, _MOST_MULTIPLE = 3, 7
_ROWS_TO_TIME_BY, _STRETCHES, _SHARP = 10_000, 12, 8
_DAY = 86_400.0


class _Folded(NamedTuple):
    """`harmonics` and their `power` over the noise's have the shape (harmonics from 0, columns)."""

    period: float
    harmonics: Array
    power: Array


class Found(NamedTuple):
    """A cycle, the baseline's positions in it, and the share of each column's noise that fitting it took."""

    cycle: Cycle
    positions: Array
    fitted: Array


def find_cycles(means: Array, clock: Array | None, dated: bool) -> list[Found]:
    """The cycles of rows (time, columns). No column has more than one."""
    found: list[Found] = []
    mean, std = (np.nanmean, np.nanstd) if np.isnan(means).any() else (np.mean, np.std)
    centre, scale = mean(means, axis=0), std(means, axis=0)
    free = np.flatnonzero(scale > 1e-12 * np.abs(centre))
    for positions, origin, step in _time_scales(clock, len(means)):
        while len(free) and len(found) < _MOST_CYCLES:
            series = means[:, free]
            series -= centre[free]
            fit = _fit_cycle(np.divide(series, scale[free], out=series), positions)
            if fit is None:
                break
            period, kept, *fitted = fit
            profile, spread, noise, harmonics = (
                np.full((*each.shape[:-1], len(scale)), blank)
                for each, blank in zip((*fitted, kept), (0.0, 1.0, 1.0, 0), strict=True)
            )
            profile[:, free], spread[:, free], noise[free], harmonics[free] = (
                fitted[0] * scale[free],
                fitted[1],
                fitted[2] * scale[free],
                kept,
            )
            days = period * step / _DAY
            by_calendar = bool(dated and step and abs((whole := max(days, 1 / days)) - round(whole)) < 1e-6)
            cycle = Cycle(period, profile, spread, noise, origin, step, float(positions[-1] + 1), by_calendar)
            found.append(Found(cycle, positions, 2 * harmonics / len(means)))
            free = free[kept == 0]
    return found


def _fit_cycle(series: Array, positions: Array) -> tuple[float, Array, Array, Array, Array] | None:
    """Of the strongest cycle: the period, each column's number of harmonics, and a Cycle's arrays."""
    if (peak := _strongest_peak(series, positions)) is None:
        return None
    sample = _spread_out(len(series), peak[0])
    series, positions = series[sample], positions[sample]
    period = _best_period(series[:, [peak[1]]], positions, peak[0])
    series = _without_outliers(series, positions, period)
    folded = _fold(series, positions, period)
    # One odd day would leave its mark on the profile, and then on every other day.
    if (
        odd := _odd_stretches(series - at_phase(_profile(folded.harmonics, period), positions / period))
    ).any():
        series = np.where(odd, np.nan, series)
        folded = _fold(series, positions, period)
    cyclic = _stands_out(series, positions, folded)
    if not cyclic[peak[1]]:
        return None
    # Related variables are adjusted alike, so that their relations still hold afterwards.
    groups = [group for group in related_groups(series, least=1) if cyclic[group].any()]
    kept = np.zeros(folded.power.shape, dtype=bool)
    for group in groups:
        strong = folded.power[1:, group[cyclic[group]]] > HARMONIC_POWER + np.log(len(group))
        kept[1:, group] = strong.any(axis=1, keepdims=True)
    profile = _profile(folded.harmonics * kept, period)
    left = series - at_phase(profile, positions / period)
    left -= np.nanmean(left, axis=0)
    spread = np.ones((round(period), series.shape[1]))
    for group in groups:
        spread[:, group] = _spread(left[:, group], positions, period)[:, None]
    noise = np.sqrt(_noise_power(left, np.array([2 * np.pi / period]), at_least=1)[0] + 1e-18)
    return period, kept.sum(axis=0), profile, spread, noise * spread.max(axis=0)


def _spread_out(rows: int, period: float) -> Array | slice:
    """Of a long series, stretches from its start to its end. They pin the period down nearly as well."""
    length = max(_ROWS_TO_TIME_BY // 8, round(2 * period))
    if rows < 2 * _STRETCHES * length:
        return slice(None)
    return (np.linspace(0, rows - length, _STRETCHES).astype(int)[:, None] + np.arange(length)).ravel()


def _odd_stretches(left: Array) -> Array:
    """Runs of rows (time, columns) that stay far from all the others, if they are few."""
    sample = left[:: len(left) // _ROWS_TO_TIME_BY + 1]
    sample = sample if np.isfinite(sample).any(axis=0).all() else left
    far, odd = (
        np.abs(left - np.nanmedian(sample, axis=0)) > FAR * robust_scale(sample),
        np.zeros(left.shape, bool),
    )
    for column in np.flatnonzero(far.any(axis=0) & (far.mean(axis=0) < 0.15)):
        for start, stop in runs_of(far[:, column], _SHORTEST):
            odd[start:stop, column] = True
    return odd


def _spread(left: Array, positions: Array, period: float) -> Array:
    """The deviation at each phase over that at all, if the noise follows the cycle too."""
    errors, phases = np.nan_to_num(forecast_errors(left, reflections(left))), round(period)
    squares = np.minimum(errors**2 / (np.mean(errors**2, axis=0) + 1e-24), 25).mean(axis=1, keepdims=True)
    if _fold(squares - squares.mean(), positions, period).power[1:].max() < CYCLE_POWER:
        return np.ones(phases)
    place = np.rint(positions / period % 1 * phases).astype(int) % phases
    near = (np.arange(phases)[:, None] + np.arange(max(phases // 12, 2))) % phases
    after = np.bincount(place, squares[:, 0], phases)[near].sum(axis=1) / np.maximum(
        np.bincount(place, minlength=phases)[near].sum(axis=1), 1
    )
    # At a sharp change, the noisier side counts.
    variance = np.maximum(after, np.roll(after, near.shape[1] - 1))
    return np.sqrt(np.maximum(variance / variance.mean(), 0.01))


def _time_scales(clock: Array | None, rows: int) -> list[tuple[Array, float, float]]:
    """Positions by the clock, if it has a pace; and by rows, unless that is the same."""
    by_rows = np.arange(rows, dtype=float), 0.0, 0.0
    if clock is None or not np.isfinite(clock).all() or np.diff(clock).min() < 0:
        return [by_rows]
    step = float(np.median(np.diff(clock)))
    if not 0 < clock[-1] - clock[0] < 20 * rows * step:
        return [by_rows]
    by_clock = (clock - clock[0]) / step, float(clock[0]), step
    return [by_clock] if np.allclose(by_clock[0], by_rows[0]) else [by_clock, by_rows]


def _strongest_peak(series: Array, positions: Array) -> tuple[float, int] | None:
    """The period and column of the largest peak that stands far above its neighbours in the spectrum."""
    length = round(positions[-1]) + 1
    if length < FEWEST_PERIODS * _SHORTEST:
        return None
    places = slice(length) if np.array_equal(positions, np.arange(length)) else np.rint(positions).astype(int)

    def highest(column: Array) -> tuple[float, int]:
        """Its share of all power, and its bin."""
        seen, grid = column[np.isfinite(column)], np.zeros(2 * length)
        sample = seen[:: len(seen) // _ROWS_TO_TIME_BY + 1, None]
        standard = (column - np.median(sample)) / (robust_scale(sample)[0] or 1.0)
        grid[places] = np.nan_to_num(np.clip(standard, -20, 20), copy=False)
        grid[:length] -= grid[:length].mean()
        power = np.abs(np.fft.rfft(grid)) ** 2 + 1e-300
        return (power[peak] / power.sum(), peak) if (peak := _sharp_peak(power, series.size)) else (0.0, 0)

    shares, peaks = np.transpose([highest(column) for column in series.T])
    return (2 * length / peaks[column := int(shares.argmax())], column) if shares.any() else None


def _sharp_peak(power: Array, values: int) -> int | None:
    """The highest, in a spectrum with two bins for each further period in the rows."""
    first, stop = 2 * FEWEST_PERIODS, 2 * (len(power) - 1) // _SHORTEST + 1

    def beside(bins: int) -> Array:
        return power[first + bins : stop + bins]

    # A step or a burst leaves a row of peaks, each much like the next.
    sharp = beside(0) > _SHARP * (beside(-4) + beside(-2) + beside(2) + beside(4)) / 4
    tops = first + np.flatnonzero(sharp & (beside(0) >= beside(-1)) & (beside(0) >= beside(1)))
    near = np.log(power[np.clip(tops[:, None] + np.arange(-23, 25), 1, len(power) - 1)])
    # Among that many values, noise alone has a peak of about their logarithm.
    tops = tops[
        power[tops]
        > np.clip(np.log(values) + 6, CYCLE_POWER / 2, CYCLE_POWER * 0.75)
        * np.exp(near.mean(axis=1) + np.euler_gamma)
    ]
    return int(tops[power[tops].argmax()]) if len(tops) else None


def _best_period(series: Array, positions: Array, rough: float) -> float:
    """By least squares; then a whole number of rows, or a multiple, where that does as well or better."""
    series = _without_outliers(series, positions, rough)
    seen = np.isfinite(series[:, 0])
    orders, sample = np.arange(1, min(8, int(rough / 2 - 1)) + 1), np.flatnonzero(seen)
    if len(sample) > _ROWS_TO_TIME_BY:
        # The span pins a period down, more than the number of rows. Even steps could match its own.
        sample = np.random.default_rng(0).choice(sample, _ROWS_TO_TIME_BY, replace=False)

    def misfit(period: float) -> float:
        angles = 2 * np.pi / period * positions[sample, None] * orders
        design = np.column_stack(
            [np.ones(len(angles)), positions[sample] / positions[-1], np.cos(angles), np.sin(angles)]
        )
        fitted = design @ np.linalg.lstsq(design.T @ design, design.T @ series[sample, 0])[0]
        return float(np.sum((series[sample, 0] - fitted) ** 2))

    def loss(period: float) -> tuple[float, float]:
        """Minus twice the log likelihood with a price on each harmonic; and the rows that count as one."""
        folded = _fold(series, positions, period)
        kept = folded.power > HARMONIC_POWER
        kept[0] = True
        left = series - at_phase(_profile(folded.harmonics * kept, period), positions / period)
        variance = np.nanmean(left**2) + 1e-24
        stretch = max(_noise_power(left, np.array([2 * np.pi / period])).item() / variance, 1)
        return seen.sum() * np.log(variance) + 2 * HARMONIC_POWER * kept.sum() * stretch, stretch

    period, reach = rough, rough**2 / positions[-1] / 2
    for _ in range(6):
        period, reach = min(period + reach * np.linspace(-1, 1, 7), key=misfit), reach / 3
    choices = []
    for multiple in range(1, _MOST_MULTIPLE + 1):
        if multiple == 1 or FEWEST_PERIODS * multiple * period <= positions[-1] + period / 2:
            (exact, stretch), whole = loss(multiple * period), float(round(multiple * period))
            # A whole number is preferred within three standard errors, and a multiple must be clearly better.
            toll = 2 * CYCLE_POWER * stretch * (multiple > 1)
            choices += [(exact + toll + 9 * stretch, multiple * period), (loss(whole)[0] + toll, whole)]
    return float(min(choices)[1])


def _stands_out(series: Array, positions: Array, folded: _Folded) -> Array:
    """Whether each column's strongest harmonic is far above the noise, by its model and by the frequencies
    on either side. A loop that rings has those too; a cycle that keeps time has not."""
    strongest = 1 + np.abs(folded.harmonics[1:]).argmax(axis=0)
    columns, rows = np.arange(series.shape[1]), np.maximum(np.isfinite(series).sum(axis=0), 1)
    left = np.nan_to_num(
        series - at_phase(_profile(folded.harmonics, folded.period), positions / folded.period)
    )
    beside = [
        np.abs(
            np.sum(
                left
                * np.exp(
                    -2j * np.pi * positions[:, None] * (strongest / folded.period + apart / positions[-1])
                ),
                axis=0,
            )
            / rows
        )
        for apart in (-2, -1, 1, 2)
    ]
    # Among many slow variables, one will seem to repeat a few times by chance.
    needed = CYCLE_POWER * (1 + (10 * folded.period / positions[-1]) ** 2)
    above_neighbours = np.abs(folded.harmonics[strongest, columns]) ** 2 > needed * np.mean(
        np.square(beside), axis=0
    )
    return above_neighbours & (folded.power[strongest, columns] > CYCLE_POWER)


def _without_outliers(series: Array, positions: Array, period: float) -> Array:
    """Blank the values that are wild even for their place in the cycle."""
    wild = wild_cells(series)
    for row, column in np.argwhere(wild):
        apart = np.abs((positions - positions[row] + period / 2) % period - period / 2)
        wild[row, column] = abs(series[row, column]) > 2 * np.median(
            np.abs(np.nan_to_num(series[apart <= 0.5, column]))
        )
    return np.where(wild, np.nan, series)


def _phases(period: float) -> int:
    """Enough for straight lines between them to follow any harmonic; a whole period has one on every row."""
    return round(period) * max(2048 // round(period), 2)


def _profile(harmonics: Array, period: float) -> Array:
    return np.fft.irfft(harmonics, _phases(period), axis=0) * _phases(period)


def _fold(series: Array, positions: Array, period: float) -> _Folded:
    """Every harmonic that the rows can tell, by repeated averaging of what is left at each phase."""
    phases, count = _phases(period), int(period / 2 + (1 if period.is_integer() else 0))
    place, seen = np.rint(positions / period % 1 * phases).astype(int) % phases, np.isfinite(series)
    coarse = np.rint(positions / period % 1 * round(period)).astype(int) % round(period)
    covered = np.zeros((round(period), series.shape[1]))
    np.add.at(covered, coarse, seen)
    weights = seen / np.maximum(covered[coarse], 1) / len(covered)
    harmonics, left = np.zeros((count, series.shape[1]), dtype=complex), series
    for _ in range(4):
        sums = np.zeros((phases, series.shape[1]))
        np.add.at(sums, place, np.nan_to_num(left) * weights)
        # At two rows a period a harmonic is its own mirror image, and would count twice.
        harmonics += (
            np.fft.rfft(sums, axis=0)[:count] * np.where(2 * np.arange(count) == period, 0.5, 1)[:, None]
        )
        left = series - at_phase(_profile(harmonics, period), positions / period)
    rows = seen.sum(axis=0)
    noise = _noise_power(left, 2 * np.pi / period * np.arange(count)) / np.maximum(
        1 - period / np.maximum(rows, 1), 0.01
    )
    return _Folded(period, harmonics, rows * np.abs(harmonics) ** 2 / (noise + 1e-24))


def _noise_power(left: Array, angles: Array, at_least: float = 0.0) -> Array:
    """The spectrum (angles, columns) of what a cycle leaves, and no less than `at_least`
    times its variance."""
    variance = np.nansum(left**2, axis=0) / np.maximum(np.isfinite(left).sum(axis=0), 1)
    return variance * np.maximum(power_at(reflections(left), angles), at_least)
