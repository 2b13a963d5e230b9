import numpy as np
import pandas as pd
import pytest

from assignable.charts.charting import chart
from assignable.charts.registry import chart_class
from assignable.errors import InputError
from tests.charts.kinds import OF_MEASUREMENTS


@pytest.mark.parametrize("kind", OF_MEASUREMENTS)
def test_every_signal_is_marked(kind):
    data = np.random.default_rng(0).normal(size=(40, 5, 1 + chart_class(kind).multivariate))
    data[34:] = 9 * data[34:] + 9
    result = chart(kind, data, baseline_rows=30)
    (marks,) = (line for line in result.plot().axes[0].lines if line.get_label() == "Signal")
    assert marks.get_xdata().tolist() == result.signals != []


def test_a_long_chart_is_thinned_without_losing_a_spike():
    data = np.random.default_rng(0).normal(size=200_000)
    data[123_456] = 40
    lines = chart("individuals", data, rules="none").plot().axes[0].lines
    assert max(len(line.get_xdata()) for line in lines) < 2000
    assert any(40 in line.get_ydata() for line in lines)


def test_a_name_is_drawn_as_text_and_not_as_a_formula(tmp_path):
    chart("ewma", pd.DataFrame({r"cost $\oops$": [1.0, 3, 2, 4, 2]})).plot(tmp_path / "cost.svg")
    assert "<svg" in (tmp_path / "cost.svg").read_text()


def test_a_file_that_is_no_picture_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.png"):
        chart("ewma", np.array([1.0, 3, 2])).plot(tmp_path / "chart.csv")
    assert not list(tmp_path.iterdir())
