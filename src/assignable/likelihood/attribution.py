"""Which variables show a pattern, and how large it is in each."""

from typing import NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.faults.patterns import PATTERNS, UNKNOWN, departure
from assignable.likelihood.evidence import Evidence, Fit, MatchedFilter, Windows

_FINER_PERIODS = np.geomspace(0.88, 1.14, 27)


class Contribution(NamedTuple):
    """A variable's part in a fault: its signed size in standard deviations, over the last `duration` rows."""

    variable: int
    pattern: str
    size: float
    duration: int
    period: float | None = None
    phase: float = 0.0


def attribute(windows: Windows, evidence: Evidence, window: int, pattern: str) -> list[Contribution]:
    """The variables that show `pattern` in one window, largest first. There is always at least one."""
    matcher, fit = evidence.matcher, evidence.best(window, pattern)
    errors = windows.errors[window]
    if pattern == UNKNOWN or PATTERNS[pattern].kind == "scale":
        return _by_spread(matcher, windows, window, pattern, fit)
    period, phase = None, 0.0
    if PATTERNS[pattern].periodic:
        fit = _closer_cycle(evidence, window, fit)
        period, phase = float(fit.period), float(fit.phase)
    if PATTERNS[pattern].kind == "switch":
        shape = _switches(evidence.adjusted[window, -fit.duration :, fit.channel % len(matcher.gains)])
    else:
        shape = departure(pattern, np.arange(1, fit.duration + 1), period or 1.0, phase)
    # Generalised least squares for one size per variable: information @ sizes = match.
    order = len(matcher.filters)
    lags = np.array([np.concatenate([np.zeros(k), shape])[: len(shape)] for k in range(order)])
    filters, white = matcher.white_filters, errors[-fit.duration :] @ matcher.whitener
    flat = filters.reshape(-1, filters.shape[2])
    information = flat.T @ ((lags @ lags.T) @ filters.reshape(order, -1)).reshape(flat.shape)
    if windows.seen is not None:
        for where, blind in matcher.blind_spots(windows.seen[window, -fit.duration :]):
            white[where] -= white[where] @ blind @ blind.T
            hidden = np.tensordot(lags[:, where].T, blind.T @ filters, 1).reshape(-1, len(information))
            information -= hidden.T @ hidden
    match = (lags @ white).ravel() @ flat
    information.flat[:: len(match) + 1] += 1e-9 * (information.diagonal() + 1)
    # A noisy fit of a very large fault must not make every other variable look significant.
    chosen = _select(information, match / evidence.temper[window], matcher.alone)
    sizes = np.linalg.solve(information[chosen[:, None], chosen], match[chosen])
    return [
        Contribution(int(chosen[i]), pattern, float(sizes[i]), fit.duration, period, phase)
        for i in np.argsort(-np.abs(sizes))
    ]


def _cost(suspects: int) -> float:
    """The drop in chi-square that earns a variable its place."""
    return 5.5 + 2 * np.log(suspects)


def _select(information: Array, match: Array, suspects: Array) -> Array:
    """The subset with the best penalised fit.

    Correlated variables that move together are each weak alone, so the search also starts from those that
    stand out by themselves.
    """
    if len(suspects) == 1:
        return suspects
    cost, p = _cost(len(suspects)), len(match)
    covariance = np.linalg.inv(information)
    sizes, alone = covariance @ match, match**2 / information.diagonal()
    best = np.arange(p) == alone.argmax()
    # What is left after the best one is chi-square on p - 1 degrees of freedom if no other is at fault.
    if sizes @ match - alone.max() < cost + max(p - 4, 0):
        return np.flatnonzero(best)
    starts = [best, sizes**2 / covariance.diagonal() > cost / 2]
    found = [_stepwise(information, match, start, cost) for start in starts if start.any()]
    return np.flatnonzero(max(found, key=lambda pair: pair[0])[1])


