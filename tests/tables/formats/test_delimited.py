import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assignable.errors import InputError

CLEAN = "sample,Länge,flow rate\n1,7.942,1204.5\n2,7.9412,987.25\n3,-7.95,1100\n4,7.9,1000.75\n"
VALUES = [[7.942, 1204.5], [7.9412, 987.25], [-7.95, 1100], [7.9, 1000.75]]
HEADER, BODY = CLEAN.split("\n", 1)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def each_line(form, text=CLEAN):
    return "".join(form.format(line) + "\n" for line in text.splitlines())


FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "tabs and decimal commas": GERMAN.replace(";", "\t"),
    "quoted decimal commas": each_line('"{}"', GERMAN).replace(";", '","'),
    "thousands points": GERMAN.replace("1204", "1.204").replace("1100", "1.100"),
    "thousands spaces": GERMAN.replace("1204", "1\u202f204"),
    "thousands commas": CLEAN.replace("1204.5", '"1,204.5"').replace("1100", '"1,100"'),
    "spaces": 'sample Länge "flow rate"\n' + each_line("  {}", BODY).replace(",", "   "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "spaces before quotes": each_line('"{}"').replace(",", '", "'),
    "padded names": " sample , Länge\u00a0,flow  rate \n" + BODY,
    "name on two lines": CLEAN.replace("flow rate", '"flow\nrate"'),
    "decomposed accent": CLEAN.replace("ä", "a\u0308"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "utf-32": CLEAN.encode("utf-32"),
    "excel's plain csv": CLEAN.encode("cp1252"),
    "quoted semicolons": HEADER + ",note\n" + each_line('{},"x; y"', BODY),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "padded with NUL": CLEAN + "\0" * 9,
    "declared separator": "sep=;\n" + GERMAN,
    "title": "Gauge 4 export\n\n" + CLEAN,
    "title with commas": "Line 2, roller head, 2024\n" + CLEAN,
    "title from a spreadsheet": "Gauge 4 export,,\n,,\n" + CLEAN,
    "empty lines first": "\n\n" + CLEAN,
    "comments": "# made by gauge 4\n# units: mm\n" + CLEAN.replace("\n3,", "\n# tool changed\n3,"),
    "settings first": "Operator,Smith\nNominal,7.94\nDate,2024-01-05\n\n" + CLEAN,
    "numbers in the settings": "7,1.5,2.5\n\n" + CLEAN,
    "group names": ",Bore,Pump\n" + CLEAN,
    "units": f"{HEADER}\n,mm,l/min\n{BODY}",
    "descriptions": f"{HEADER}\n,Inner length,Cooling water\n,mm,l/min\n{BODY}",
    "units in brackets": f"{HEADER}\n[-],[thou],[gpm]\n{BODY}",
    "limits under the names": f"{HEADER}\nUSL,8,1500\nLSL,7,500\n{BODY}",
    "totals": CLEAN + ",,\nMean,3.9,1073\nStd. dev.,7.9,99\n",
    "subtotals": CLEAN.replace("\n3,", "\nSubtotal,15.9,2191\n3,"),
    "footer": CLEAN + "\nExported by gauge 4\n",
    "end marker": CLEAN + "END\n",
    "empty line between": CLEAN.replace("\n3,", "\n\n3,"),
    "empty spreadsheet row between": CLEAN.replace("\n3,", "\n,,\n3,"),
    "empty spreadsheet rows after": CLEAN + ",,\n" * 5,
    "delimiter ends each line": each_line("{},"),
    "delimiter ends the rows only": HEADER + "\n" + each_line("{},", BODY),
    "empty first column": each_line(",{}"),
    "text column": HEADER + ",note\n" + each_line('{},"a, b;\nc"', BODY),
    "inch mark in text": HEADER + ",note\n" + BODY.replace("1100", '1100,5" pipe'),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_files_table(read, form):
    table = read(FORMS[form])
    assert table.names == ("Länge", "flow rate")
    assert table.values[:, 0].tolist() == VALUES


@pytest.mark.parametrize("name", ["温度", "Давление", "ضغط", "Ø µm"])
def test_names_in_any_script(read, name):
    assert read(f"{name},b\n1.5,2.5\n").names == (name, "b")


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (CLEAN.encode("cp1252"), {"encoding": "utf-8"}, "it is not utf-8 text"),
        (CLEAN, {"encoding": "klingon"}, "no encoding of that name"),
        ("", {}, "it is empty"),
        (HEADER, {}, "no rows of data"),
        (b"\x89\x50\x00\x01" * 9, {}, "CSV, TSV, Excel"),
        ("a,b\n1,5,2,5\n1,6,2,7\n", {}, "row 1 has 4 cells under 2 names"),
        (CLEAN + "5,7.9,1000.5,3\n", {}, "row 5 has 4 cells"),
        ('a,note\n1.5,"open\n2.5,b\n3.5,c\n', {}, "quotation mark"),
        ("7,94\n7,95\n", {}, "one number or two.*--decimal"),
        (CLEAN + CLEAN, {}, "row 5, column 'Länge': 'Länge' is not a number"),
        ("\n" + CLEAN, {"header_row": 1}, "line 1, which --header-row names, is empty"),
        (CLEAN, {"header_row": 40}, "no line 40"),
    ],
)
def test_what_cannot_be_read_is_named(read, content, options, cause):
    with pytest.raises(InputError, match=f"^f.csv: .*{cause}"):
        read(content, **options)


