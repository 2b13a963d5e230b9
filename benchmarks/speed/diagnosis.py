"""A whole diagnosis with a fitted model, and its report."""

from collections.abc import Iterator
from functools import partial

import pccpy

from assignable.compiled import compile_from_now_on
from assignable.report.html import render_report
from benchmarks.speed.measure import medians, peak_bytes, timed
from benchmarks.speed.tables import Sheet, Target, duration, megabytes
from benchmarks.speed.workload import TARGET, Workload, measurements

STATES = {False: "in control", True: "lasting fault"}
# Seconds. Longer work is timed once.
LONG = 0.5


def run(workload: Workload) -> Iterator[Sheet]:
    sheet = Sheet(
        "Diagnosis",
        ("process", "rows", "variables", "incidents", "time", "peak memory", "report", "its size"),
    )
    compile_from_now_on()
    render_report(workload.model(1).diagnose(measurements(100, 1, fault=True)))
    for fault, state in STATES.items():
        for size in workload.sizes():
            values = measurements(*size, fault)
            diagnose = partial(workload.model(size[1]).diagnose, values)
            seconds, result = timed(diagnose)
            if seconds < LONG:
                [seconds] = medians(diagnose, seconds=0.1)
            peak = peak_bytes(diagnose)
            writing, report = timed(partial(render_report, result))
            costs = duration(seconds), megabytes(peak), duration(writing), megabytes(len(report))
            sheet.add(state, *size, len(result.incidents), *costs)
            if size == TARGET:
                ours, peer = medians(diagnose, partial(pccpy.mewma_chart, values), least=5)
                sheet.ratio(f"diagnosis / pccpy's MEWMA, 100,000 x 10, {state}", ours, peer, "at most", 0.5)
            elif size == (10 * TARGET[0], TARGET[1]):
                tenth = partial(workload.model(size[1]).diagnose, measurements(*TARGET, fault))
                long, short = medians(diagnose, tenth, least=2)
                sheet.ratio(f"1,000,000 rows / 100,000 rows, {state}", long, short, "at most", 12)
                what = f"memory with the data / the data, 1,000,000 x 10, {state}"
                sheet.targets.append(Target(what, 1 + peak / values.nbytes, "at most", 4))
    yield sheet
