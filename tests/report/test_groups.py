import re

import numpy as np
import pandas as pd
import pytest

import assignable
from assignable.report.group_figures import figures_of
from assignable.report.html import render_report


@pytest.fixture(scope="module")
def table():
    tools = np.tile(["a", "<b>", "c"], 100)
    rows = pd.DataFrame({"tool": tools, "x": np.random.default_rng(0).normal(size=300) + 50 * (tools == "c")})
    rows.loc[242::3, "x"] += 8
    rows.loc[300] = "new", 0.0
    return rows


@pytest.fixture(scope="module")
def model(table):
    return assignable.fit(table, by="tool", baseline_rows=180)


def test_the_report_opens_with_the_groups_that_need_attention(model, table):
    page = render_report(model.diagnose(table, 180))
    assert "<h1>Out of control in group c since row 243</h1>" in page
    states = re.findall(r"<bdi>([^<]*)</bdi></td><td>\d+</td><td[^>]*>([a-z ]+)</td>", page)
    assert states[:2] == [("c", "needs attention"), ("new", "not checked")]
    assert ("&lt;b&gt;", "in control") in states


def test_a_plot_has_one_groups_values_under_their_rows_in_the_table(model, table):
    result = model.diagnose(table, 180)
    panel = figures_of(result).finding(incident := result.leading[0], incident.variables[0])
    rows = np.array([panel.number(row) for row in panel.data.rows])
    assert np.array_equal(panel.data.values, table["x"][rows - 1])
    assert (panel.title, panel.number(panel.onset)) == ("x, group c", 243)
    assert result.plot().axes[0].get_title("left") == panel.title


def test_rows_that_were_not_checked_do_not_look_good(model, table):
    assert 'class="verdict unchecked"' in render_report(model.stream().update(table[300:]))


def test_a_count_is_drawn_as_a_rate_in_a_band_that_follows_its_size():
    sizes = np.tile([100, 1600], 40)
    counts = {
        "inspected": sizes,
        "defective": np.random.default_rng(0).binomial(sizes, np.repeat([0.1, 0.2], [60, 20])),
    }
    result = assignable.fit(counts, baseline_rows=50).diagnose(counts, 50)
    (panel,) = figures_of(result).overview(4)
    assert panel.data.values == pytest.approx(100 * counts["defective"] / sizes)
    small, large = panel.edges[1].values[:2] - panel.band[1]
    assert small == pytest.approx(3 * 100 * np.sqrt(0.1 * 0.9 / 100), rel=0.1)
    assert large < small / 2
    (fitted,) = figures_of(result).finding(result.leading[0], result.leading[0].variables[0]).fits
    assert fitted.values == pytest.approx(20, rel=0.1)
    assert "defective (%)" in render_report(result)
    assert result.plot().axes[0].get_title("right") == panel.caption
