"""A long cycle of the process, and keeping in phase with it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assignable.arrays import Array, State
from assignable.constants import PHASE_HEAD_START, PHASE_HOPELESS, PHASE_MISFIT

_MOST_PHASES = 2048
_GUIDES = 4


def at_phase(profile: Array, turns: Array) -> Array:
    """A profile (phases, columns) after any numbers of turns, by straight lines between its phases."""
    index, part = np.divmod(turns % 1 * len(profile), 1)
    low = index.astype(int) % len(profile)
    return profile[low] + part[..., None] * (profile[(low + 1) % len(profile)] - profile[low])


@dataclass(frozen=True, eq=False)
class Cycle:
    """Positions count the baseline's usual time between rows, from its first row.

    Attributes:
        profile: (phases, columns); the departure from the mean over one period, in data units.
        spread: (phases, columns); the deviation about the profile at each phase, over that at all phases.
        noise: (columns,); the deviation about the profile, as it bears on the phase.
        origin, step: the clock at position 0, and its advance in one position; a step of 0 counts rows.
        end: the position that follows the baseline.
        by_calendar: the period is a whole part or multiple of a day, so dates alone give the phase.
    """

    period: float
    profile: Array
    spread: Array
    noise: Array
    origin: float
    step: float
    end: float
    by_calendar: bool

    @cached_property
    def _strength(self) -> Array:
        """What each row tells of the phase, for each column."""
        slope = (np.roll(self.profile, 1, axis=0) - self.profile) * len(self.profile) / self.period
        return np.mean(slope**2, axis=0) / self.noise**2

    def start(self) -> State:
        """Every phase is a candidate: without dates, new data may begin anywhere in the cycle."""
        phases = np.linspace(0, self.period, min(len(self.profile), _MOST_PHASES), endpoint=False)
        misfit = np.append([0.0, 0.0], np.full(len(phases), PHASE_HEAD_START))
        return {"offsets": np.append([0.0, self.end], phases), "misfit": misfit, "rows": np.zeros(1)}

    def follow(self, means: Array, clock: Array | None, state: State) -> tuple[Array, Array, State]:
        """For rows (time, columns) of departures from the mean: the cycle's part, its spread, the next state.

        In the first period the phase is the one that fits best so far. After that it may slip a little once
        a period, by the whole period's evidence, which a change of level cannot sway.
        """
        offsets, misfit, done = state["offsets"], state["misfit"], int(state["rows"][0])
        rows = done + np.arange(len(means))
        timed = clock is not None and self.step > 0
        positions = (clock - self.origin) / self.step if clock is not None and timed else 1.0 * rows
        known = np.isfinite(positions)
        positions = np.where(known, positions, 0.0)
        if not (timed and self.by_calendar):
            guides, length = np.argsort(-self._strength)[:_GUIDES], round(self.period)
            seen = np.where(known[:, None], means[:, guides], np.nan)
            slip = np.array([0, -1.5, 1.5]) / np.sqrt(self._strength[guides].sum() * length)
            profile, start = self.profile[:, guides], 0
            while start < len(means):
                first = rows[start] < length
                part = slice(start, start + (1 if first else length - rows[start] % length))
                errors = (
                    seen[part, None] - at_phase(profile, (positions[part, None] + offsets) / self.period)
                ) / self.noise[guides]
                squares = np.nansum(errors**2, axis=(0, 2))
                misfit = misfit + (np.minimum(squares, PHASE_MISFIT) if first else squares)
                positions[part] += offsets[misfit.argmin() if first else 0]
                if (rows[part][-1] + 1) % length == 0:
                    offsets, misfit = offsets[misfit.argmin()] + slip, np.zeros(3)
                elif first:
                    alive = misfit < misfit.min() + PHASE_HOPELESS
                    offsets, misfit = offsets[alive], misfit[alive]
                start = part.stop
        part_of_cycle = at_phase(self.profile, positions / self.period)
        part_of_cycle[np.ix_(~known, self.profile.any(axis=0))] = np.nan
        return (
            part_of_cycle,
            at_phase(self.spread, positions / self.period),
            {
                "offsets": offsets,
                "misfit": misfit,
                "rows": np.array([float(done + len(means))]),
            },
        )
