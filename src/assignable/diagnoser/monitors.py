"""The monitors that a user can choose by name. A new one takes a line here."""

from pkgutil import resolve_name

from assignable.errors import one_of
from assignable.monitors.base import SelectableMonitor

MONITORS = {
    "bank": "assignable.monitors.bank.monitor:Bank",
    "t2": "assignable.charts.kinds.hotelling:Hotelling",
    "mewma": "assignable.charts.kinds.mewma:Mewma",
    "mcusum": "assignable.charts.kinds.mcusum:Mcusum",
    "ewma": "assignable.charts.kinds.ewma:Ewma",
    "cusum": "assignable.charts.kinds.cusum:Cusum",
    "two_stage": "assignable.monitors.schemes.two_stage:TwoStage",
    "ensemble": "assignable.monitors.schemes.ensemble:Ensemble",
}


def monitor_class(name: str) -> type[SelectableMonitor]:
    return resolve_name(MONITORS[one_of(MONITORS, name, "monitor")])
