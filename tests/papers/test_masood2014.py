import numpy as np
import pandas as pd
import pytest

from assignable.papers.masood2014 import paper
from assignable.papers.masood2014.published import CASES
from assignable.papers.monitoring import Verdicts
from assignable.papers.pooling import pool

SMALL = paper.Effort(shifted=150, in_control=1500)


def rows_of(outcome):
    return {(row.method, row.metric, row.setting): row for row in pool(paper.PAPER, [outcome]).rows}


@pytest.mark.parametrize("name", CASES)
def test_both_methods_name_each_roller_head_fault_within_two_rows_of_the_paper(examples, name):
    case = CASES[name]
    assert np.array_equal(
        case.diameters, pd.read_csv(examples / f"{name.replace(' ', '_')}.csv")[["ID1", "ID2"]]
    )
    rows = rows_of(paper.measure_case(name, 0))
    for method in ("2S-IMS", "assignable"):
        assert rows[method, "first signal", ""].ours == pytest.approx(case.signal, abs=2)
        assert rows[method, "source right", ""].ours == 100


def test_the_classical_charts_have_their_published_run_lengths():
    for row in rows_of(paper.measure_charts(SMALL, 0)).values():
        assert row.ours == pytest.approx(row.published, abs=3 * row.se + 0.02 * row.published)


def test_the_product_beats_table_4():
    outcome = paper.measure_rival("assignable", 0.9, SMALL, 0)
    ours = {
        metric: row.ours for (_, metric, setting), row in rows_of(outcome).items() if setting == "rho 0.9"
    }
    assert ours["arl0"] >= 477.45 and ours["arl1"] < ours["delay"] < 7.61 and ours["accuracy"] >= 97
    (figure,) = paper.PAPER.figures(pool(paper.PAPER, [outcome]))
    assert [len(panel.lines["assignable"][1]) for panel in figure.panels] == [6, 6]


def test_the_second_stage_lengthens_mewmas_arl0():
    rows = rows_of(paper.measure_two_stage(0.9, paper.Effort(20, 200), 0))
    assert rows["2S-IMS", "arl0", "rho 0.9"].ours > 280
    assert rows["2S-IMS", "accuracy", "rho 0.9"].ours > 88


def test_a_verdict_waits_until_it_is_sure_enough():
    verdicts = Verdicts(np.array([[False, True], [True, True]] * 500), np.array([[0.7, 1], [0.8, 1]] * 500))
    assert verdicts.sureness_for(0.9) == 0.701
    assert verdicts.when(0.705)[1][:2].tolist() == [1, 0]
