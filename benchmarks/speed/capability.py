"""A study of capability beside pccpy's. Ours also reads the table, tests the shape and judges stability."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pccpy

import assignable
from benchmarks.speed.measure import medians
from benchmarks.speed.tables import Sheet, duration
from benchmarks.speed.workload import Workload

LIMITS = 0.1, 6.0
# data: (its subgroup size, the peer's indices, the peer's chart for the stability that those do not judge)
PEERS: dict[str, tuple[int, Callable[..., Any], Callable[..., Any]]] = {
    "normal": (1, pccpy.capability_analysis, pccpy.imr_chart),
    "subgroups of 5": (
        5,
        partial(pccpy.capability_analysis, subgroup_size=5),
        partial(pccpy.xbar_s_chart, subgroup_size=5),
    ),
    "lognormal": (1, pccpy.capability_boxcox, pccpy.imr_chart),
}


def run(workload: Workload) -> Iterator[Sheet]:
    header = ("data", "values", "ours", "pccpy, indices", "pccpy, indices and chart", "times as fast")
    sheet = Sheet("Capability", header)
    for count in (count for count, variables in workload.sizes((100, 100_000, 1_000_000)) if variables == 1):
        noise = np.random.default_rng(0).standard_normal(count)
        for name, (subgroup, indices, chart) in PEERS.items():
            values = np.exp(noise / 2) if name == "lognormal" else 3 + noise / 2
            ours, *theirs = medians(
                partial(_study, values, subgroup), partial(indices, values, *LIMITS), partial(chart, values)
            )
            sheet.add(
                name, count, *map(duration, (ours, theirs[0], sum(theirs))), f"{sum(theirs) / ours:.1f}"
            )
    yield sheet


def _study(values: np.ndarray, subgroup: int) -> dict[str, Any]:
    return assignable.capability(values, {"x1": LIMITS}, subgroup=subgroup).to_dict()
