"""A review of a history, beside the change point libraries on the same rows."""

import sys
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import ruptures
from skchange.detectors import FPOP, MovingWindow, SeededBinarySegmentation

import assignable
from assignable.compiled import compile_from_now_on
from assignable.tables.write import write_csv
from benchmarks.speed.measure import medians, peak_bytes, run_command, timed
from benchmarks.speed.tables import Sheet, duration, megabytes
from benchmarks.speed.workload import TARGET, Workload
from benchmarks.trust.histories import NOISES, f1

# Sizes in standard deviations, and lengths as rows or, under 1, as a share of all.
STEPS = ((2, 50), (3, 25), (1.5, 300), (2, 0.1), (1, 0.3))
MARGIN, AS_ACCURATE, LONG = 10, 0.05, 1.0


def history(rows: int, variables: int, noise: str = "independent") -> tuple[np.ndarray, list[int]]:
    """Each of up to ten variables has one step and its return; and the rows of those."""
    rng = np.random.default_rng([14, rows])
    values, truth = np.column_stack([NOISES[noise](rows, rng) for _ in range(variables)]), []
    for j in range(min(variables, 10)):
        size, length = STEPS[j % len(STEPS)]
        length = min(int(length * rows if length < 1 else length), rows // 3)
        start = int(rng.integers(rows // 10, rows - length - rows // 10))
        values[start : start + length, j] += size
        truth += [start, start + length]
    return values, truth


def ours(values: np.ndarray) -> list[int]:
    return [stage["first_row"] - 1 for stage in assignable.review(values).to_dict()["stages"][1:]]


def _skchange(detector: object, values: np.ndarray) -> list[int]:
    return detector.fit(values).predict(values).tolist()


def _each_variable(search: Callable[[np.ndarray], list[int]], values: np.ndarray) -> list[int]:
    return sorted({cut for column in values.T for cut in search(np.ascontiguousarray(column[:, None]))})


def _kernel(values: np.ndarray) -> list[int]:
    return ruptures.KernelCPD("linear", min_size=5).fit(values).predict(pen=3 * np.log(len(values)) * 2)[:-1]


# All take the noise to be independent with variance 1. The review has to find out what it is.
PEERS = {
    "skchange MovingWindow": partial(_skchange, MovingWindow(agg="max")),
    "skchange MovingWindow, windows of 16 to 4,096 rows": partial(
        _skchange, MovingWindow(agg="max", bandwidth=[16, 64, 256, 1024, 4096])
    ),
    "skchange SeededBinarySegmentation": partial(_skchange, SeededBinarySegmentation(agg="max")),
    "skchange FPOP, on each variable": partial(_each_variable, partial(_skchange, FPOP())),
    "ruptures KernelCPD": _kernel,
}


def run(workload: Workload) -> Iterator[Sheet]:
    compile_from_now_on()
    if workload.most_values >= TARGET[0] * TARGET[1]:
        yield from map(_beside_peers, ("independent", "t(4)", "φ = 0.8"))
    yield _sizes(workload)


def _beside_peers(noise: str) -> Sheet:
    values, truth = history(*TARGET, noise)
    title = f"Review of 100,000 x 10 with {len(truth)} changes; noise: {noise}"
    sheet = Sheet(title, ("method", "time", f"F1 within {MARGIN} rows"))
    [own], accuracy, rivals = medians(partial(ours, values)), f1([truth], ours(values), MARGIN), {}
    sheet.add("Assignable", duration(own), f"{accuracy:.2f}")
    for name, peer in PEERS.items():
        peer(values[:10_000])
        (seconds, found), mine = timed(partial(peer, values)), own
        if seconds < LONG:
            mine, seconds = medians(partial(ours, values), partial(peer, values))
        sheet.add(name, duration(seconds), f"{(score := f1([truth], found, MARGIN)):.2f}")
        if score >= accuracy - AS_ACCURATE:
            rivals[name] = seconds, mine
    if rivals:
        fastest = min(rivals, key=rivals.get)
        sheet.ratio(f"{fastest} / review, noise: {noise}", *rivals[fastest], "at least", 2)
    return sheet


def _sizes(workload: Workload) -> Sheet:
    sheet = Sheet("Review", ("noise", "rows", "variables", "library", "peak memory", "command"))
    for noise in ("independent", "φ = 0.8", "a daily cycle"):
        times = {}
        for rows, variables in ((200, 1), (10_000, 10), TARGET, (1_000_000, 10)):
            if rows * variables > workload.most_values:
                continue
            values = history(rows, variables, noise)[0]
            times[rows] = timed(work := partial(ours, values))[0]
            times[rows] = medians(work)[0] if times[rows] < LONG else times[rows]
            write_csv(
                path := workload.folder / "history.csv", {f"x{j}": each for j, each in enumerate(values.T)}
            )
            command = run_command([sys.executable, "-m", "assignable", "diagnose", path]).seconds
            sheet.add(
                noise, rows, variables, duration(times[rows]), megabytes(peak_bytes(work)), duration(command)
            )
        for rows in (rows for rows in times if rows // 10 in times):
            sheet.ratio(
                f"review of {rows:,} rows / a tenth, {noise}", times[rows], times[rows // 10], "at most", 15
            )
    return sheet
