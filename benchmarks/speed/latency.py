"""One streamed row and one classified window, beside Keras `predict_on_batch` on the MCDCNN."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import cycle

from assignable.compiled import compile_from_now_on
from assignable.environment import configure
from benchmarks.speed.measure import Work, medians
from benchmarks.speed.tables import Sheet, duration
from benchmarks.speed.workload import WINDOW, Workload, measurements

# The network was made for a process of two variables; the other targets are stated for ten.
TARGETED = (2, 10)


def run(workload: Workload) -> Iterator[Sheet]:
    compile_from_now_on()
    keras, tuned = _keras(threads=0), _keras(threads=1)
    peers = f"times as fast as Keras ({duration(keras)})", f"as Keras on one thread ({duration(tuned)})"
    sheet = Sheet("Latency", ("call", "variables", "time", *peers))
    for variables in sorted({*TARGETED, *(width for _, width in workload.sizes((100,)))}):
        window = measurements(WINDOW, variables, fault=True)[None]
        calls: dict[str, Work] = {
            "streamed row": _streaming(workload, variables, fault=False),
            "streamed row in a lasting fault": _streaming(workload, variables, fault=True),
            "classified window": partial(workload.model(variables).classify, window),
        }
        for name, call in calls.items():
            [ours] = medians(call, least=100)
            sheet.add(name, variables, duration(ours), f"{keras / ours:.1f}", f"{tuned / ours:.1f}")
            if variables in TARGETED:
                sheet.ratio(f"Keras / one {name}, {variables} variables", keras, ours, "at least", 20)
    yield sheet


def _streaming(workload: Workload, variables: int, fault: bool) -> Work:
    """Asks for the incidents too, since they are worked out only on demand."""
    values = measurements(6000, variables, fault)[3000:]
    live, rows = workload.model(variables).stream(), cycle(values[:, None])
    live.update(values[:200])
    return lambda: live.update(next(rows)).incidents


def _keras(threads: int) -> float:
    configure()
    command = [sys.executable, "-m", "benchmarks.speed.keras_peer", str(threads)]
    return float(subprocess.run(command, check=True, capture_output=True).stdout)
