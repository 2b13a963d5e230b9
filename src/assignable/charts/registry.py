"""The charts that a user can choose by name. A new one takes a line here."""

from __future__ import annotations

from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from assignable.errors import one_of

if TYPE_CHECKING:
    from assignable.charts.base import Chart

CHARTS = {
    "individuals": "assignable.charts.kinds.means:Individuals",
    "mr": "assignable.charts.kinds.moving_range:MovingRange",
    "xbar": "assignable.charts.kinds.means:XBar",
    "r": "assignable.charts.kinds.spread:Range",
    "s": "assignable.charts.kinds.spread:StandardDeviation",
    "ewma": "assignable.charts.kinds.ewma:Ewma",
    "cusum": "assignable.charts.kinds.cusum:Cusum",
    "t2": "assignable.charts.kinds.hotelling:Hotelling",
    "mewma": "assignable.charts.kinds.mewma:Mewma",
    "mcusum": "assignable.charts.kinds.mcusum:Mcusum",
    "gv": "assignable.charts.kinds.generalized_variance:GeneralizedVariance",
    "p": "assignable.charts.kinds.counts:P",
    "np": "assignable.charts.kinds.counts:Np",
    "c": "assignable.charts.kinds.counts:C",
    "u": "assignable.charts.kinds.counts:U",
}


@cache
def chart_class(kind: str) -> type[Chart]:
    return resolve_name(CHARTS[one_of(CHARTS, kind, "chart")])
