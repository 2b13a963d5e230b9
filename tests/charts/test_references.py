"""Agreement with R's qcc and with the NIST handbook on public data, and with R on a table made here.

The values for that table come from qcc's formulas, worked in base R 4.2 with exact constants.
"""

import json

import numpy as np
import pandas as pd
import pytest

from assignable.charts.charting import chart

EXACT, TABLED = 1e-6, 1e-3
ROW = np.arange(1, 25)
X = 50 + ROW * 37 % 17 / 4 + 6 * (ROW > 20)
MADE = pd.DataFrame({"x": X, "y": 20 + ROW * 23 % 13 / 5 + X / 2})


@pytest.mark.parametrize(
    ("kind", "subgroup", "lines", "signals"),
    [
        ("xbar", 4, (51.925, 49.9213577, 53.9286423), [6]),
        ("r", 4, (2.75, 0, 6.27564179), []),
        ("s", 4, (1.18302723, 0, 2.6807954), []),
        ("individuals", 1, (51.925, 48.7765622, 55.0734378), [21, 22, 23, 24]),
    ],
)
def test_shewhart_limits_of_the_made_table(kind, subgroup, lines, signals):
    result = chart(kind, MADE[["x"]], baseline_rows=20 // subgroup, subgroup=subgroup)
    assert (result.center, result.lower, result.upper) == pytest.approx(lines, rel=EXACT)
    assert result.signals == signals


def test_ewma_and_cusum_of_the_made_table():
    ewma, cusum = (chart(kind, MADE[["x"]], baseline_rows=20) for kind in ("ewma", "cusum"))
    assert ewma.statistic[-3:] == pytest.approx([54.5212258, 54.8669806, 55.2935845], rel=EXACT)
    assert ewma.upper[-1] == pytest.approx(52.9744676, rel=EXACT)
    assert cusum.to_dict()["upper_sum"][-3:] == pytest.approx([13.1975174, 16.8186089, 21.1543405], rel=EXACT)


def test_t2_of_the_made_table():
    first, second = chart("t2", MADE[:20], alpha=0.01), chart("t2", MADE, baseline_rows=20, alpha=0.01)
    assert second.statistic[-3:] == pytest.approx([43.0383802, 13.0859372, 18.4359143], rel=EXACT)
    assert (first.upper, second.upper) == pytest.approx((7.55015015, 13.3286057), rel=EXACT)


@pytest.fixture
def reference(shared_data):
    return lambda folder: json.loads((shared_data / folder / "reference.json").read_text())


@pytest.fixture
def rings(shared_data):
    path = shared_data / "pistonrings" / "pistonrings.csv"
    return lambda kind, **more: chart(
        kind, path, baseline_rows=25, columns="diameter", subgroup="sample", **more
    )


def assert_shewhart(result, expected, tolerance):
    assert result.statistic == pytest.approx(expected["statistics"], rel=EXACT)
    assert result.center == pytest.approx(expected["center"], rel=EXACT)
    assert result.chart.process.sigma[0] == pytest.approx(expected["std_dev"], rel=tolerance)
    reach = np.array([result.lower, result.upper]) - result.center
    assert reach == pytest.approx(np.array(expected["limits"][0]) - expected["center"], rel=tolerance)
    assert result.baseline_signals + result.signals == expected["beyond_1based"]
    assert (np.flatnonzero(result.flags["same_side"]) + 1).tolist() == expected["run7_1based"]


@pytest.mark.parametrize(
    ("name", "kind", "estimator", "tolerance"),
    [
        ("xbar", "xbar", None, TABLED),
        ("R", "r", None, TABLED),
        ("S", "s", None, EXACT),
        ("xbar_sigma_from_S", "xbar", "sd", EXACT),
    ],
)
def test_piston_rings(rings, reference, name, kind, estimator, tolerance):
    assert_shewhart(
        rings(kind, estimator=estimator, rules="same_side=7"), reference("pistonrings")[name], tolerance
    )


def test_piston_rings_ewma(rings, reference):
    result, expected = rings("ewma"), reference("pistonrings")["ewma"]
    assert result.statistic == pytest.approx(expected["z"], rel=1e-12)
    reach = np.column_stack([result.lower, result.upper]) - result.center
    assert reach == pytest.approx(np.array(expected["limits"]) - result.center, rel=TABLED)
    assert result.signals == expected["beyond_1based"]


def test_piston_rings_cusum(rings, reference):
    expected = reference("pistonrings")["cusum"]
    assert rings("cusum").signals == expected["upper_1based"]
    sums = rings("cusum", sigma=reference("pistonrings")["xbar"]["std_dev"]).to_dict()
    assert sums["upper_sum"] == pytest.approx(expected["pos"], rel=EXACT)
    assert sums["lower_sum"] == pytest.approx(np.abs(expected["neg"]), rel=EXACT)


@pytest.mark.parametrize(
    ("folder", "column", "rows", "name"),
    [("viscosity", "viscosity", 20, "individuals"), ("nile", "flow", 28, "individuals_baseline_1_28")],
)
def test_individuals(shared_data, reference, folder, column, rows, name):
    path = shared_data / folder / f"{folder}.csv"
    result = chart("individuals", path, baseline_rows=rows, columns=column, rules={"same_side": 7})
    assert_shewhart(result, reference(folder)[name], TABLED)


def test_series_a_drowns_in_signals_and_the_chart_says_why(shared_data, reference):
    result = chart("individuals", shared_data / "series_a" / "series_a.csv", columns="concentration")
    assert result.signals == reference("series_a")["naive_individuals_beyond"]
    assert any("autocorrelated" in note and "0.57" in note for note in result.notes)


@pytest.mark.parametrize(
    ("folder", "name", "file", "subgroup"),
    [
        ("boiler", "default", "boiler.csv", None),
        ("boiler", "conf_0.999", "boiler.csv", None),
        ("ryan", "default", "ryan.csv", "subgroup"),
        ("msqc", "carbon", "carbon1.csv", "subgroup"),
        ("msqc", "water", "water1.csv", None),
        ("msqc", "dowel", "dowel1.csv", None),
    ],
)
def test_t2(shared_data, reference, folder, name, file, subgroup):
    expected, path = reference(folder)[name], shared_data / folder / file
    settings = {"alpha": 1 - expected["confidence_level"], "subgroup": subgroup}
    first = chart("t2", path, **settings)
    assert first.chart.process.mean == pytest.approx(expected["center"], rel=EXACT)
    assert first.chart.process.covariance == pytest.approx(np.array(expected["cov"]), rel=EXACT)
    assert first.statistic == pytest.approx(expected["t2"], rel=EXACT)
    assert first.upper == pytest.approx(expected["phase1_ucl"], rel=EXACT)
    assert first.signals == expected["beyond_phase1_1based"]
    second = chart("t2", path.with_name(file.replace("1", "2")), path, **settings)
    assert second.upper == pytest.approx(expected["phase2_ucl"], rel=EXACT)
    assert second.statistic == pytest.approx(expected.get("phase2_t2", expected["t2"]), rel=EXACT)
    if "phase2_beyond" in expected:
        assert second.signals == expected["phase2_beyond"]


def test_the_decomposition_names_the_carbon_tubes_thickness(shared_data):
    folder = shared_data / "msqc"
    result = chart("t2", folder / "carbon2.csv", folder / "carbon1.csv", alpha=0.01, subgroup="subgroup")
    assert result.decomposition(4)[0]["name"] == "thickness"


def test_nist_ewma(shared_data):
    frame = pd.read_csv(shared_data / "nist_ewma" / "nist_ewma.csv")
    result = chart("ewma", frame[["x"]], mean=50, sigma=2.0539, smoothing=0.3, steady=True)
    assert result.statistic == pytest.approx(frame.published_ewma, abs=0.0051)
    assert (result.lower, result.upper) == pytest.approx((47.4115, 52.5884), abs=2e-4)
    assert result.signals == []


def test_nist_cusum(shared_data):
    frame = pd.read_csv(shared_data / "nist_cusum" / "nist_cusum.csv")
    result = chart("cusum", frame[["xbar"]], mean=325, sigma=0.635, limit=4.1959 / 0.635).to_dict()
    assert 0.635 * np.array(result["upper_sum"]) == pytest.approx(frame.published_s_hi, abs=0.01)
    assert 0.635 * np.array(result["lower_sum"]) == pytest.approx(frame.published_s_lo, abs=0.01)
    assert result["signals"][0] == 14
