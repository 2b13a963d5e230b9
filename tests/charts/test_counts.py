import json

import numpy as np
import pytest
from scipy import stats

from assignable import InputError, chart
from tests.charts.kinds import OF_COUNTS

SIZES, FOUND = np.array([100, 400, 100, 400, 200, 100]), np.array([10, 28, 4, 60, 18, 30])
TABLE = {"inspected": SIZES, "defective": FOUND}


@pytest.mark.parametrize(
    ("name", "column", "rows"),
    [
        ("orangejuice p", "D", 30),
        ("orangejuice np", "D", 30),
        ("circuit c", "x", 26),
        ("dyedcloth u", "x", None),
    ],
)
def test_agrees_with_qcc(shared_data, name, column, rows):
    expected = json.loads((shared_data / "counts" / "reference.json").read_text())[name]
    file, kind = name.split()
    size = {} if kind == "c" else {"size": "size"}
    found = chart(kind, shared_data / "counts" / f"{file}.csv", baseline_rows=rows, counts=column, **size)
    for key in ("center", "statistic", "lower", "upper"):
        assert np.abs(np.subtract(getattr(found, key), expected[key])).max() < 1e-6
    assert sorted(found.baseline_signals + found.signals) == expected["signals"]


def test_limits_follow_each_rows_size():
    rate = 150 / 1300
    p, u = chart("p", TABLE), chart("u", TABLE)
    assert p.upper == pytest.approx(rate + 3 * np.sqrt(rate * (1 - rate) / SIZES))
    assert u.lower == pytest.approx(rate - 3 * np.sqrt(rate / SIZES))
    assert chart("np", TABLE).upper == pytest.approx(SIZES * p.upper)
    assert chart("c", {"defects": FOUND}).upper == pytest.approx(25 + 3 * 5)
    assert p.signals == [6]


@pytest.mark.parametrize("kind", ["p", "u"])
def test_laneys_limits_widen_by_the_moving_range_of_the_scores(kind):
    rate = 150 / 1300
    sigma = np.sqrt(rate * (1 - rate * (kind == "p")) / SIZES)
    spread = np.abs(np.diff((FOUND / SIZES - rate) / sigma)).mean() / 1.128
    assert chart(kind, TABLE, laney=True).upper == pytest.approx(rate + 3 * sigma * spread, rel=1e-3)


def test_an_asked_false_alarm_rate_gives_probability_limits():
    found = chart("c", {"defects": [0, 1, 0, 4, 3]}, mean=0.5, arl0=370)
    assert stats.poisson.sf(found.upper, 0.5) <= 1 / 370 < stats.poisson.sf(found.upper - 1, 0.5)
    assert found.signals == [4]


@pytest.mark.parametrize("kind", OF_COUNTS)
def test_a_blank_keeps_its_place_and_a_wild_row_moves_no_limit(kind):
    later = {"inspected": [100, 100, 0, 100], "defective": [12, None, 0, 90]}
    found = chart(kind, later, baseline=TABLE)
    document = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert (document["statistic"][1], document["signals"][-1]) == (None, 4)
    assert np.ravel(found.upper)[-1] == pytest.approx(np.ravel(chart(kind, TABLE).upper)[0])
    assert "Signal" in found.plot().axes[0].get_legend_handles_labels()[1]


def test_what_does_not_apply_is_refused():
    with pytest.raises(InputError, match="takes no sigma"):
        chart("p", TABLE, sigma=1)
    with pytest.raises(InputError, match="size"):
        chart("p", {"defective": FOUND})
