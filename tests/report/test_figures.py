import numpy as np
import pytest

import assignable
from assignable.report.figures import Figures


def test_an_incidents_plot_holds_the_measurements_and_a_fit_that_follows_them(wear_result):
    [incident] = wear_result.incidents
    finding = incident.variables[0]
    panel = Figures(wear_result).finding(incident, finding)
    measured = wear_result.table.values[:, 0, wear_result.table.names.index(finding.name)]
    mean, sigma = measured[:24].mean(), measured[:24].std(ddof=1)
    np.testing.assert_array_equal(panel.data.values, measured)
    assert panel.band == pytest.approx((mean - 3 * sigma, mean, mean + 3 * sigma), abs=0.1 * sigma)
    assert panel.alarms.rows.tolist() == list(range(incident.alarm_row, 51))
    [fit] = panel.fits
    assert (fit.rows[0], fit.rows[-1]) == (finding.onset_row, 50)
    assert np.abs(fit.values - measured[fit.rows - 1]).mean() < sigma


def test_t2_is_the_textbook_charts(wear_result):
    chart = assignable.chart("t2", wear_result.table, baseline_rows=24)
    np.testing.assert_allclose(Figures(wear_result).t2().data.values, chart.statistic, rtol=1e-5)


def test_t2_is_hotellings_and_a_blank_row_is_a_gap():
    model = assignable.Diagnoser.for_process(assignable.Process.given([10, 0], [[4, 1], [1, 1]]), arl0=20)
    result = model.diagnose(np.array([[10, 0], [12, 1], [np.nan, np.nan], [12, -1]]))
    np.testing.assert_allclose(Figures(result).t2().data.values, [0, 4 / 3, np.nan, 4], rtol=1e-6)


def test_the_incidents_recurrence_plot_is_darker_than_the_quiet_one(wear_result):
    quiet, incident = Figures(wear_result).windows([0])
    assert [(one.title, one.first, one.last) for one in (quiet, incident)] == [
        ("In control", 1, 32),
        ("Incident 1", 19, 50),
    ]
    assert incident.image.mean() > 1.3 * quiet.image.mean()


def test_plot_draws_the_same_panels(wear_result):
    *variables, score = wear_result.plot().axes
    assert sorted(axes.get_title("left") for axes in variables) == ["ID1", "ID2"]
    assert any(np.array_equal(line.get_ydata(), wear_result.score) for line in score.lines)
