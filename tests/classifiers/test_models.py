"""What is particular to single models."""

import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from assignable.classifiers.grey_wolf import minimise
from assignable.classifiers.mars import fit_splines
from assignable.classifiers.perceptron import train_perceptron
from assignable.classifiers.registry import make_classifier, predict
from assignable.classifiers.rocket import draw_kernels, kernel_features
from assignable.classifiers.wishart import wishart_scores
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset, Family, draw_dataset

PROCESS = Process.given([0, 0], np.eye(2))


def data(families, windows=300, rows=8):
    return [draw_dataset(PROCESS, families, windows, rows, seed) for seed in range(3)]


def test_wolves_find_a_minimum_away_from_the_centre_within_their_budget():
    visited = []

    def cost(point):
        visited.append(point)
        return float(((point - [107, -2]) ** 2).sum())

    best, history = minimise(cost, [100, -5], [110, 5], wolves=10, hunts=40)
    assert best == pytest.approx([107, -2], abs=0.1)
    assert len(visited) == 400
    assert ((np.array(visited) >= [100, -5]) & (np.array(visited) <= [110, 5])).all()
    assert history == sorted(history, reverse=True)


def test_mars_recovers_one_hinge_and_prunes_the_rest():
    table = np.random.default_rng(0).normal(size=(500, 3))
    knot = np.quantile(table[:, 1], 0.65)
    model = fit_splines(table, 2 + 3 * np.maximum(table[:, [1]] - knot, 0), pairs=5, knots=10)
    assert model["hinges"] == pytest.approx(np.array([[1, knot, 1]]))
    assert model["weights"].ravel() == pytest.approx([2, 3])


def test_wishart_scores_are_gaussian_log_likelihoods():
    parts = np.random.default_rng(0).normal(size=(10, 2))
    covariances = np.array([[[1, 0.5], [0.5, 1]], [[3, -1], [-1, 2]]])
    first, second = (multivariate_normal(cov=covariance).logpdf(parts).sum() for covariance in covariances)
    scores = wishart_scores((parts.T @ parts / 10)[None], covariances)[0]
    assert 10 / 2 * (scores[0] - scores[1]) == pytest.approx(first - second)


@given(rows=st.integers(1, 40), channels=st.integers(1, 3))
def test_rocket_features_are_those_of_a_plain_dilated_convolution(rows, channels):
    rng = np.random.default_rng(rows)
    series, kernels = rng.normal(size=(2, rows, channels)), draw_kernels(12, rows, channels, rng)
    features = kernel_features(series, kernels)[1].reshape(2, 12)
    for k, (weights, bias, dilation, margin) in enumerate(zip(*kernels.values(), strict=True)):
        spread = np.zeros((channels, 10 * dilation + 1))
        spread[:, ::dilation] = weights.reshape(channels, 11)
        response = bias + sum(
            np.correlate(np.pad(series[1, :, j], 5 * dilation), spread[j]) for j in range(channels)
        )
        kept = response[margin : rows - margin]
        assert features[:, k] == pytest.approx([kept.max(), np.mean(kept > 0)], abs=1e-4)


def test_rocket_on_the_synthetic_control_charts(shared_data):
    def read(name):
        with (shared_data / "synthetic_control" / name).open() as file:
            lines = np.array(list(csv.reader(file))[1:])
        return Dataset.labelled(lines[:, 1:, None, None].astype(float), lines[:, 0])

    known, test = read("ucr_train.csv"), read("ucr_test.csv")
    held = np.arange(len(known)) % 5 == 0
    classifier = make_classifier("rocket", Process.given(0, 1)).fit(known[~held], known[held])
    assert np.mean(predict(classifier, test.windows) == test.labels) >= 0.993


@pytest.mark.parametrize("activation", ["tanh", "logistic", "relu"])
def test_a_perceptron_learns_exclusive_or(activation):
    table = np.random.default_rng(0).normal(size=(900, 2))
    targets = (table.prod(axis=1) > 0).astype(int)
    network, _ = train_perceptron(
        (table[:600], targets[:600]), (table[600:], targets[600:]), [12], activation, patience=100
    )
    assert np.mean(network.logits(table).argmax(axis=1) == targets) > 0.93


def test_the_tdnn_reads_only_its_delay_line():
    train, validation, test = data([Family("normal"), Family("variance", [2])])
    classifier = make_classifier("tdnn", PROCESS, delays=2).fit(train, validation)
    before = classifier.predict_proba(test.windows)
    test.windows[:, :-3] = 9
    assert np.array_equal(classifier.predict_proba(test.windows), before)
    test.windows[:, -3] = 9
    assert not np.allclose(classifier.predict_proba(test.windows), before)


def test_the_signed_network_tells_apart_classes_that_differ_only_in_their_variable():
    train, validation, test = data([Family("shift", [3], sources=[row], label=str(row)) for row in np.eye(2)])
    classifier = make_classifier("signed_cnn", PROCESS).fit(train, validation)
    assert np.mean(predict(classifier, test.windows) == test.labels) > 0.97


def test_early_stopping_ends_the_learning_curves():
    train, validation, _ = data([Family("normal", label="a"), Family("normal", label="b")], windows=60)
    history = make_classifier("cnn1d", PROCESS, epochs=60, patience=2).fit(train, validation).history
    assert set(history) == {"loss", "accuracy", "val_loss", "val_accuracy"}
    assert len(history["loss"]) == np.argmin(history["val_loss"]) + 3 < 60
