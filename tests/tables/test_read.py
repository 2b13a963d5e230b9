import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assignable.errors import InputError
from assignable.tables.read import Upload, read_like, read_table
from assignable.tables.table import Layout

LAYOUT = Layout(columns=("ID1", "flow rate"), time="when")


@pytest.mark.parametrize(
    "source",
    [
        {"flow rate": 2, "ID1": 1.5},
        [{"ID1": 1.5, "flow rate": 2.0, "other": "x"}],
        {" id1": "1.5", "Flow_Rate": np.float32(2)},
        [1.5, 2],
        np.array([[1.5, 2]]),
        np.array([[[1.5, 2]]]),
        pd.Series({"flow rate": 2, "ID1": 1.5}),
        pd.DataFrame({"new": [9.0], "FLOW RATE": [2], "ID1": [1.5]}),
        Upload("f.csv", b"flowrate;new;id1\n2;oops;1,5\n"),
        read_table({"flow rate": [2.0], "new": [9.5], "id1": [1.5]}),
    ],
)
def test_later_data_is_matched_by_name(source):
    table = read_like(source, LAYOUT)
    assert (table.names, table.values.tolist(), table.times) == (LAYOUT.columns, [[[1.5, 2]]], None)


def test_later_rows_carry_their_time():
    assert read_like({"ID1": 1, "flow rate": 2, "When": "2024-01-05 08:00"}, LAYOUT).times == [
        "2024-01-05 08:00:00"
    ]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ({"ID1": 1.5, "flow": 2}, "no column 'flow rate'. The columns are 'ID1', 'flow'"),
        ([{"ID1": 1.5, "flow rate": 2}, {"ID1": "x", "flow rate": 2}], "row 2, column 'ID1': 'x'"),
        ({"ID1": True, "flow rate": 2}, "row 1, column 'ID1'"),
        ({"ID1": {"a": 1}, "flow rate": 2}, "row 1, column 'ID1'"),
        ({"ID1": float("inf"), "flow rate": 2}, "row 1, column 'ID1': the value is infinite"),
        ({"ID1": 10**400, "flow rate": 2}, "row 1, column 'ID1': the value is infinite"),
        ([{"ID1": 1, "flow rate": 2}, 5], "row 2 does not pair"),
        ({"ID1": [1, 2], "flow rate": [2]}, "differ in length"),
        (np.ones((4, 3)), "3 values to a row, but needs 2"),
        (np.ones((1, 1, 1, 2)), "4 dimensions"),
        ([[1, 2], [3]], "rows differ in length"),
        ([[1, "x"]], "row 1, column 'x2'"),
        ([], "no rows"),
        ({}, "no rows"),
        (None, "is no table"),
        ("no/such.csv", "such.csv: there is no such file"),
        (".", "cannot be read"),
    ],
)
def test_bad_data_gives_one_message(source, cause):
    with pytest.raises(InputError, match=cause):
        read_like(source, LAYOUT)


CELLS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.text("019-:/.,T eé", max_size=19),
    st.lists(st.none()),
)


@given(
    rows=st.lists(
        st.fixed_dictionaries({"x": st.floats(0, 9) | CELLS}, optional={"when": CELLS, "g": CELLS}),
        max_size=4,
    ),
    layout=st.builds(Layout, st.just(["x"]), st.just("when"), st.sampled_from([None, 2, "g"])),
)
def test_any_json_rows_give_a_table_or_one_message(rows, layout):
    try:
        table = read_like(rows, layout)
    except InputError as error:
        assert str(error).startswith("the data: ")
    else:
        assert not np.isinf(table.values).any()
        assert table.times is None or len(table.times) == len(table)


def test_a_blank_in_a_row_is_reported():
    table = read_like([{"ID1": 1, "flow rate": 2}, {"ID1": None, "flow rate": 2}], LAYOUT)
    assert np.isnan(table.values[1, 0, 0])
    assert "'ID1' in row 2" in table.notes[-1]


