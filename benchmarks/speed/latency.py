"""One streamed row and one classified window, beside Keras on the two-channel network of Cheng et al."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle

import numpy as np

from assignable.classifiers.cnn import Mcdcnn, McdcnnSettings
from assignable.compiled import compile_from_now_on
from assignable.environment import configure
from benchmarks.speed.measure import Work, medians
from benchmarks.speed.tables import Sheet, duration
from benchmarks.speed.workload import WINDOW, Workload, measurements, process

# The paper's process has two variables.
TARGETED = (2, 10)


def run(workload: Workload) -> Iterator[Sheet]:
    sheet = Sheet("Latency", ("call", "variables", "ours", "Keras predict_on_batch", "times as fast"))
    compile_from_now_on()
    keras = _keras_window()
    for variables in sorted({*TARGETED, *(width for _, width in workload.sizes((100,)))}):
        model = workload.model(variables)
        calls: dict[str, Work] = {
            "streamed row": _streaming(workload, variables, fault=False),
            "streamed row, in a fault": _streaming(workload, variables, fault=True),
            "classified window": partial(model.classify, measurements(WINDOW, variables, fault=True)[None]),
        }
        for name, call in calls.items():
            # Each in a loop of its own, as a user's would be: TensorFlow empties the processor's caches.
            [ours], [peer] = medians(call, least=50), medians(keras, least=50)
            sheet.add(name, variables, duration(ours), duration(peer), f"{peer / ours:.1f}")
            if variables in TARGETED:
                sheet.ratio(f"Keras / one {name}, {variables} variables", peer, ours, "at least", 20)
    yield sheet


def _streaming(workload: Workload, variables: int, fault: bool) -> Work:
    values = measurements(6000, variables, fault)[3000:]
    live, rows = workload.model(variables).stream(), cycle(values[:, None])
    live.update(values[:200])
    return lambda: live.update(next(rows))


def _keras_window() -> Work:
    """The product's own MCDCNN, untrained: the weights do not change the time."""
    configure()
    from assignable.classifiers.keras_training import keras

    network = Mcdcnn(process(2), McdcnnSettings())
    network.classes = ("normal", "shift", "trend", "cycle", "mixture")
    batch = [np.zeros((1, WINDOW, 1), np.float32), np.zeros((1, WINDOW, WINDOW, 1), np.float32)]
    inputs = [keras.Input(values.shape[1:]) for values in batch]
    return partial(keras.Model(inputs, network._layers(keras, inputs)).predict_on_batch, batch)
