import numpy as np
import pytest

from assignable.errors import InputError
from assignable.tables.read import read_like, read_table

X = [7.94, 7.95, 7.93, 7.96, 7.91, 7.97]


@pytest.mark.parametrize("labels", [["old"] * 4 + ["new"] * 2, [1.5] * 4 + [2.5] * 2, [3] * 4 + [7] * 2])
def test_stages_are_text_and_not_monitored(labels):
    table = read_table({"Set up": labels, "x": X}, stage="setup")
    assert (table.names, table.stages.tolist()) == (("x",), list(map(str, labels)))
    assert table.after(3).stages.tolist() == list(map(str, labels[3:]))
    assert "stage" not in table.layout.to_dict()
    later = read_like([{"x": 7.9, "Set up": labels[0]}], table.layout, stage="Set up")
    assert later.stages.tolist() == [str(labels[0])]


def test_stages_are_neither_groups_nor_subgroups():
    turns = np.arange(200) // 5 % 2
    data = {"group": turns + 1, "x": 10 * turns + np.random.default_rng(0).normal(size=200)}
    table = read_table(data, stage="group")
    assert (len(table), table.groups, table.layout.subgroup) == (200, None, None)


def test_a_subgroup_is_in_the_stage_of_its_first_row():
    table = read_table({"phase": list("aaabbb"), "x": X}, subgroup=2, stage="phase")
    assert table.stages.tolist() == ["a", "a", "b"]


def test_stages_are_sorted_with_their_rows():
    data = {"time": [6, 5, 4, 3, 2, 1], "phase": list("bbaaaa"), "x": X}
    assert read_table(data, stage="phase", order="time").stages.tolist() == list("aaaabb")


def test_long_form():
    data = {"tag": list("pqpqpq"), "serial": list("AABBCC"), "value": X, "phase": list("aaaabb")}
    table = read_table(data, stage="phase")
    assert (table.names, table.stages.tolist()) == (("p", "q"), ["a", "a", "b"])
    with pytest.raises(InputError, match="row 2 are in two stages, 'a' and 'b'"):
        read_table(data | {"phase": list("aaabbb")}, stage="phase")


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ({"x": X}, {}, "no column 'phase'"),
        ({"x": X, "phase": X}, {"columns": ["x", "phase"]}, "cannot be monitored and name the stages"),
        (X, {}, "an array has no column of stages"),
        (read_table(X), {}, "read without its stages"),
    ],
)
def test_stages_that_cannot_be_had(source, options, cause):
    with pytest.raises(InputError, match=cause):
        read_table(source, stage="phase", **options)
