import numpy as np
import pytest

from assignable.papers.cheng2023 import experiments
from assignable.papers.cheng2023.paper import PAPER
from assignable.papers.cheng2023.tasks import EARLY_ONSETS, LATE_ONSETS, SIGMA1_ONE, SIGMA2_TWO, delayed
from assignable.papers.plan import Job
from assignable.papers.pooling import pool
from assignable.report.diagrams.drawing import draw_figure


def values(outcome, metric="accuracy"):
    return {
        (m.cell.table, m.cell.setting or m.cell.method): m.value
        for m in outcome.measures
        if m.cell.metric == metric
    }


def test_faults_strike_the_stated_variables_at_the_stated_onsets():
    test = SIGMA2_TWO.test(0, LATE_ONSETS)
    shifts = test[test.labels == "shift"]
    assert (len(test), len(shifts), set(shifts.onsets)) == (3000, 600, set(range(2, 11)))
    assert shifts.windows[:, 10:].mean(axis=(0, 1, 2)) == pytest.approx([6.5 / 3, 0, 6.5 / 3, 0], abs=0.08)


def test_training_validation_test_and_repeats_share_no_window():
    parts = [SIGMA1_ONE.test(0, onsets) for onsets in (EARLY_ONSETS, LATE_ONSETS)]
    for task in map(SIGMA1_ONE.task, range(2)):
        parts += [task.train, task.validation]
    first_values = np.concatenate([part.windows[:, 0, 0, 1] for part in parts])
    assert len(np.unique(first_values)) == len(first_values)


@pytest.mark.parametrize(("early", "late"), [("5", "6"), ("7", "8"), ("9", "10")])
def test_the_product_makes_a_tenth_of_the_published_errors(early, late):
    found = values(Job("cheng2023", False, f"table {early}, assignable", 0).run())
    assert found[early, "assignable"] >= 99.7
    assert found[late, "assignable"] >= 98.5


def test_t2_hides_what_the_signed_variables_show():
    found = values(experiments.ceilings(SIGMA1_ONE, ("5", "6"), 0))
    assert 96 < found["5", "ceiling from T²"] < 98
    assert found["5", "ceiling"] > 99.8


def test_the_other_experiments_fill_their_tables_and_figures(tmp_path):
    outcomes = [
        experiments.compare(SIGMA1_ONE, ("5", "6"), "SVC", True, 0),
        experiments.data_size(1500, "SVC", True, 0),
        scarce := experiments.imbalance("cycle", "SVC", True, 0),
        moving := experiments.moving_window("SVC", True, 0),
        searched := experiments.search("SVC", True, 0),
    ]
    assert scarce.measures[0].windows == 600 + 120 + 240 + 360 + 480
    assert moving.details["named shift SVC"][0] < 5 < 70 < moving.details["named shift SVC"][31]
    assert 15 < values(moving, "first window")["12", "shift"] < 33
    assert values(searched)["search", "SVC"] > 85
    figures = PAPER.figures(pool(PAPER, outcomes))
    assert [len(figure.panels) for figure in figures] == [20, 2, 2, 2]
    for figure in figures[1:]:
        draw_figure(figure, tmp_path / "figure.png")
        assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")


def test_delayed_windows_keep_their_rows_and_their_truth():
    data = SIGMA1_ONE.task(0, 100).train
    moved = delayed(data, 6, seed=0)
    delays = moved.onsets - data.onsets
    assert set(delays) == set(range(7))
    for before, after, delay in zip(data.windows, moved.windows, delays, strict=True):
        assert (after[delay:] == before[: 32 - delay]).all()
