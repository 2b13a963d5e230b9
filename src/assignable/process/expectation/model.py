"""Taking out what is foreseeable: sample sizes, the growth of running totals, context and long cycles."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

import numpy as np

from assignable.arrays import Array, State
from assignable.process.expectation.context import Context, fit_context
from assignable.process.expectation.counts import Counts
from assignable.process.expectation.cycle import Cycle, at_phase
from assignable.process.expectation.periodicity import find_cycles
from assignable.process.innovations import subgroup_means

# A column that moves one way only, this many times, does so by chance once in 2^19 baselines or less.
_FEWEST_INCREMENTS = 20


class Adjusted(NamedTuple):
    """Measurements (time, subgroup, columns) less what was foreseen.

    With context, each row has a leverage. With cycles, each value has a spread (time, columns) against the
    usual. With counts, `counted` (2, time, columns) has them and their sizes, and is blank elsewhere.
    """

    values: Array
    leverage: Array | None = None
    spread: Array | None = None
    counted: Array | None = None


@dataclass(frozen=True, eq=False)
class Expectation:
    """Adjusted values keep their units and their mean. A running total becomes its increase in each row,
    and a count its normal score.

    Attributes:
        totals: the columns that are running totals.
        centre: (columns,); the means about which the cycles swing.
    """

    context_names: tuple[str, ...] = ()
    totals: tuple[int, ...] = ()
    context: Context | None = None
    cycles: tuple[Cycle, ...] = ()
    centre: Array = field(default_factory=lambda: np.zeros(0))
    counts: Counts | None = None

    def __bool__(self) -> bool:
        return bool(self.totals or self.context or self.cycles or self.counts)

    @property
    def explaining(self) -> tuple[str, ...]:
        """The columns that are read and not judged: the context, then the sample size."""
        return (
            *self.context_names,
            *([self.counts.size_name] if self.counts and self.counts.size_name else ()),
        )

    def count_at(self, column: int) -> int | None:
        """A column's place among the counts, if it is one."""
        places = [] if self.counts is None else self.counts.columns.tolist()
        return places.index(column) if column in places else None

    def start(self) -> State:
        state = {"totals": np.full(len(self.totals), np.nan)} if self.totals else {}
        if self.context:
            state["context"] = self.context.start()
        for number, cycle in enumerate(self.cycles):
            state |= {f"{name}{number}": value for name, value in cycle.start().items()}
        return state

    def adjust(self, values: Array, stamps: Array | None = None, state: State | None = None) -> Adjusted:
        """For the next rows (time, subgroup, columns and then `explaining`). It advances `state`."""
        state, leverage, spread = self.start() if state is None else state, None, None
        if not self:
            return Adjusted(values)
        columns, counted = values.shape[2] - len(self.explaining), None
        sizes = None if self.counts is None else self.counts.sizes(values)
        context, values = (
            values[..., columns : columns + len(self.context_names)],
            values[..., :columns].copy(),
        )
        if self.counts and sizes is not None:
            counted, at = np.full((2, len(values), columns), np.nan), self.counts.columns
            counted[0][:, at], counted[1][:, at] = values[:, 0, at], sizes
            values[:, 0, at], leverage = (
                self.counts.scores(values[:, 0, at], sizes),
                self.counts.leverage(sizes),
            )
        if self.totals:
            totals = np.vstack([state["totals"], subgroup_means(values[..., self.totals])[0]])
            values[..., self.totals], state["totals"] = _increments(totals)[:, None], totals[-1]
        if self.context:
            explained, doubt, state["context"] = self.context.follow(
                subgroup_means(context)[0], state["context"]
            )
            values, leverage = values - explained[:, None], doubt if leverage is None else doubt + leverage
        for number, cycle in enumerate(self.cycles):
            before = {name: state[f"{name}{number}"] for name in ("offsets", "misfit", "rows")}
            swing, by_phase, after = cycle.follow(
                subgroup_means(values)[0] - self.centre, _clock(stamps), before
            )
            values -= swing[:, None]
            spread = by_phase if spread is None else spread * by_phase
            state |= {f"{name}{number}": value for name, value in after.items()}
        return Adjusted(values, leverage, spread, counted)

    def of_columns(self, order: list[int]) -> Expectation:
        """For these of its columns, in this order."""
        cycles = [
            replace(
                each, profile=each.profile[:, order], spread=each.spread[:, order], noise=each.noise[order]
            )
            for each in self.cycles
        ]
        return Expectation(
            self.context_names,
            tuple(place for place, column in enumerate(order) if column in self.totals),
            self.context and replace(self.context, weights=self.context.weights[:, order]),
            tuple(cycle for cycle in cycles if cycle.profile.any()),
            self.centre[order] if self.cycles else self.centre,
            self.counts and self.counts.of_columns(order),
        )

    def taken_out(self, column: int) -> str:
        """In words, how a column's adjusted values differ from its measurements; empty if they do not."""
        less = ["its cycle"] * any(cycle.profile[:, column].any() for cycle in self.cycles)
        less += ["what its context explains"] * bool(self.context and self.context.weights[:, column].any())
        words = ["increase in each row"] * (column in self.totals) + [f"less {' and '.join(less)}"] * bool(
            less
        )
        return ", ".join(words)

    def to_arrays(self) -> dict[str, Any]:
        parts = {f"cycle{number}": cycle for number, cycle in enumerate(self.cycles)} | {
            "context": self.context,
            "counts": self.counts,
        }
        arrays = {
            f"{key}.{f.name}": getattr(part, f.name)
            for key, part in parts.items()
            if part
            for f in fields(part)
        }
        names = np.array(self.context_names, dtype=str)
        return arrays | {
            "context_names": names,
            "totals": np.array(self.totals, dtype=int),
            "centre": self.centre,
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> Expectation:
        parts: dict[str, dict[str, Any]] = {}
        for key, value in arrays.items():
            part, _, name = key.rpartition(".")
            parts.setdefault(part, {})[name] = value if value.ndim else value.item()
        own, context, counts = parts.pop(""), parts.pop("context", None), parts.pop("counts", None)
        return cls(
            tuple(own["context_names"].tolist()),
            tuple(own["totals"].tolist()),
            Context(**context) if context else None,
            tuple(Cycle(**parts[key]) for key in sorted(parts)),
            own["centre"],
            Counts(**counts) if counts else None,
        )


def fit_expectation(
    values: Array, context_names: tuple[str, ...], stamps: Array | None
) -> tuple[Expectation, Array]:
    """From a baseline (time, subgroup, columns and then context columns); and its adjusted values.

    These are spread as widely as new rows will be, which the fit has not seen, and evenly over any cycle.
    """
    columns = values.shape[2] - len(context_names)
    context, values = subgroup_means(values[..., columns:])[0], values[..., :columns].copy("K")
    means = subgroup_means(values)[0]
    rises, falls = (means[1:] > means[:-1]).sum(axis=0), (means[1:] < means[:-1]).sum(axis=0)
    totals = np.flatnonzero((np.minimum(rises, falls) == 0) & (rises + falls >= _FEWEST_INCREMENTS))
    before = np.full((1, len(totals)), np.nan)
    values[..., totals] = _increments(np.vstack([before, subgroup_means(values[..., totals])[0]]))[:, None]
    regression, nothing = None, np.zeros((1, 1, columns))
    explained = swing = nothing
    # A cycle that is still in the values misleads the regression, so with both there is a second round.
    for _ in range(2 if context_names else 1):
        fitted = np.zeros(columns)
        if context_names:
            regression, fitted = fit_context(context, subgroup_means(values - swing)[0], context_names)
            explained = regression.follow(context, regression.start())[0][:, None]
        means = subgroup_means(values - explained if context_names else values)[0]
        if not (seen := np.isfinite(means).any(axis=0)).all():
            means = np.where(seen, means, 0)
        cycles = find_cycles(means, _clock(stamps), stamps is not None and stamps.dtype.kind == "M")
        swing, spread = nothing, np.ones((1, columns))
        for cycle, positions, share in cycles:
            swing = swing + at_phase(cycle.profile, positions / cycle.period)[:, None]
            spread, fitted = spread * at_phase(cycle.spread, positions / cycle.period), fitted + share
        if not cycles:
            break
    values -= explained + swing
    centre = np.zeros(columns)
    if fitted.any():
        means = subgroup_means(values)[0]
        centre = np.nanmedian(np.where(np.isfinite(means).any(axis=0), means, 0), axis=0)
        values += ((means - centre) * (1 / (1 - np.minimum(fitted, 0.5)) - 1))[:, None]
        values = centre + (values - centre) / spread[:, None]
    found = tuple(each.cycle for each in cycles)
    return Expectation(context_names, tuple(totals.tolist()), regression, found, centre), values


def _increments(totals: Array) -> Array:
    """Rounded to what the totals' own size lets a float tell, so that equal increments are equal."""
    size = np.fmax(np.abs(totals[1:]), 1e-300)
    unit = 10.0 ** (np.floor(np.log10(size)) - 12)
    return np.round(np.diff(totals, axis=0) / unit) * unit


def _clock(stamps: Array | None) -> Array | None:
    """Dates in seconds, and numbers as they are. Other labels tell no time."""
    if stamps is None or stamps.dtype.kind not in "Mfiu":
        return None
    return (
        (stamps - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        if stamps.dtype.kind == "M"
        else 1.0 * stamps
    )