def _stepwise(information: Array, match: Array, inside: Array, cost: float) -> tuple[float, Array]:
    """Add or drop the one variable that helps most, until none does; by the sweep operator."""
    p = len(match)
    table, wanted = np.zeros((p + 1, p + 1)), inside
    table[:p, :p], table[:p, p], table[p, :p] = information, match, match
    inside = np.zeros(p, dtype=bool)

    def toggle(j: int) -> None:
        pivot, column = table[j, j], table[j].copy()
        table[:] -= column[:, None] * (column / pivot)
        table[j] = table[:, j] = column / abs(pivot)
        table[j, j] = -1 / pivot
        inside[j] = not inside[j]

    for j in np.flatnonzero(wanted).tolist():
        toggle(j)
    for _ in range(3 * p):
        change = table[p, :p] ** 2 / np.abs(table.diagonal()[:p])
        gain = np.where(inside, (cost - change) * (inside.sum() > 1), change - cost)
        if gain.max() <= 1e-9:
            break
        toggle(int(gain.argmax()))
    return float(-table[p, p] - cost * inside.sum()), inside


def _by_spread(
    matcher: MatchedFilter, windows: Windows, window: int, pattern: str, fit: Fit
) -> list[Contribution]:
    """The variables whose own variation has grown."""
    errors = windows.errors[window, -fit.duration :]
    seen = np.ones(errors.shape) if windows.seen is None else windows.seen[window, -fit.duration :]
    squares, freedom = (seen * errors**2).sum(axis=0) / np.diag(matcher.covariance), seen.sum(axis=0) + 1e-9
    if windows.inside is not None and pattern != UNKNOWN:
        deviations, parts = (value[window, -fit.duration :] for value in windows.inside)
        squares, freedom = (
            squares + (deviations**2).sum(axis=(0, 1)) / np.diag(matcher.within),
            freedom + parts.sum(),
        )
    ratio = squares / freedom
    excess = freedom * (np.maximum(ratio, 1) - 1 - np.log(np.maximum(ratio, 1)))
    lead = matcher.alone[fit.channel if fit.channel < len(matcher.alone) else excess[matcher.alone].argmax()]
    rest = [
        j
        for j in matcher.alone[np.argsort(-ratio[matcher.alone])]
        if j != lead and excess[j] > _cost(len(ratio)) + 3
    ]
    signs = np.where(errors.sum(axis=0) < 0, -1, 1) if pattern == UNKNOWN else np.ones(len(ratio))
    return [
        Contribution(int(j), pattern, float(signs[j] * np.sqrt(ratio[j])), fit.duration)
        for j in (lead, *rest)
    ]


def _switches(series: Array) -> Array:
    """The state of each row of a mixture: 1 at its level, else 0 or -1, whichever fits."""
    series = series * np.sign(series[np.abs(series).argmax()])
    upper = series > series.mean()
    if upper.all() or not upper.any():
        return np.ones(len(series))
    return np.where(upper, 1.0, -1.0 * (series[~upper].mean() < -series[upper].mean() / 2))


def _closer_cycle(evidence: Evidence, window: int, fit: Fit) -> Fit:
    """The period, phase and onset, more finely than the templates have them."""
    if fit.duration < 12:
        return fit
    matcher = evidence.matcher
    # A fault in no listed direction is followed in the channel that shows most of it.
    channels = slice(fit.channel, fit.channel + 1) if fit.channel < len(matcher.gains) else slice(None)
    series = evidence.adjusted[window, ::-1, channels][: fit.duration + int(fit.period / 2)]
    channel = int((series**2).sum(axis=0).argmax())
    angles, durations = 2 * np.pi / (fit.period * _FINER_PERIODS), np.arange(1, len(series) + 1)
    sums = np.cumsum(np.exp(1j * angles[:, None] * durations) * series[:, channel], axis=1)
    power = np.abs(sums) ** 2 / durations * (durations >= max(fit.duration - fit.period / 2, 8))
    best, last = divmod(int(power.argmax()), len(series))
    # Counted backwards, sin(angle s + phase) sums to exp(i (angle (duration + 1) + phase)) / i, times a real.
    phase = np.angle(1j * sums[best, last] / matcher.response(channel + (channels.start or 0), angles[best]))
    phase -= angles[best] * (last + 2)
    return fit._replace(
        duration=last + 1, period=2 * np.pi / angles[best], phase=(phase + np.pi / 2) % np.pi - np.pi / 2
    )
