import io

import openpyxl
import pytest

from assignable.tables.read import Upload, read_like, read_table

ROWS = "1,7.94,3.1\n2,7.95,3.2\n3,7.93,3.15\n4,7.96,3.12\n"
NAMES = "part,bore,depth\n"


@pytest.mark.parametrize(
    ("lower", "upper", "target"),
    [
        ("LSL", "USL", "Nominal"),
        ("Lower spec", "Upper spec", "Target"),
        ("Lower Spec Limit", "upper_specification_limit", "Target value"),
        ("UGW", "OGW", "Sollwert"),
        ("USG", "OSG", "Nennmaß"),
    ],
)
@pytest.mark.parametrize(
    "form", ["{names}{limits}{rows}", "{names}{rows}\n{limits}", "{limits}{names}{rows}"]
)
def test_limits_are_kept_wherever_they_stand(read, lower, upper, target, form):
    limits = f"{upper},8,3.5\n{lower},7.9,3\n{target},7.95,3.25\n"
    table = read(form.format(names=NAMES, limits=limits, rows=ROWS))
    assert (len(table), table.stated) == (4, {"bore": (7.9, 8, 7.95), "depth": (3, 3.5, 3.25)})


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("USL,8,", (None, 8, None)),
        ("Nominal,7.9,\nUpper tol,0.05,\nLower tol,-0.02,", (7.88, 7.95, 7.9)),
        ("Nominal,7.9,\n+Tol,0.05,\n-Tol,0.05,", (7.85, 7.95, 7.9)),
        ("Nominal,8,\nTol +,-0.02,\nTol -,-0.07,", (7.93, 7.98, 8)),
        ("Nominal,7.9,\nTolerance,±0.1,", (7.8, 8, 7.9)),
        ("Nominal,7.9,\nUpper tolerance,8,\nLower tolerance,7.8,", (7.8, 8, 7.9)),
        ("Nominal,7.9,\nTarget,7.95,\nUpper tol,0.1,", (None, 8, 7.95)),
        ("UCL,8,4\nLCL,7.9,3\nMin,7.93,3.1\nMax,7.96,3.2", None),
    ],
)
def test_what_the_rows_say(read, rows, expected):
    table = read(f"{NAMES}{rows}\n{ROWS}")
    assert (len(table), table.stated) == (4, {"bore": expected} if expected else {})
    assert "No specification" not in " ".join(table.notes)


@pytest.mark.parametrize(
    "rows",
    [
        "Upper limit,8,",
        "Nominal,7.9,\nTolerance,0.1,",
        "Upper tol,0.1,\nLower tol,-0.1,",
        "Nominal,7.9,\nUpper tol,0.05,\nLower tol,0.02,",
        "LSL,8,\nUSL,7.9,",
        "USL,8,\nOGW,8.1,",
        "USL,see drawing,",
    ],
)
def test_what_is_in_doubt_is_left_out(read, rows):
    table = read(f"{NAMES}{ROWS}{rows}\nLTL,,3\n")
    assert table.stated == {"depth": (3, None, None)}
    assert "No specification is taken for bore" in table.notes[-1]


def test_a_setting_above_the_table_needs_one_variable(read):
    assert read(f"USL,8\n\n{NAMES}{ROWS}").stated == {}
    assert read("USL,8\n\nlot,part,bore\nA,1,7.94\nA,2,7.95\nB,3,7.9\n").stated == {"bore": (None, 8, None)}


def test_decimal_commas(read):
    table = read(f"{NAMES}USL,8.125,3.5\n{ROWS}".replace(",", ";").replace(".", ","))
    assert table.stated == {"bore": (None, 8.125, None), "depth": (None, 3.5, None)}


def test_a_workbook(read):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["part", "bore"], ["LSL", 7.125], ["USL", "8,5"], [1, 7.94], [2, 7.95], [3, 7.93]):
        book.active.append(row)
    book.save(file)
    assert read(file.getvalue()).stated == {"bore": (7.125, 8.5, None)}


def test_subgroups_in_a_row(read):
    text = "sample,a_1,a_2,b_1,b_2\n1,7.9,7.8,3.1,3.2\n2,7.7,7.9,3.3,3.1\nUSL,8,8,4,\nLSL,7,,,\n"
    assert read(text, subgroup="rows").stated == {"a": (7, 8, None), "b": (None, 4, None)}


def test_limits_stay_with_their_variables(read):
    text = f"{NAMES}USL,8,3.5\n{ROWS}"
    table = read(text)
    assert (
        table.head(2).stated == read_like(Upload("g.csv", text.encode()), table.layout).stated == table.stated
    )
    assert read_table(table, columns="Depth").stated == {"Depth": (None, 3.5, None)}


def test_the_labels_may_stand_right_of_the_values(read):
    table = read("bore,part\n8,USL\n7.9,LSL\n7.94,1\n7.95,2\n7.93,3\n")
    assert (len(table), table.stated) == (3, {"bore": (7.9, 8, None)})
    assert len(read("bore,remark\n7.94,target\n7.95,fine\n7.93,fine\n")) == 3
