"""One streamed row and one classified window."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle

from assignable.compiled import compile_from_now_on
from benchmarks.speed.measure import Work, medians
from benchmarks.speed.tables import Sheet, duration
from benchmarks.speed.workload import WINDOW, Workload, measurements


def run(workload: Workload) -> Iterator[Sheet]:
    compile_from_now_on()
    sheet = Sheet("Latency", ("call", "variables", "time"))
    for _, variables in workload.sizes((100,)):
        window = measurements(WINDOW, variables, fault=True)[None]
        calls: dict[str, Work] = {
            "streamed row": _streaming(workload, variables, fault=False),
            "streamed row in a lasting fault": _streaming(workload, variables, fault=True),
            "classified window": partial(workload.model(variables).classify, window),
        }
        for name, call in calls.items():
            [ours] = medians(call, least=100)
            sheet.add(name, variables, duration(ours))
    yield sheet


def _streaming(workload: Workload, variables: int, fault: bool) -> Work:
    """Asks for the incidents too, since they are worked out only on demand."""
    values = measurements(6000, variables, fault)[3000:]
    live, rows = workload.model(variables).stream(), cycle(values[:, None])
    live.update(values[:200])
    return lambda: live.update(next(rows)).incidents
