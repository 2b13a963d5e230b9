"""Setting a classical chart's limits, and finding the false alarm rate that they give."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from assignable.charts.base import Chart, Limits, Trace, check_between
from assignable.charts.kinds.means import Individuals
from assignable.charts.rules import Rule, RuledChart
from assignable.errors import InputError
from assignable.faults.scenario import Scenario
from assignable.monitors.base import Monitor
from assignable.monitors.calibration import ARL0_RANGE, calibrate, check_arl0
from assignable.monitors.run_length import run_lengths
from assignable.process.model import Process

_RUNS = 4000


@dataclass(frozen=True, eq=False)
class ChartDesign:
    """A chart with its run rules, and either a limit on its score or the ARL0 that its limits must give."""

    chart: Chart
    rules: tuple[Rule, ...]
    limit: float | None
    wanted: float | None

    def limits(self, trace: Trace, in_baseline: bool) -> Limits:
        if self.limit is not None:
            return self.chart.limits(trace, self.limit)
        assert self.wanted is not None
        if not self.rules and (exact := self.chart.exact_limits(trace, self.wanted, in_baseline)):
            return exact
        limits = self.chart.limits(trace, _calibrated(self._standard, self.wanted))
        return replace(limits, method=f"{limits.method}, calibrated on simulated run lengths")

    @cached_property
    def arl0(self) -> float | None:
        """Mean rows to a false alarm from limits and rules together, for independent normal data.

        None if that is too rare to measure, or the chart has memory and its limit was given.
        """
        if self.limit is None:
            return self.wanted
        if self.rules:
            return _simulated_arl0(self._standard, self.limit)
        return self.chart.exact_arl0(self.limit)

    @property
    def _standard(self) -> _Standard:
        chart, process = self.chart, self.chart.process
        if chart.reads == "counts":
            # Run rules are measured on the normal approximation, on which their zones rest.
            return _Standard(Individuals, (), 1, 1, 0, self.rules)
        # Charts of the level see a subgroup only through its mean, which is cheaper to simulate alone.
        size = process.subgroup if chart.reads == "subgroups" and chart.floor == 0 else 1
        freedom = process.freedom if size > 1 else 0
        return _Standard(
            type(chart), tuple(chart.settings.items()), len(process.names), size, freedom, self.rules
        )


def wanted_arl0(alpha: float | None, arl0: float | None) -> float | None:
    if alpha is None:
        if arl0 is not None:
            check_arl0(arl0)
        return arl0 and float(arl0)
    check_between("alpha", alpha, 1e-9, 0.5)
    return 1 / float(alpha)


@dataclass(frozen=True)
class _Standard:
    """All that in-control run lengths depend on, so that each design is simulated once."""

    kind: type[Chart]
    settings: tuple[tuple[str, Any], ...]
    variables: int
    subgroup: int
    freedom: int
    rules: tuple[Rule, ...]

    def build(self) -> tuple[Monitor, Scenario]:
        process = Process.given(np.zeros(self.variables), np.eye(self.variables), subgroup=self.subgroup)
        chart = self.kind(replace(process, freedom=self.freedom), **dict(self.settings))
        return RuledChart(chart, self.rules) if self.rules else chart, Scenario(process)

    @property
    def runs(self) -> int:
        return max(_RUNS * 5 // max(self.variables * self.subgroup, 5), 200)


@lru_cache(maxsize=128)
def _simulated_arl0(standard: _Standard, limit: float) -> float | None:
    monitor, scenario = standard.build()
    lengths = run_lengths(monitor, limit, scenario, standard.runs * 2, horizon=300)
    return lengths.mean if lengths.alarmed.sum() >= 25 else None


@lru_cache(maxsize=128)
def _calibrated(standard: _Standard, arl0: float) -> float:
    low, high = ARL0_RANGE
    if not low <= arl0 <= high:
        raise InputError(f"For this chart, alpha must lie between {1 / high:g} and {1 / low:g}.")
    if standard.rules and (alone := _simulated_arl0(standard, 1e300)) and alone <= arl0:
        raise InputError(
            f"These run rules alone give a false alarm every {alone:.0f} rows, so no limit reaches "
            f"an ARL0 of {arl0:g}. Use fewer or longer rules."
        )
    found = calibrate(*standard.build(), arl0, standard.runs)
    if found.limit == 0:
        raise InputError(f"With these settings no limit gives an ARL0 as short as {arl0:g}.")
    return found.limit
