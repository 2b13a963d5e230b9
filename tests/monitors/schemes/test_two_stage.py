import numpy as np
import pytest

from assignable.charts.kinds.mewma import Mewma
from assignable.errors import InputError
from assignable.faults.scenario import Scenario, simulate
from assignable.monitors.schemes.shift_recogniser import ShiftFeatures, ShiftRecogniser, shift_families
from assignable.monitors.schemes.sources import SourceNamer
from assignable.monitors.schemes.two_stage import TwoStage
from assignable.process.model import Process
from assignable.simulation.dataset import draw_dataset

PROCESS = Process.given([3, 8], [[4, 1], [1, 1]])


@pytest.fixture(scope="module")
def recogniser():
    return ShiftRecogniser.train([PROCESS], 10_100)


def test_the_features_by_hand():
    window = np.zeros((1, 24, 1, 2))
    window[0, -2:, 0, 0] = 6
    features = ShiftFeatures()(Process.given([0, 0], np.eye(2)), window)[0]
    averages = [6 * (1 - (1 - weight) ** 2) for weight in (0.25, 0.2, 0.15, 0.1)]
    assert features == pytest.approx([*averages, 0.5, 0.5 * np.sqrt(66 / 23), 1.5, *[0] * 7])


def test_the_training_patterns_are_those_of_table_1():
    labels = [family.label for family in shift_families(PROCESS)]
    assert {label: labels.count(label) for label in labels} == {
        "+0": 9,
        "-0": 9,
        "0+": 9,
        "0-": 9,
        "++": 25,
        "--": 25,
    }


def test_the_networks_have_the_papers_sizes_and_name_fresh_shifts(recogniser):
    assert [layer.shape for layer in recogniser.raw.network.layers] == [(49, 26), (27, 7)]
    assert [layer.shape for layer in recogniser.features.network.layers] == [(15, 22), (23, 7)]
    test = draw_dataset(PROCESS, shift_families(PROCESS), 2000, 24, seed=9)
    assert np.mean(recogniser.name(test.windows) == test.labels) > 0.96


def test_the_second_stage_only_takes_signals_away(recogniser):
    streams = simulate(Scenario(PROCESS), 200, 300)
    alone, both = (
        monitor.score(streams)[0] > 8.64 for monitor in (Mewma(PROCESS), TwoStage(PROCESS, recogniser))
    )
    assert not (both & ~alone).any()
    assert 0 < both.sum() < 0.9 * alone.sum()


def test_too_many_variables_are_refused():
    with pytest.raises(InputError, match="at most 20"):
        TwoStage.build(Process.given(np.zeros(21), np.eye(21)), ("shift",), 0)


def test_the_likelihood_names_sources_and_is_less_sure_where_it_errs():
    test = draw_dataset(PROCESS, shift_families(PROCESS), 2000, 24, seed=9)
    sources, sure = SourceNamer.fit(PROCESS, test[:100])(test.windows[:, :18])
    right = sources == test.labels
    assert right.mean() > 0.9
    assert right[sure > 0.95].mean() > 0.98 > right[sure < 0.8].mean() + 0.1
