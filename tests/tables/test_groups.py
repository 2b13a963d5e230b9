import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assignable import InputError
from assignable.tables.read import read_like, read_table


def noise(count=200, seed=0):
    return np.random.default_rng(seed).standard_normal(count)


def test_labels_that_take_turns_at_other_levels_are_groups():
    tool, operator = np.tile(["a", "b"], 100), np.tile(["x", "y", "z", "x", "z"], 40)
    table = read_table({"tool": tool, "operator": operator, "v": noise() + 5 * (tool == "b")})
    assert table.layout.by == ("tool",)
    assert any("'tool' take turns" in note for note in table.notes)
    assert read_table({"tool": tool, "v": noise() + 5 * (tool == "b")}, by="none").groups is None


@given(st.integers(0, 999), st.integers(1, 20), st.integers(2, 8))
def test_labels_on_one_level_are_no_groups(seed, run, labels):
    assert not read_table({"tool": np.arange(200) // run % labels, "v": noise(seed=seed)}, "v").layout.by


@given(st.integers(0, 999), st.floats(2.6, 8))
def test_groups_are_found_whether_or_not_their_values_overlap(seed, apart):
    tool = np.tile(["a", "b"], 100)
    assert read_table({"tool": tool, "v": noise(seed=seed) + apart * (tool == "b")}).layout.by == ("tool",)


@pytest.mark.parametrize(
    ("name", "labels", "values"),
    [
        ("lot", np.repeat([*"abcd"], 50), noise() + np.repeat([0, 8], 100)),
        ("result", np.tile(["OK", "OK", "OK", "NOK"], 50), noise() + np.tile([0, 0, 0, 8], 50)),
        ("sorted as", np.where(noise() > 0, "large", "small"), noise()),
        ("sorted as", np.array([*"SML"])[np.digitize(noise(), [-1.5, 1.5])], noise()),
    ],
)
def test_what_goes_with_a_fault_does_not_explain_it_away(name, labels, values):
    assert not read_table({name: labels, "v": values}).layout.by


def test_products_need_not_take_turns():
    table = {"product": np.repeat(["a", "b"], 100), "v": noise() + np.repeat([0, 8], 100)}
    assert read_table(table).layout.by == read_table(table, baseline_each=30).layout.by == ("product",)


def test_only_the_baseline_can_show_groups():
    tool = np.tile(["a", "b"], 100)
    table = {"tool": tool, "v": noise() + 8 * ((tool == "b") & (np.arange(200) >= 100))}
    assert not read_table(table, baseline_rows=100).layout.by


def test_a_groups_name_may_be_spelt_another_way(read):
    table = read("line,cavity,v\nA,07,1.5\nB,1,2.5\n ａ ,7.,3.5\n,1,4.5\n", by=["line", "cavity"])
    assert {name: rows.tolist() for name, rows in table.members.items()} == {
        "A / 07": [0, 2],
        "B / 1": [1],
        "(blank) / 1": [3],
    }


def test_subgroups_are_formed_within_groups():
    table = read_table({"tool": np.tile(["a", "b"], 4), "v": np.arange(8) ** 2 + 0.5}, by="tool", subgroup=2)
    assert table.of_group("b").values[..., 0].tolist() == [[1.5, 9.5], [25.5, 49.5]]


def test_each_groups_times_may_start_again():
    times = np.tile(pd.date_range("2026-01-01", periods=100, freq="h"), 2)
    table = read_table({"time": times, "machine": np.repeat([1, 2], 100), "v": noise()}, by="machine")
    assert list(map(len, table.members.values())) == [100, 100]


def test_a_later_table_needs_its_groups():
    layout = read_table({"tool": ["a", "b"], "v": [1.5, 2.5]}, by="tool").layout
    with pytest.raises(InputError, match="no column 'tool'"):
        read_like([{"v": 1.0}], layout)
    with pytest.raises(InputError, match="no column of groups"):
        read_like(np.ones((2, 1)), layout)