def test_options_settle_what_is_ambiguous(read):
    assert read("Длина\n1.5\n".encode("cp1251"), encoding="cp1251").names == ("Длина",)
    assert read("7,94\n7,95\n", decimal=",").values.ravel().tolist() == [7.94, 7.95]
    assert read("7,94\n9,95\n", delimiter=",").values.ravel().tolist() == [7, 94, 9, 95]
    assert read("run\n450.5,550.5\n1.5,2.5\n", header_row=2).names == ("450.5", "550.5")


@pytest.mark.parametrize("title", ["", "Viscosity log\n\n", "Viscosity of the primer\n", "Line: 2\n"])
@pytest.mark.parametrize("mark", ".,")
def test_one_column(read, title, mark):
    table = read(f"{title}x\n7{mark}94\n8\n7{mark}5\n")
    assert (table.names, table.values.ravel().tolist()) == (("x",), [7.94, 8, 7.5])


@pytest.mark.parametrize(
    "text", ["x\noops\n1.5\n2.5\n", "part,x\nA1,oops\nA2,1.5\nA3,2.5\n", "x\nbad\nbad\n1.5\n"]
)
def test_a_stray_word_in_the_first_row_is_not_taken_for_the_header(read, text):
    with pytest.raises(InputError, match="row 1, column 'x'"):
        read(text)


def test_settings_that_look_like_rows_are_passed_over(read):
    table = read("Part:,Housing\nNominal:,7.94\npart,x\nA,1.5\nB,2.5\nC,1.7\n")
    assert (table.names, table.values.ravel().tolist()) == (("x",), [1.5, 2.5, 1.7])


def test_a_long_name_over_a_unit_is_no_title(read):
    assert read("Diameter of the bore\nmm\n1.5\n2.5\n").names == ("Diameter of the bore",)


def test_without_a_header_no_row_is_lost(read):
    table = read("1.5,2.5\n1.7,2.4\n")
    assert (table.names, len(table)) == (("x1", "x2"), 2)
    assert any("No row holds names" in note for note in table.notes)


def test_a_short_row_is_reported(read):
    table = read(CLEAN + "5,7.9\n")
    assert np.isnan(table.values[4, 0, 1])
    assert any("Fewer cells than names in row 5" in note for note in table.notes)


@pytest.mark.parametrize("blank", ["", '""', "NA", "n/a", "NaN", "#N/A", "null", "-", "?", " ", "#DIV/0!"])
def test_a_blank_keeps_its_place_in_one_column(read, blank):
    table = read(f"x\n24\n25\n{blank}\n23\n24\n")
    np.testing.assert_array_equal(table.values.ravel(), [24, 25, np.nan, 23, 24])
    assert any("'x' in row 3" in note for note in table.notes)


@pytest.mark.parametrize(("ending", "rows"), [('""\n', 11), ("NA\n", 11), ("\n\n", 10)])
def test_a_written_blank_at_the_end_is_a_row_but_an_empty_line_is_not(read, ending, rows):
    table = read("x\n10\n11\n9\n10\n12\n8\n10\n11\n9\n10\n" + ending)
    assert len(table) == rows
    assert ("'x' in row 11" if rows == 11 else "2 empty rows at the end") in table.notes[-1]


@pytest.mark.parametrize("text", ["a,b\n1.5,2.5\n,\n1.7,2.4\n", "sample,a,b\n1,1.5,2.5\n2,,\n3,1.7,2.4\n"])
def test_an_observation_without_values_keeps_its_place(read, text):
    np.testing.assert_array_equal(read(text).values[:, 0], [[1.5, 2.5], [np.nan, np.nan], [1.7, 2.4]])


def test_what_comes_long_after_the_first_rows_is_still_read_right(read):
    early = "a;b\n" + "10;7\n12;9\n" * 400
    assert read(early + "11,5;8\n").values[-1, 0].tolist() == [11.5, 8]
    with pytest.raises(InputError, match="row 801, column 'b': 'TRUE'"):
        read(early + "11;TRUE\n")
    assert read("a,b\n" + "1.5,\n" * 400 + "1.5,2.5\n").values[-1, 0].tolist() == [1.5, 2.5]


@given(
    rows=st.lists(
        st.tuples(*[st.floats(-1e6, 1e6).map(lambda x: round(x) + 0.25)] * 2), min_size=1, max_size=8
    ),
    delimiter=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ending=st.sampled_from(["\n", "\r\n"]),
)
def test_whatever_the_csv_module_writes_comes_back(read, rows, delimiter, mark, quoting, ending):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=ending)
    writer.writerows([("a", "b"), *([str(x).replace(".", mark) for x in row] for row in rows)])
    assert read(text.getvalue(), columns=["a", "b"]).values[:, 0].tolist() == [list(row) for row in rows]


@given(st.text(alphabet='ab12.,;:"-\t\n\r #e/', max_size=40))
def test_any_text_gives_a_table_or_one_message(read, text):
    try:
        table = read(text)
    except InputError as error:
        assert str(error).startswith("f.csv: ")
    else:
        assert table.values.shape[2] == len(table.names) > 0
