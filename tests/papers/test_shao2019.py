import numpy as np
import pytest

from assignable.papers.plan import Job
from assignable.papers.shao2019.tasks import TEST, TRAIN, Setting


def run(unit):
    return [measure.value for measure in Job("shao2019", True, unit, 0).run().measures]


def test_the_simulated_fault_has_the_covariance_of_equation_7():
    data = Setting(5, 0.5).data("245", TRAIN, "single", 0)
    covariance = np.cov(data.windows[data.labels == "first 2"].reshape(-1, 5).T)
    assert covariance[[0, 0, 0, 3, 4], [0, 1, 2, 4, 4]] == pytest.approx([2.89, 1.445, 0.85, 0.5, 1], rel=0.1)


def test_the_delay_line_ends_in_the_labelled_subgroup():
    single, shuffled, ordered, alike = (
        Setting(5, 0.2).data("123", TEST, view, 0) for view in ("single", "shuffled", "sorted", "alike")
    )
    assert np.array_equal(shuffled.windows[0], single.windows[:6, 0])
    assert np.array_equal(shuffled.labels, single.labels[5:])
    assert ordered.labels.tolist() == sorted(ordered.labels)
    assert (len(ordered), len(alike)) == (595, 585)


def test_the_product_meets_its_targets_in_the_hardest_setting():
    (one, six), ceiling = run("5 variables, rho 0.2, assignable"), run("5 variables, rho 0.2, ceiling")
    assert one >= 85
    assert six >= 99.5
    assert [one, six] == pytest.approx(ceiling, abs=0.7)


def test_the_tdnn_owes_its_lead_to_the_sorted_order():
    assert run("5 variables, rho 0.2, TDNN")[0] > run("5 variables, rho 0.2, TDNN, shuffled")[0] + 20
