import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assignable import InputError
from assignable.specifications.sources import given_specs, with_stated
from assignable.specifications.specs import Spec
from assignable.tables.read import Upload, read_table

NAMES = ("Width", "Range")
BOTH = {"Width": Spec("Width", 7.9, 8.1), "Range": Spec("Range", None, 0.05)}


def tabled(text, encoding="utf-8", by=None):
    return given_specs(None, Upload("specs.csv", text.encode(encoding)), NAMES, by)


@pytest.mark.parametrize(
    "spec",
    [
        "width=7.9:8.1; range=:0.05",
        [" Width = 7,9 : 8,1 ", "Range=:5e-2"],
        {"WIDTH": (7.9, 8.1), "Range": [None, 0.05, None]},
    ],
)
def test_limits_as_people_give_them(spec):
    assert given_specs(spec, None, NAMES, None).in_force() == BOTH


def test_a_target_is_the_third_number_or_the_centre_of_a_tolerance():
    found = given_specs(["Width=7.9±0.05", "Range=-2:-1:-1.2"], None, NAMES, None).lines
    assert found == (Spec("Width", 7.85, 7.95, 7.9), Spec("Range", -2, -1, -1.2))


@given(st.lists(st.floats(-1e50, 1e50), min_size=2, max_size=2, unique=True).map(sorted))
def test_any_limits_are_read_as_written_and_are_within_themselves(limits):
    (spec,) = given_specs("Width={!r}:{!r}".format(*limits), None, NAMES, None).lines
    assert [spec.lower, spec.upper] == limits
    assert not np.any(spec.beyond(np.array([*limits, np.nan])))


def test_a_value_on_the_limit_is_within_it_also_in_single_precision():
    values = np.array([np.float32(10.1), 10.100001, 0.3 - 0.1, 0.199999], dtype=float)
    assert np.array(Spec("a", 0.2, 10.1).beyond(values)).tolist() == [[0, 0, 0, 1], [0, 1, 0, 0]]


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("Width=8.1:7.9", "lower limit of Width, 8.1, must be below"),
        ("Width=1:2:3", "target of Width, 3, must lie within"),
        ("Width=1-2", "needs NAME=LOW:HIGH"),
        ("Width=a:2", "finite number, not 'a'"),
        ("Width=1,200:", "write 1.200 or 1200"),
        (["Width=1:", "Width=:2"], "names 'Width' twice"),
        ("depth=1:2", "'depth' has a specification, but is not among the variables: Width, Range"),
        ({"Width": 3}, "needs a lower limit, an upper limit"),
        ({"Width": (np.nan, 1)}, "must be finite"),
        ((1, 2), "needs names and their limits"),
    ],
)
def test_bad_limits_are_explained(spec, cause):
    with pytest.raises(InputError, match=cause):
        given_specs(spec, None, NAMES, None)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("variable,LSL,USL\nWidth,7.9,8.1\nRange,,0.05\n", "utf-8"),
        ("Merkmal;UGW;OGW\r\nwidth;7,9;8,1\r\nrange;-;0,05\r\n;;\r\n", "utf-8-sig"),
        ("No\tMax\tMin\tCharacteristic\tUnit\n1\t0.05\tn/a\tRange\tµm\n2\t8.1\t7.9\t Width \tmm\n", "utf-16"),
        (
            "Drawing 4711 rev. C\n\nname,Lower limit (mm),Upper limit (mm)\nWidth,7.9,8.1\nRange,,0.05\n",
            "cp1252",
        ),
        (",Width,Range\nLSL,7.9,\nUSL,8.1,0.05\n", "utf-8"),
        ("limit,Width,Range\nlower,7.9,\nupper,8.1,0.05\n", "utf-8"),
    ],
)
def test_a_table_as_people_save_it(text, encoding):
    assert tabled(text, encoding).in_force() == BOTH


def test_three_decimals_after_a_comma_are_no_thousands():
    found = tabled("variable;LSL;USL\nWidth;7,939;7,945\nRange;1,125;2,5\n").lines
    assert set(found) == {Spec("Width", 7.939, 7.945), Spec("Range", 1.125, 2.5)}


def test_a_workbook_and_a_frame_with_tolerances():
    frame = pd.DataFrame(
        {"Feature": ["Width", "Bore"], "Nominal": [8, 3], "Tol -": [0.1, 1], "Tol +": [0.2, 1]}
    )
    frame.to_excel(book := io.BytesIO(), index=False)
    for source in (frame, Upload("specs.xlsx", book.getvalue())):
        found = given_specs(None, source, NAMES, None)
        assert found.lines == (Spec("Width", 7.9, 8.2, 8),)
        assert "not used: Bore" in found.notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("variable,a,b\nWidth,1,2\n", "needs a column of variables and the columns LSL and USL"),
        ("variable,LSL,USL\ndepth,1,2\n", "names none of the variables"),
        ("variable,LSL,USL\nWidth,2,1\n", "limits of 'Width' are unclear: LSL '2', USL '1'"),
        ("variable,LSL,USL\nWidth,tbd,1\n", "limits of 'Width' are unclear"),
        ("product,variable,LSL,USL\nA,Width,1,2\nB,Width,1,3\n", "two different lines for 'Width'.*--by"),
    ],
)
def test_a_bad_table_is_explained(text, cause):
    with pytest.raises(InputError, match=f"specs.csv: .*{cause}"):
        tabled(text)


def test_a_groups_line_comes_before_the_general_one_and_an_option_before_both():
    found = tabled("Cavity,variable,LSL,USL\n,Width,1,2\n07,Width,3,4\n", by=["cavity"])
    assert [found.in_force(name)["Width"].bounds for name in ("7", "8")] == [(3, 4), (1, 2)]
    assert given_specs("Width=5:6", None, NAMES, None).over(found).in_force("7")["Width"].bounds == (5, 6)


def test_a_files_own_rows_count_unless_others_are_given():
    table = read_table(Upload("a.csv", b"no,Width,Range\nLSL,7.9,\nUSL,8.1,0.05\n1,8.01,0.01\n2,7.97,0.02\n"))
    assert with_stated(given_specs(None, None, NAMES, None), table).in_force() == BOTH
    found = with_stated(given_specs("Width=7:9; Range=:", None, NAMES, None), table)
    assert found.in_force() == {"Width": Spec("Width", 7, 9)}
    assert found.notes == ("a.csv gives Width the limits 7.9 to 8.1, but 7 to 9 are used.",)
