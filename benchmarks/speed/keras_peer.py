"""Prints the seconds that Keras takes for one window through the MCDCNN, on a given number of threads.

A program of its own, because TensorFlow fixes its threads when it starts. 0 leaves them at its default.
"""

import sys
from functools import partial

import keras
import numpy as np
import tensorflow as tf

from assignable.classifiers.cnn import Mcdcnn, McdcnnSettings
from benchmarks.speed.measure import medians
from benchmarks.speed.workload import WINDOW, process


def seconds_for_a_window(threads: int) -> float:
    """The product's own layers, untrained: the weights do not change the time."""
    tf.config.threading.set_intra_op_parallelism_threads(threads)
    tf.config.threading.set_inter_op_parallelism_threads(threads)
    network = Mcdcnn(process(2), McdcnnSettings())
    network.classes = ("normal", "shift", "trend", "cycle", "mixture")
    batch = [np.zeros((1, WINDOW, 1), np.float32), np.zeros((1, WINDOW, WINDOW, 1), np.float32)]
    inputs = [keras.Input(values.shape[1:]) for values in batch]
    model = keras.Model(inputs, network._layers(keras, inputs))
    return medians(partial(model.predict_on_batch, batch), least=300, seconds=1)[0]


if __name__ == "__main__":
    print(seconds_for_a_window(int(sys.argv[1])))
