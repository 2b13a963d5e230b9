"""The monitors that a user can choose by name. A new one takes a line here."""

from __future__ import annotations

from pkgutil import resolve_name

from assignable.errors import one_of
from assignable.monitors.base import SelectableMonitor

MONITORS = {
    "bank": "assignable.monitors.bank:Bank",
    "t2": "assignable.charts.hotelling:Hotelling",
    "mewma": "assignable.charts.mewma:Mewma",
    "mcusum": "assignable.charts.mcusum:Mcusum",
    "ewma": "assignable.charts.ewma:Ewma",
    "cusum": "assignable.charts.cusum:Cusum",
    "two_stage": "assignable.monitors.two_stage:TwoStage",
    "ensemble": "assignable.monitors.ensemble:Ensemble",
}


def monitor_class(name: str) -> type[SelectableMonitor]:
    return resolve_name(MONITORS[one_of(MONITORS, name, "monitor")])