def test_duplicate_names_are_refused_only_where_they_matter(read):
    with pytest.raises(InputError, match="columns 1, 3 have the same name, 'a'"):
        read("a,b,a\n1.5,2.5,3.5\n")
    assert read("a,b,a\n1.5,2.5,3.5\n", columns="b").names == ("b",)
    assert read("note,b,note\nx,2.5,y\n").names == ("b",)
    with pytest.raises(InputError, match="asked for twice"):
        read("a,b\n1.5,2.5\n", columns=["a", "A"])


def test_names_that_differ_only_in_case_stay_apart(read):
    layout = read("d,D\n1.5,2.5\n").layout
    assert read_like(Upload("f", b"D,d\n2.5,1.5\n"), layout).values.ravel().tolist() == [1.5, 2.5]


def test_arrays_are_all_measurements():
    values = np.arange(12).reshape(6, 2)
    assert read_table(values).names == ("x1", "x2")
    assert read_table(values, columns=["a", "b"], subgroup=3).values.shape == (2, 3, 2)
    assert read_table(values, columns=["x2"]).values.ravel().tolist() == [1, 3, 5, 7, 9, 11]
    assert np.isnan(read_table(np.ma.masked_equal([1, 2, 3], 2)).values[1, 0, 0])


def test_arrays_and_frames_are_not_copied():
    values = np.random.default_rng(0).normal(size=(50, 3))
    frame = pd.DataFrame(values, columns=list("abc"), copy=False).assign(sample=range(50))
    assert np.shares_memory(read_table(values).values, values)
    assert np.shares_memory(read_table(frame).values, frame["a"].to_numpy())


def test_a_layout_survives_json(read):
    layout = read("when;sample;x\n2024-01-05;1;1,5\n2024-01-05;1;2,5\n", missing=["Bad"], decimal=",").layout
    assert Layout.from_dict(json.loads(json.dumps(layout.to_dict()))) == layout
    assert (layout.columns, layout.time, layout.subgroup) == (("x",), "when", "sample")


@pytest.mark.parametrize(
    "options", [{"subgroup": 0}, {"subgroup": 2.5}, {"decimal": ";"}, {"delimiter": "ab"}, {"colums": "x"}]
)
def test_a_bad_option_is_named(read, options):
    with pytest.raises(InputError, match=next(iter(options))):
        read("x\n1.5\n", **options)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (lambda: Upload("f", b"x\n" + b"1\n" * 10_001_000), "10,001,000 rows, and the limit is 10,000,000"),
        (lambda: np.broadcast_to(1.5, (10_000_001, 1)), "10,000,001 rows"),
        (lambda: np.broadcast_to(1.5, (1_000_000, 900)), "900,000,000 cells"),
        (lambda: np.ones((2, 1001)), "1,001 variables, and the limit is 1,000"),
        (lambda: Upload("f", b"1.5," * 1001 + b"\n"), "1,001 variables"),
        (lambda: Upload("f", b"1.5," * 20_000 + b"\n"), "20,001 columns"),
        (lambda: [{f"k{at}": 1.5} for at in range(16_000)], "256,000,000 cells"),
    ],
)
def test_limits(source, cause):
    with pytest.raises(InputError, match=cause):
        read_table(source())


def test_a_thousand_variables_are_within_the_limit(read):
    assert read(",".join(["1.5"] * 1000)).values.shape == (1, 1, 1000)


def test_a_small_file_is_read_without_pandas(tmp_path):
    (tmp_path / "f.csv").write_text("when,by,x\n2024-01-05 08:00:00,Ann,1.5\n2024-01-05 09:00:00,Bo,\n")
    code = "import sys; from assignable.tables.read import *; read_table(sys.argv[1]); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code, tmp_path / "f.csv"], capture_output=True, check=True)
    assert {b"pandas", b"python_calamine"}.isdisjoint(run.stdout.split())


def test_a_number_too_large_to_square_is_refused():
    with pytest.raises(InputError, match=r"row 2, column 'a'.*too large.*--missing -1e\+308"):
        read_table([{"a": 1.5}, {"a": -1e308}])
