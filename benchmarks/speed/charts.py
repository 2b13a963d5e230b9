"""The classical charts beside pccpy. Both estimate from the data that they chart, and find the signals."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pccpy

import assignable
from benchmarks.speed.measure import medians, peak_bytes
from benchmarks.speed.tables import Sheet, duration, megabytes
from benchmarks.speed.workload import TARGET, Workload, measurements

# kind: (the peer's call, variables, subgroup size). One call of the peer draws two of the Shewhart charts.
PEERS: dict[str, tuple[Callable[..., Any], tuple[int, ...], int | None]] = {
    "individuals": (pccpy.imr_chart, (1,), None),
    "mr": (pccpy.imr_chart, (1,), None),
    "xbar": (pccpy.xbar_r_chart, (1,), 5),
    "r": (pccpy.xbar_r_chart, (1,), 5),
    "s": (pccpy.xbar_s_chart, (1,), 5),
    "ewma": (pccpy.ewma_chart, (1,), None),
    "cusum": (pccpy.cusum_chart, (1,), None),
    "t2": (pccpy.t2_chart, (10, 100), None),
    "mewma": (pccpy.mewma_chart, (10, 100), None),
    "mcusum": (pccpy.mcusum_chart, (10,), None),
    "gv": (pccpy.generalized_variance_chart, (10,), 20),
}
FASTER_BY = {"t2": 2, "mewma": 10}
# The peer needs seconds for each call on more values than this.
PEER_VALUES = 1_000_000
PEER_ROWS = 100_000


def run(workload: Workload) -> Iterator[Sheet]:
    sheet = Sheet("Charts", ("chart", "rows", "variables", "ours", "pccpy", "times as fast", "peak memory"))
    for rows, variables in workload.sizes((100, 100_000, 1_000_000)):
        values = measurements(rows, variables).squeeze()
        for kind, (peer, widths, subgroup) in PEERS.items():
            if variables not in widths or rows <= variables:
                continue
            ours = partial(_chart, kind, values, subgroup)
            works = [ours]
            if rows <= PEER_ROWS and values.size <= PEER_VALUES:
                works.append(partial(peer, values, **({"subgroup_size": subgroup} if subgroup else {})))
            targeted = (rows, variables) == TARGET and kind in FASTER_BY
            ours_takes, *peer_takes = medians(*works, least=7 if targeted else 1, seconds=0.1)
            beside = (
                [duration(peer_takes[0]), f"{peer_takes[0] / ours_takes:.1f}"] if peer_takes else ["", ""]
            )
            sheet.add(kind, rows, variables, duration(ours_takes), *beside, megabytes(peak_bytes(ours)))
            if targeted:
                sheet.ratio(
                    f"{kind}, 100,000 x 10: pccpy / ours",
                    peer_takes[0],
                    ours_takes,
                    "at least",
                    FASTER_BY[kind],
                )
    yield sheet


def _chart(kind: str, values: Any, subgroup: int | None) -> list[int]:
    return assignable.chart(kind, values, subgroup=subgroup).signals
