"""The charts that a user can choose by name. A new one takes a line here."""

from __future__ import annotations

from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from assignable.errors import one_of

if TYPE_CHECKING:
    from assignable.charts.base import Chart

CHARTS = {
    "individuals": "assignable.charts.means:Individuals",
    "mr": "assignable.charts.moving_range:MovingRange",
    "xbar": "assignable.charts.means:XBar",
    "r": "assignable.charts.spread:Range",
    "s": "assignable.charts.spread:StandardDeviation",
    "ewma": "assignable.charts.ewma:Ewma",
    "cusum": "assignable.charts.cusum:Cusum",
    "t2": "assignable.charts.hotelling:Hotelling",
    "mewma": "assignable.charts.mewma:Mewma",
    "mcusum": "assignable.charts.mcusum:Mcusum",
    "gv": "assignable.charts.generalized_variance:GeneralizedVariance",
}


@cache
def chart_class(kind: str) -> type[Chart]:
    return resolve_name(CHARTS[one_of(CHARTS, kind, "chart")])
