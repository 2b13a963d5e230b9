"""The one module that imports TensorFlow."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import keras
import numpy as np
import tensorflow as tf
import tf2onnx

from assignable.errors import InputError

if TYPE_CHECKING:
    from assignable.arrays import Array
    from assignable.classifiers.learner import Examples
    from assignable.classifiers.settings import NetworkSettings

__all__ = ["keras", "to_onnx", "train_model"]

# Sums split over threads round differently, so one thread gives the same weights on any number of cores.
# TensorFlow refuses this once a user's own code has started it; the user's choice then stands.
with suppress(RuntimeError):
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)


def train_model(
    layers: Callable[[Any, list[Any]], Any],
    train: Examples,
    validation: Examples,
    settings: NetworkSettings,
    seed: int,
) -> tuple[Any, dict[str, list[float]]]:
    """The trained model, and its loss and accuracy after each epoch."""
    keras.backend.clear_session(free_memory=False)
    keras.utils.set_random_seed(seed)
    inputs = [keras.Input(values.shape[1:]) for values in train.inputs]
    model = keras.Model(inputs, layers(keras, inputs))
    steps = max(-(-len(train.targets) // settings.batch_size), settings.min_batches)
    model.compile(
        keras.optimizers.Adam(_learning_rate(settings, steps * settings.epochs)),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True),
        metrics=["accuracy"],
        jit_compile=False,
    )
    history = _run_epochs(model, train, validation, settings, steps, np.random.default_rng(seed))
    if not np.isfinite(history["val_loss"]).any():
        raise InputError(f"Training diverged. Lower learning_rate (now {settings.learning_rate:g}).")
    return model, history


def _learning_rate(settings: NetworkSettings, steps: int) -> Any:
    if settings.schedule == "constant":
        return settings.learning_rate
    warm = steps // 10 + 1
    return keras.optimizers.schedules.CosineDecay(
        0.0, max(steps - warm, 1), warmup_target=settings.learning_rate, warmup_steps=warm
    )


def _run_epochs(
    model: Any,
    train: Examples,
    validation: Examples,
    settings: NetworkSettings,
    steps: int,
    rng: np.random.Generator,
) -> dict[str, list[float]]:
    """Keras's own steps in a plain loop: `Model.fit` costs more per batch than these networks do."""
    specs = (_specs(model), tf.TensorSpec([None], tf.int64))
    learn, judge = (
        tf.function(step, input_signature=[specs]) for step in (model.train_step, model.test_step)
    )
    history: dict[str, list[float]] = {}
    best_loss, best_epoch, best_weights = np.inf, 0, model.get_weights()
    for epoch in range(settings.epochs):
        shuffled = np.resize(rng.permutation(len(train.targets)), steps * settings.batch_size)
        for prefix, step, batches in (
            ("", learn, _batches(train, shuffled, settings.batch_size)),
            ("val_", judge, _batches(validation, np.arange(len(validation.targets)), 256)),
        ):
            model.reset_metrics()
            for batch in batches:
                running = step(batch)
            for name, value in running.items():
                history.setdefault(prefix + name, []).append(float(value))
        done = (
            f"epoch {epoch + 1} of {settings.epochs}, validation accuracy {history['val_accuracy'][-1]:.1%}"
        )
        logging.getLogger("assignable.progress").info(done)
        if history["val_loss"][-1] < best_loss:
            best_loss, best_epoch, best_weights = history["val_loss"][-1], epoch, model.get_weights()
        elif settings.patience and epoch - best_epoch >= settings.patience:
            break
    model.set_weights(best_weights)
    return history


def _batches(examples: Examples, order: Array, size: int) -> Iterator[tuple[list[Array], Array]]:
    for start in range(0, len(order), size):
        chosen = order[start : start + size]
        yield [values[chosen] for values in examples.inputs], examples.targets[chosen]


def _specs(model: Any) -> list[Any]:
    return [tf.TensorSpec(tensor.shape, name=f"input{k}") for k, tensor in enumerate(model.inputs)]


def to_onnx(model: Any) -> bytes:
    """A graph with the inputs input0, input1, ..."""
    forward = tf.function(lambda *inputs: model(list(inputs), training=False))
    graph, _ = tf2onnx.convert.from_function(forward, input_signature=_specs(model), opset=17)
    return graph.SerializeToString()
