import pytest

from assignable.classifiers.accuracy import score_predictions


def test_accuracy_by_hand():
    scores = score_predictions(list("aaabbc"), list("aabbbb"), classes=["c", "b", "a"])
    assert scores.confusion.tolist() == [[0, 1, 0], [0, 2, 0], [0, 1, 2]]
    assert scores.accuracy == pytest.approx(4 / 6)
    assert scores.recall == pytest.approx({"a": 2 / 3, "b": 1, "c": 0})
    assert scores.macro_f1 == pytest.approx((0.8 + 2 / 3 + 0) / 3)
