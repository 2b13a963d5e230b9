import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assignable.errors import InputError
from assignable.tables.cells import column_of
from assignable.tables.numbers import read_numbers
from assignable.tables.table import Layout


def numbers(cells, **options):
    return read_numbers(column_of(cells), "x", Layout(**options)).tolist()


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,234,567", 1234567),
        ("1.234.567,5", 1234567.5),
        ("1'234.5", 1234.5),
        ("12,34,567.5", 1234567.5),
        ("0,125", 0.125),
        ("1,5E-3", 0.0015),
        ("−2.5", -2.5),
        ("(2.5)", -2.5),
        ("2.5-", -2.5),
        ("+.5", 0.5),
        ("１２.５", 12.5),
        ("12 mm", 12),
        ("7.9 cP", 7.9),
        ("12%", 12),
        ("20 ℃", 20),
        ("$1,200.50", 1200.5),
        ('="7.94"', 7.94),
    ],
)
def test_spellings_of_a_number(cell, value):
    assert numbers([cell]) == [value]


@pytest.mark.parametrize(
    "cell", ["<0.5", "17B", "1.2.3", "1,2,3", "7..9", "1-2", "(2", "about 5", "1_000", True, [1]]
)
def test_a_stray_word_is_named_by_row_and_column(cell):
    with pytest.raises(InputError, match=r"row 3, column 'x': .* is not a number.*--missing"):
        read_numbers(column_of([1.5, "2.5", cell]), "x", Layout())


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["1,234", "2,5"], {}, [1.234, 2.5]),
        (["1,234", "987.5"], {}, [1234, 987.5]),
        (["1.234", "2.345"], {}, [1.234, 2.345]),
        (["1,234", "2,345"], {"decimal": ","}, [1.234, 2.345]),
        (["1,234", "2,345"], {"decimal": "."}, [1234, 2345]),
    ],
)
def test_the_column_or_the_option_settles_the_decimal_mark(cells, options, values):
    assert numbers(cells, **options) == values


@pytest.mark.parametrize(
    "text",
    ['x\n"1,234"\n"2,345"\n', "a;x\n3;1.234\n9;987\n4;950\n", 'a,x\n1.5,"7,942"\n1.6,7.9431\n1.5,7.95\n'],
)
def test_a_number_that_could_be_either_gets_a_message(read, text):
    with pytest.raises(InputError, match=r"row 1, column 'x': .* could be .*--decimal"):
        read(text)


def test_three_decimals_in_a_semicolon_file_are_decimals(read):
    assert read("a;x\n3;74,030\n9;74,002\n").values[:, 0, 1].tolist() == [74.03, 74.002]


def test_mixed_units_are_refused():
    with pytest.raises(InputError, match=r"row 2, column 'x': '0.8 cm' is not written in the same unit"):
        numbers(["7.9 mm", "0.8 cm"])


def test_a_sites_own_codes_for_missing(read):
    table = read("x\n1.5\nBAD\n-9999.0\n-inf\n2.5\n", missing=["Bad", "-9999", "inf"])
    np.testing.assert_array_equal(table.values.ravel(), [1.5, np.nan, np.nan, np.nan, 2.5])


@pytest.mark.parametrize("cell", ["inf", "-Infinity", "1e999", "∞"])
def test_infinity_is_refused(read, cell):
    with pytest.raises(InputError, match="row 2, column 'b': the value is infinite"):
        read(f"a,b\n1.5,2.5\n1.6,{cell}\n")


@given(st.floats(-1e12, 1e12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_grouped_numbers_come_back(value, marks):
    assert numbers([f"{value:,.2f}".translate(str.maketrans(",.", marks))]) == [float(f"{value:.2f}")]


def test_a_minus_may_follow_the_unit_of_a_whole_number():
    assert numbers(["7 mm-", "7.5 mm-"]) == [-7, -7.5]
