import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assignable.report.panel import BUCKETS, Line, Panel, marked, thin
from assignable.report.svg import Frame, shades


def frame_of(values, **details):
    rows = np.arange(1, len(values) + 1)
    line = Line(rows, np.array(values, dtype=float))
    return Frame.around(Panel("x", (1, len(rows)), line, line, **details))


@given(st.integers(2, 200_000), st.data())
def test_thinning_keeps_a_spike_in_either_direction(length, data):
    up, down = data.draw(st.lists(st.integers(0, length - 1), min_size=2, max_size=2, unique=True))
    values = np.sin(np.arange(length))
    values[::7] = np.nan
    values[[up, down]] = 9, -9
    line = thin(np.arange(length), values)
    assert len(line.rows) <= 2 * BUCKETS
    assert np.all(np.diff(line.rows) > 0)
    assert (line.rows[np.nanargmax(line.values)], line.rows[np.nanargmin(line.values)]) == (up, down)


def test_a_long_gap_stays_a_gap():
    values = np.ones(100_000)
    values[40_000:50_000] = np.nan
    path = frame_of(thin(np.arange(100_000), values).values).path
    assert path(thin(np.arange(100_000), values)).count("M") == 2


def test_one_alarm_among_a_million_rows_is_marked():
    rows = np.arange(10**6)
    assert marked(rows, np.sin(rows), rows == 654_321).rows.tolist() == [654_321]


def test_points_lie_where_the_ticks_say():
    frame = frame_of([0, 5, 10])
    ticks = {label: y for y, label in frame.y_ticks}
    assert frame.dots(frame.panel.data) == f"M16.67 {ticks['0']:g}h0M50 50h0M83.33 {ticks['10']:g}h0"
    assert ticks["10"] < ticks["0"]


@given(st.floats(-1e12, 1e12), st.floats(1e-12, 1e12), st.sampled_from([None, 0.3, 7.0]))
def test_tick_labels_differ_and_are_true(level, spread, knee):
    frame = frame_of([level, level + spread], knee=knee)
    labels = [label for _, label in frame.y_ticks]
    assert len(set(labels)) == len(labels)
    assert len(labels) >= 2 or knee
    for y, label in frame.y_ticks:
        assert frame.y(float(label.replace(",", ""))) == pytest.approx(y, abs=1)


@pytest.mark.parametrize(
    "values", [[np.nan], [0.0], [5.0, 5.0], [-1.7e308, 1.7e308], [1.0, np.inf], [0, 5e-324]]
)
@pytest.mark.parametrize("knee", [None, 5.0])
def test_odd_values_give_a_valid_path(values, knee):
    frame = frame_of(values, knee=knee)
    assert re.fullmatch(r"[MLh\d. ]*", frame.path(frame.panel.data))
    assert all(0 <= y <= 100 for y, _ in frame.y_ticks)


def test_an_image_starts_at_the_bottom():
    assert [shade for shade in shades(np.array([[0, 1.0], [0, 0]])) if shade[1]] == [(1.0, "M1 1h1v1h-1z")]
