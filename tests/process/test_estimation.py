import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assignable import InputError, Process
from assignable.faults.scenario import Scenario, simulate
from assignable.process.estimation import estimate
from assignable.process.health import list_rows


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def fitted(values, **options):
    return estimate(values[:, None], [f"x{j + 1}" for j in range(values.shape[1])], **options)


def test_a_clean_baseline_gives_its_sample_moments():
    values = normal(400, 2) @ [[2, 1], [0, 1]] + [10, 20]
    process = fitted(values)
    assert process.mean == pytest.approx(values.mean(axis=0))
    assert process.covariance == pytest.approx(np.cov(values.T))
    assert (process.order, process.health.notes()) == (0, [])


@pytest.mark.parametrize("phi", [-0.6, 0.4, 0.8])
def test_autocorrelation_is_found(phi):
    process = fitted(simulate(Scenario(Process.given([0, 0], np.eye(2), phi=phi)), 1, 2000)[0, :, 0])
    assert np.diag(process.ar.sum(axis=0)) == pytest.approx([phi, phi], abs=0.06)
    assert not process.coupled


def test_one_variable_that_drives_another_is_found():
    values = normal(1000, 2)
    values[1:, 1] = 0.9 * values[:-1, 0] + 0.3 * values[1:, 1]
    assert fitted(values).ar[0, 1, 0] == pytest.approx(0.9 / np.hypot(0.9, 0.3), abs=0.05)


def test_a_random_walk_is_named():
    health = fitted(np.column_stack([normal(500).cumsum(), normal(500, seed=1)])).health
    assert (health.wandering, health.unstable) == (("x1",), ())


@pytest.mark.parametrize("wild", [8, -9999, 3.4e38])
def test_outliers_are_listed_and_do_not_count(wild):
    values = normal(300, 3)
    values[[20, 200]] = wild
    process = fitted(values)
    assert process.health.outliers == (21, 201)
    assert process.sigma == pytest.approx(np.delete(values, [20, 200], axis=0).std(axis=0, ddof=1))
    assert not process.ties


def test_an_outlier_that_only_breaks_the_correlation_is_listed():
    values = normal(300, 2) @ [[1, 1], [0, 0.1]]
    values[100] = 1, -1
    assert fitted(values).health.outliers == (101,)


def test_a_heavy_tail_is_not_cut_off_as_outliers():
    assert len(fitted(np.exp(normal(500, 5))).health.outliers) <= 5


def test_an_unstable_stretch_is_listed_and_does_not_count():
    values = normal(500, 3)
    values[200:260, 1] += 3
    process = fitted(values)
    ((first, last, name),) = process.health.unstable
    assert (first, last, name) == (pytest.approx(201, abs=2), pytest.approx(260, abs=4), "x2")
    assert abs(process.mean[1]) < 0.15


def test_the_user_can_keep_and_exclude_rows():
    values = normal(100, 1)
    values[50] = 9
    process = fitted(values, keep=[51], exclude=[1, 2, 3])
    assert process.mean == pytest.approx(values[3:].mean())
    assert (process.health.outliers, process.health.used) == ((), 97)
    assert "Baseline rows excluded on request: 1-3." in process.health.notes()


@pytest.mark.parametrize(
    ("values", "options", "cause"),
    [
        (normal(5, 2), {}, "at least 8 rows"),
        (np.ones((20, 2)), {}, "Nothing varies"),
        (normal(20, 1), {"keep": [21]}, "rows 1 to 20"),
        (normal(20, 1), {"keep": [2], "exclude": [2]}, "both kept and excluded"),
    ],
)
def test_what_cannot_be_estimated_is_explained(values, options, cause):
    with pytest.raises(InputError, match=cause):
        fitted(values, **options)


def test_constant_copied_and_empty_columns_are_set_aside():
    a = normal(50)
    process = fitted(np.column_stack([a, np.full(50, 7.0), 1.8 * a + 32, np.full(50, np.nan)]))
    health = process.health
    assert (process.names, health.constant, health.copies, health.empty) == (
        ("x1",),
        ("x2",),
        (("x3", "x1"),),
        ("x4",),
    )


def test_more_variables_than_rows_give_a_usable_covariance():
    process = fitted(normal(20, 50))
    assert np.linalg.cond(process.innovation) < 100
    assert any("short (20 rows)" in note for note in process.health.notes())


def test_variation_between_subgroups_counts_as_in_control():
    values = normal(200, 5, 1) + 2 * normal(200, 1, 1, seed=1)
    process = estimate(values, ["x"])
    assert process.stationary[0, 0] * process.sigma.item() ** 2 == pytest.approx(
        values.mean(axis=1).var(), rel=0.05
    )
    assert process.within.item() * process.sigma.item() ** 2 == pytest.approx(
        values.var(axis=1, ddof=1).mean()
    )


@given(scale=st.floats(1e-6, 1e6), offset=st.floats(-1e3, 1e3))
def test_units_do_not_matter(scale, offset):
    values = normal(40, 2, seed=3)
    plain, scaled = fitted(values), fitted((values + offset) * scale)
    assert scaled.sigma == pytest.approx(plain.sigma * scale)
    assert scaled.residuals == pytest.approx(plain.residuals, abs=1e-6)


def test_rows_are_listed_as_runs():
    assert list_rows([3, 7, 8, 9, 11]) == "3, 7-9, 11"
    assert list_rows(range(1, 20, 2), most=2) == "1, 3 and more (10 in all)"
