"""Networks that train on TensorFlow, and then predict, save and load as ONNX without it."""

import os
from abc import abstractmethod
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from assignable.arrays import Array
from assignable.classifiers.learner import Examples, Learner
from assignable.environment import configure
from assignable.errors import InputError

_FILE = "network.onnx"


@cache
def start_tensorflow() -> None:
    """Import it quietly: its native code greets on standard error before it reads any log level."""
    configure()
    errors = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            import_module("assignable.classifiers.keras_training")
    finally:
        os.dup2(errors, 2)
        os.close(errors)


class Network(Learner):
    """A subclass supplies the layers."""

    @classmethod
    def import_libraries(cls) -> None:
        start_tensorflow()
        super().import_libraries()

    @abstractmethod
    def _layers(self, keras: Any, inputs: list[Any]) -> Any:
        """The class logits, as a Keras tensor computed from `inputs`."""

    def _exported(self, keras: Any, model: Any) -> Any:
        """The part of the trained model that is kept."""
        return model

    def _fit(self, train: Examples, validation: Examples) -> None:
        start_tensorflow()
        from assignable.classifiers.keras_training import keras, to_onnx, train_model

        model, self.history = train_model(self._layers, train, validation, self.settings, self.seed)
        self._open(to_onnx(self._exported(keras, model)))

    def _open(self, graph: bytes) -> None:
        configure()
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # The networks are small: waking a pool of threads costs more than it saves.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._graph = graph
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def _scores(self, inputs: list[Array]) -> Array:
        return self._run(inputs)

    def _run(self, inputs: list[Array]) -> Array:
        return self._session.run(None, {f"input{k}": values for k, values in enumerate(inputs)})[0]

    def _save(self, folder: Path) -> None:
        (folder / _FILE).write_bytes(self._graph)

    def _load(self, folder: Path) -> None:
        graph = (folder / _FILE).read_bytes()
        # ONNX names another file only under this key, and ONNX Runtime would read that file.
        if b"location" in graph:
            raise InputError("The saved network refers to data outside the model, so it is not opened.")
        try:
            self._open(graph)
        except Exception as error:  # ONNX Runtime's errors have no base class of their own.
            raise ValueError("The network does not open.") from error
