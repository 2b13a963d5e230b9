import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assignable.errors import InputError
from assignable.tables.read import Upload, read_like, read_table

EXPECTED = [[1.5, 2.5, 3.1], [2.2, 4.5, 1.1]]
FORMS = {
    "column": ("sample,x\n1,1.5\n1,2.5\n1,3.1\n2,2.2\n2,4.5\n2,1.1\n", {}),
    "text labels": ("Subgroup ID,x\nA,1.5\na,2.5\nA ,3.1\nB,2.2\nB,4.5\nB,1.1\n", {}),
    "merged cells": ("sample,x\n1,1.5\n,2.5\n,3.1\n2,2.2\n,4.5\n,1.1\n", {}),
    "spacer rows": ("sample,x\n1,1.5\n1,2.5\n1,3.1\n,\n2,2.2\n2,4.5\n2,1.1\n", {}),
    "any column": ("oven,x\n7,1.5\n7,2.5\n7,3.1\n4,2.2\n4,4.5\n4,1.1\n", {"subgroup": "Oven"}),
    "stacked": ("oven,x\n7,1.5\n4,2.2\n7,2.5\n4,4.5\n7,3.1\n4,1.1\n", {"subgroup": "oven"}),
    "size": ("x\n1.5\n2.5\n3.1\n2.2\n4.5\n1.1\n", {"subgroup": 3}),
    "one to a row": ("sample,x1,x2,x3,mean\n1,1.5,2.5,3.1,2.37\n2,2.2,4.5,1.1,2.6\n", {"subgroup": "rows"}),
    "numbers as names": ("sample,1,2,3\n1,1.5,2.5,3.1\n2,2.2,4.5,1.1\n", {"subgroup": "rows"}),
    "places as names": ("left,middle,right\n1.5,2.5,3.1\n2.2,4.5,1.1\n", {"subgroup": "rows"}),
    "one to a row, unasked": ("subgroup,obs1,obs2,obs3\n1,1.5,2.5,3.1\n2,2.2,4.5,1.1\n", {}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_subgroups_now_and_later(read, form):
    text, options = FORMS[form]
    table = read(text, **options)
    later = read_like(Upload("later.csv", text.encode()), table.layout)
    for each in (table, later, read_like(table, table.layout), read_like(np.array(EXPECTED), table.layout)):
        assert each.values[:, :, 0].tolist() == EXPECTED
        assert each.names == table.names
    assert "subgroup" in " ".join(table.notes)


def test_several_variables_one_to_a_row(read):
    table = read("a_2,a_1,b_1,b_2\n2.5,1.5,10.5,20.5\n", subgroup="rows")
    assert (table.names, table.values.tolist()) == (("a", "b"), [[[1.5, 10.5], [2.5, 20.5]]])
    with pytest.raises(InputError, match="2 of 'a', 1 of 'b'"):
        read("a_1,a_2,b_1\n1.5,2.5,3.5\n", subgroup="rows")


def test_numbered_variables_stay_variables(read):
    table = read("sample,x1,x2,x3\n1,1.5,2.5,3.1\n2,2.2,4.5,1.1\n")
    assert table.values.shape == (2, 1, 3)


def test_the_odd_subgroup_is_padded_and_reported(read):
    table = read("sample,x\n1,1\n1,2\n2,2\n2,4\n3,3\n")
    np.testing.assert_array_equal(table.values[:, :, 0], [[1, 2], [2, 4], [3, np.nan]])
    assert "than 2: subgroup 3 (of size 1)" in table.notes[-1]
    assert "than 5: subgroup 4 (of size 2)" in read_table(np.arange(17.0), subgroup=5).notes[-1]


def test_a_size_of_one_turns_the_guess_off(read):
    assert read(FORMS["column"][0], subgroup=1).values.shape == (6, 1, 1)


def test_batches_are_offered_but_not_assumed(read):
    table = read(FORMS["column"][0].replace("sample", "batch"))
    assert table.values.shape == (6, 1, 1)
    assert "If 'batch' marks subgroups" in table.notes[-1]


def test_a_label_that_comes_back_starts_a_new_subgroup():
    assert len(read_table({"shift": list("AABBAA"), "x": np.ravel(EXPECTED)}, subgroup="shift")) == 3


def test_a_subgroup_takes_the_time_of_its_first_row(read):
    table = read("day,x\n2024-01-05,1.5\n2024-01-05,2.5\n2024-01-06,2.2\n2024-01-06,4.5\n", subgroup="day")
    assert table.times == ["2024-01-05", "2024-01-06"]
    assert not any("repeats" in note for note in table.notes)


def test_one_huge_subgroup_among_small_ones_is_refused():
    labels = np.append(np.zeros(50_000), np.arange(1, 50_000))
    with pytest.raises(InputError, match="Subgroup 1 has 50,000 rows"):
        read_table({"g": labels, "x": labels + 0.5}, subgroup="g")


@given(st.lists(st.integers(1, 5), min_size=1, max_size=8))
def test_no_value_is_lost_or_moved_to_another_subgroup(sizes):
    labels = np.arange(len(sizes)).repeat(sizes)
    values = read_table({"g": labels, "x": labels + 0.5}, columns="x", subgroup="g").values[:, :, 0]
    assert [row[~np.isnan(row)].tolist() for row in values] == [[at + 0.5] * n for at, n in enumerate(sizes)]
