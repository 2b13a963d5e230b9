"""Clocks and memory gauges."""

import json
import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Work = Callable[[], object]

# A child counts the memory of the process that forked it as its own, so a small process starts the command.
_LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([time.perf_counter() - start, used.ru_maxrss, used.ru_utime + used.ru_stime]))
"""
_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int
    cpu_seconds: float


def timed[T](work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    outcome = work()
    return time.perf_counter() - start, outcome


def medians(*works: Work, seconds: float = 0.2, least: int = 3) -> list[float]:
    """The median time of each piece of work, after a call to warm it up.

    The pieces take turns, so that a change in the machine's load falls on all of them alike.
    """
    for work in works:
        work()
    times: list[list[float]] = [[] for _ in works]
    deadline = time.perf_counter() + seconds
    while len(times[0]) < least or time.perf_counter() < deadline:
        for work, taken in zip(works, times, strict=True):
            taken.append(timed(work)[0])
    return [statistics.median(taken) for taken in times]


def peak_bytes(work: Work) -> int:
    """The most memory that Python, NumPy and Numba held at once for this work, its input aside."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def run_command(command: Sequence[object], folder: Path | None = None) -> Cost:
    """Wall time, peak resident memory and CPU time of one run. A command that fails ends the benchmark."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    seconds, peak, cpu = json.loads(
        subprocess.run(launch, check=True, stdout=subprocess.PIPE, cwd=folder).stdout
    )
    return Cost(seconds, peak * _BYTES_PER_RSS_UNIT, cpu)
