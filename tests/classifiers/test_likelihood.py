from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import quad

from assignable import Process
from assignable.classifiers.registry import make_classifier, predict
from assignable.likelihood.evidence import Windows
from assignable.simulation.dataset import Family, default_families, draw_dataset

PROCESS = Process.given([0, 0, 0], [[1, -0.4, -0.7], [-0.4, 1, 0.8], [-0.7, 0.8, 1]])


def test_a_shifts_evidence_is_its_integral_over_the_size():
    process = Process.given(0, 1)
    values = np.random.default_rng(0).normal(2, 1, 24)
    matcher = make_classifier("likelihood", process, patterns=("shift",)).matcher
    onsets = 1.0 * (np.arange(24) == 0)
    found = matcher.weigh(Windows.of(process, values.reshape(1, 24, 1, 1)), onsets).table[0, 0, 0]
    c = np.sqrt(3) / 1.3

    def integrand(a):
        return 2 * c / np.pi * a**2 / (a**2 + c**2) ** 2 * np.exp(a * values.sum() - 12 * a**2)

    assert found == pytest.approx(np.log(matcher.prior.shares[0] * quad(integrand, 0, 5)[0]), abs=0.05)


@pytest.mark.parametrize(
    ("process", "least"), [(PROCESS, 0.97), (Process.given([0, 0], np.eye(2), subgroup=3), 0.96)]
)
def test_untrained_it_names_every_pattern(process, least):
    data = draw_dataset(process, default_families(32), 1600, 32, seed=1)
    assert np.mean(predict(make_classifier("likelihood", process), data.windows) == data.labels) > least


def test_patterns_pass_through_the_autoregression():
    process = Process.given(0, 1, phi=0.8)
    families = [Family("normal"), Family("shift", (3,), range(5, 20)), Family("spike", (5,), range(5, 20))]
    data = draw_dataset(process, families, 600, 32, seed=2)
    assert np.mean(predict(make_classifier("likelihood", process), data.windows) == data.labels) > 0.88


def test_blanks_do_not_turn_a_shift_into_a_mixture():
    data = draw_dataset(PROCESS, [Family("shift", (3,), range(1, 10))], 100, 32)
    data.windows[np.random.default_rng(0).random(data.windows.shape) < 0.2] = np.nan
    assert np.mean(predict(make_classifier("likelihood", PROCESS), data.windows) == "shift") > 0.9


def test_training_learns_labels_that_split_a_pattern_by_direction():
    up = Family("shift", (1.5,), range(1, 9), label="rise")
    families = [Family("normal"), up, replace(up, signs=(-1,), label="fall")]
    train, test = (draw_dataset(PROCESS, families, 300, 32, seed) for seed in (1, 2))
    classifier = make_classifier("likelihood", PROCESS).fit(train, train)
    assert np.mean(predict(classifier, test.windows) == test.labels) > 0.99
