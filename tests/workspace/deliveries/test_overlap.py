import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assignable.tables.table import Layout, Table
from assignable.workspace.deliveries.files import oldest_first
from assignable.workspace.deliveries.overlap import repeated_rows, row_keys


def table(values, stamps=None):
    return Table(np.reshape(values, (-1, 1, 1)).astype(float), ("a",), Layout(("a",)), stamps=stamps)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(0, 999), st.integers(0, 270), st.integers(30, 300), st.sampled_from([None, 1, 0]))
def test_any_export_of_one_series_repeats_just_the_rows_that_were_seen(seed, start, rows, decimals):
    series = np.random.default_rng(seed).standard_normal(600)
    series = series if decimals is None else series.round(decimals)
    found = repeated_rows(table(series[start : start + rows]), row_keys(table(series[:300])))
    assert found.tolist() == (np.arange(start, start + rows) < 300).tolist()


def test_a_coarse_gauge_does_not_lose_rows_to_chance():
    rng, lost = np.random.default_rng(0), 0
    earlier = row_keys(table(rng.integers(3, size=20_000)))
    for _ in range(100):
        lost += repeated_rows(table(rng.integers(3, size=100)), earlier).sum()
    assert lost <= 10


@pytest.mark.parametrize("fault", [np.zeros(50), np.tile([0.0, 9.0], 25)])
def test_a_fault_that_looks_the_same_each_time_is_new_each_time(fault):
    noise = np.random.default_rng(0).standard_normal((4, 30))
    earlier = row_keys(table(np.r_[noise[0], fault, noise[1]]))
    assert not repeated_rows(table(np.r_[noise[2], fault, noise[3]]), earlier).any()
    assert not repeated_rows(table(fault), earlier).any()


def test_a_corrected_row_is_the_only_new_one():
    series = np.random.default_rng(0).standard_normal(100)
    corrected = np.where(np.arange(100) == 40, 7, series)
    assert np.flatnonzero(~repeated_rows(table(corrected), row_keys(table(series)))).tolist() == [40]


def test_equal_values_on_other_dates_are_new():
    days = np.datetime64("2026-01-01") + np.arange(8)
    earlier = row_keys(table(np.ones(5), days[:5].astype("M8[s]")))
    assert repeated_rows(table(np.ones(4), days[4:]), earlier).tolist() == [True, False, False, False]


@pytest.mark.parametrize(
    ("written", "order"),
    [
        (["day10.csv", "Day9.xlsx"], [1, 0]),
        (["2027-01-02.csv", "2026-12-31.csv"], [1, 0]),
        (["31.12.2026.csv", "02.01.2027.csv"], [0, 1]),
        (["thursday.csv", "friday.csv"], [0, 1]),
    ],
)
def test_files_without_dates_go_by_their_numbers_or_their_age(tmp_path, written, order):
    paths = [tmp_path / name for name in written]
    for age, path in enumerate(paths):
        path.touch()
        os.utime(path, (age, age))
    assert oldest_first(sorted(paths)) == [paths[k] for k in order]
