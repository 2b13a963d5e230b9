import numpy as np
import pytest

from assignable.classifiers.choice import clearly_better
from assignable.errors import InputError
from assignable.papers.base import Cell, Measure, Outcome, Paper
from assignable.papers.plan import Job, Store, plan_jobs
from assignable.papers.pooling import pool
from assignable.papers.registry import PAPERS, named_paper
from assignable.papers.tables import markdown

CELL = Cell("1", "|S|", "accuracy")
PAPER = Paper("demo", "A demonstration.", {"1": "Scores"}, {CELL: 90.5}, lambda quick: [], lambda results: [])


def pooled(values, se):
    return pool(PAPER, [Outcome([Measure(CELL, value, se, 3000)]) for value in values])


@pytest.mark.parametrize(
    ("values", "within", "se"),
    [
        ([88, 90, 92], 0.1, 2 / 3**0.5),
        ([90, 90, 90], 0.6, 0.6 / 3**0.5),
        ([90], 0.6, 0.6),
        ([90], None, None),
    ],
)
def test_the_standard_error_is_the_larger_of_spread_and_sampling(values, within, se):
    (row,) = pooled(values, within).rows
    assert (row.published, row.ours, row.repeats, row.se) == (90.5, 90, len(values), pytest.approx(se))


def test_a_table_shows_ours_beside_the_published_figure():
    assert "| \\|S\\| | 90.00 ± 0.60 [90.5] | 3,000 |" in markdown(pooled([90], 0.6))


def test_an_outcome_comes_back_from_the_store(tmp_path):
    store, job = Store(tmp_path), Job("demo", True, "|S| at 1/2 σ", 0)
    outcome = Outcome([Measure(CELL, 1.5, 0.1, 10)], {"curve": [1, 2]})
    assert not store.has(job)
    store.write(job, outcome)
    assert store.read(job) == outcome
    assert not store.has(Job("demo", True, job.unit, 1))


@pytest.mark.parametrize("name", PAPERS)
@pytest.mark.parametrize("quick", [True, False])
def test_units_have_their_own_names_and_cover_the_tables(name, quick):
    paper = named_paper(name)
    units = paper.units(quick)
    assert len({unit.name for unit in units}) == len(units)
    assert {table for unit in units for table in unit.tables} == set(paper.tables)
    assert {cell.table for cell in paper.published} <= set(paper.tables)


def test_a_plan_repeats_only_the_tables_asked_for():
    jobs = plan_jobs("shao2019", tables=("chart",))
    assert [(job.unit[0], job.repeat) for job in jobs] == [(p, repeat) for repeat in range(3) for p in "59"]
    with pytest.raises(InputError, match="no table '99'"):
        plan_jobs("shao2019", tables=("99",))


@pytest.mark.parametrize(
    ("wins", "losses", "clear"), [(4, 0, False), (5, 0, True), (60, 40, False), (61, 39, True)]
)
def test_a_rival_must_win_by_two_standard_errors(wins, losses, clear):
    rival = np.array([True] * wins + [False] * losses + [True] * 500)
    holder = np.array([False] * wins + [True] * losses + [True] * 500)
    assert clearly_better(rival, holder) is clear
