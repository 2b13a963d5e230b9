"""A whole diagnosis with a fitted model, and its report."""

from collections.abc import Iterator
from functools import partial

import pccpy

from assignable.report.html import render_report
from benchmarks.speed.measure import medians, peak_bytes
from benchmarks.speed.tables import Sheet, Target, duration, megabytes
from benchmarks.speed.workload import TARGET, Workload, measurements

STATES = {False: "in control", True: "lasting fault"}


def run(workload: Workload) -> Iterator[Sheet]:
    sheet = Sheet(
        "Diagnosis",
        ("process", "rows", "variables", "incidents", "time", "peak memory", "report", "its size"),
    )
    for fault, state in STATES.items():
        times, shares = {}, {}
        for size in workload.sizes():
            values = measurements(*size, fault)
            diagnose = partial(workload.model(size[1]).diagnose, values)
            [times[size]] = medians(diagnose, least=3 if size[1] == TARGET[1] else 1, seconds=0.1)
            peak, result = peak_bytes(diagnose), diagnose()
            shares[size] = (peak + values.nbytes) / values.nbytes
            [report] = medians(partial(render_report, result), least=1, seconds=0)
            costs = (
                duration(times[size]),
                megabytes(peak),
                duration(report),
                megabytes(len(render_report(result))),
            )
            sheet.add(state, *size, len(result.incidents), *costs)
            if size == TARGET:
                ours, peer = medians(diagnose, partial(pccpy.mewma_chart, values))
                sheet.ratio(f"diagnosis / pccpy's MEWMA, 100,000 x 10, {state}", ours, peer, "at most", 0.5)
        if (large := (10 * TARGET[0], TARGET[1])) in times:
            sheet.ratio(f"1,000,000 rows / 100,000 rows, {state}", times[large], times[TARGET], "at most", 12)
            what = f"memory with the data / the data, 1,000,000 x 10, {state}"
            sheet.targets.append(Target(what, shares[large], "at most", 4))
    yield sheet
