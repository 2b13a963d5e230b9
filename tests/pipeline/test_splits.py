import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from assignable.pipeline.splits import folds, hold_out, mixed
from assignable.simulation.dataset import Dataset

counts = st.lists(st.integers(1, 30), min_size=1, max_size=4)


def windows(counts, start=0):
    labels = np.repeat([f"class {k}" for k in range(len(counts))], counts)
    return Dataset.labelled(start + np.arange(len(labels), dtype=float).reshape(-1, 1, 1, 1), labels)


def ids(data):
    return data.windows.ravel().tolist()


@given(counts)
def test_every_class_is_trained_on_and_those_of_three_are_tested(counts):
    data = windows(counts)
    rest, held = hold_out(data, 0.2, "test")
    assert sorted(ids(rest) + ids(held)) == ids(data)
    assert rest.classes == data.classes
    assert {name for name, count in zip(data.classes, counts, strict=True) if count >= 3} <= {*held.classes}


def test_a_window_once_trained_on_is_not_tested_on_when_more_arrive():
    old = windows([40, 40])
    trained = hold_out(old, 0.2, "test")[0]
    tested = hold_out(Dataset.join([windows([50, 50], start=1000), old]), 0.2, "test")[1]
    assert 20 < len(tested) < 55
    assert not {*ids(trained)} & {*ids(tested)}


@given(counts, st.integers(2, 6))
def test_folds_hold_out_each_window_once_and_spread_the_classes(counts, count):
    data = windows(counts)
    pairs = list(folds(data, count, seed=0))
    assert sorted(i for _, held in pairs for i in ids(held)) == ids(data)
    for train, held in pairs:
        assert sorted(ids(train) + ids(held)) == ids(data)
        for name, total in zip(data.classes, counts, strict=True):
            assert (held.labels == name).sum() <= -(-total // count)


def test_own_windows_lead_and_are_repeated_to_their_share():
    both = mixed(windows([400], start=1000), windows([5, 5]), share=0.2, seed=0)
    assert sorted(ids(both)[:10]) == list(range(10))
    assert np.mean(np.array(ids(both)) < 1000) == 0.2
