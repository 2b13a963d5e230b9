import pytest

from assignable.papers.barghash2015 import paper
from assignable.papers.pooling import pool

SMALL = paper.Effort(windows=4000, network_runs=300, runs=2000)


@pytest.fixture(scope="module")
def results():
    others = [paper.measure_other(name, SMALL, 0) for name in ("assignable", "X-bar")]
    networks = [
        paper.measure_network(name, SMALL, 0)
        for name in ("ANN 75/25, one decision", "ANN 75/25", "Ensemble VI")
    ]
    return pool(paper.PAPER, others + networks)


@pytest.fixture(scope="module")
def ours(results):
    return {(row.table, row.method, row.metric, row.setting): row.ours for row in results.rows}


def test_the_product_finds_half_a_sigma_within_35_rows(ours):
    assert 370 <= ours["arl", "assignable", "arl0", ""] < 450
    assert ours["arl", "assignable", "arl1", "shift 0.5"] <= 35


def test_the_best_ensemble_meets_the_papers_claim_and_xbar_does_not(ours):
    assert ours["arl", "Ensemble VI", "arl0", ""] > 370
    assert ours["arl", "Ensemble VI", "arl1", "shift 0.5"] < 150 < ours["arl", "X-bar", "arl1", "shift 0.5"]


def test_a_second_decision_and_a_higher_threshold_lengthen_the_arl0(ours):
    one, two = (
        [ours["thresholds", name, "arl0", f"threshold {level}"] for level in (0.5, 0.7)]
        for name in ("ANN 75/25, one decision", "ANN 75/25")
    )
    assert one[0] < two[0] < two[1] > one[1]


def test_ensemble_two_has_eight_specialists_under_its_leader():
    ensemble = paper.network_scheme("Ensemble II", 600, 0)
    assert (len(ensemble.specialists), len(ensemble.leader.layers[0])) == (8, 2 * 8 + 1)


def test_figures_show_whatever_was_measured(results):
    equal, thresholds = paper.PAPER.figures(results)
    assert set(equal.panels[0].lines) == {"assignable", "X-bar", "ANN 75/25", "Ensemble VI"}
    assert [len(panel.lines) for panel in thresholds.panels] == [9, 9, 9]
