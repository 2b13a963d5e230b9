import datetime
import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from assignable.errors import InputError
from assignable.tables.read import read_table

TIMES = [datetime.datetime(2024, 1, 31, 8 + hour, 30) for hour in range(6)]
WIDTH = [7.94, 7.95, None, 7.93, 7.96, 7.94]
COUNT = [3, 9, 4, 4, 12, 5]
COLUMNS = {"when": TIMES, "width": WIDTH, "defects": COUNT, "ok": [True] * 6, "by": list("abcabc")}
ROWS = [list(COLUMNS), *map(list, zip(*COLUMNS.values(), strict=True))]
RECORDS = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS[1:]]
FRAME = pd.DataFrame(COLUMNS)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def json_lines(records):
    return "".join(json.dumps(record, default=str) + "\n" for record in records).encode()


SOURCES = {
    "excel": lambda: workbook(data=ROWS),
    "excel with a title": lambda: workbook(data=[["Gauge 4"], [], *([None, *row] for row in ROWS)]),
    "excel with a cover": lambda: workbook(cover=[["Revision", 2]], data=ROWS),
    "excel with spacer and total": lambda: workbook(data=[*ROWS[:3], [], *ROWS[3:], ["Total", 39.7, 37]]),
    "excel with numbers as text": lambda: workbook(
        data=[[a, b and str(b).replace(".", ","), *c] for a, b, *c in ROWS]
    ),
    "parquet": FRAME.to_parquet,
    "parquet with a time index": lambda: FRAME.set_index("when").to_parquet(),
    "parquet with a nameless index": lambda: FRAME.set_axis([5, 1, 9, 2, 7, 30]).to_parquet(),
    "parquet in row groups": lambda: FRAME.to_parquet(row_group_size=4),
    "parquet with a zone": lambda: FRAME.assign(when=FRAME.when.dt.tz_localize("Asia/Tokyo")).to_parquet(),
    "json lines": lambda: json_lines(RECORDS),
    "json lines with a zone": lambda: json_lines({**row, "when": f"{row['when']}+02:00"} for row in RECORDS),
    "json lines with n/a": lambda: json_lines({**row, "width": row["width"] or "n/a"} for row in RECORDS),
    "json lines from pandas": lambda: (
        FRAME.assign(when=FRAME.when.dt.as_unit("ms").astype(int))
        .to_json(orient="records", lines=True)
        .encode()
    ),
    "json list": lambda: json.dumps(RECORDS, default=str, indent=1).encode(),
    "json request": lambda: json.dumps({"rows": RECORDS}, default=str).encode(),
    "open file": lambda: io.StringIO(FRAME.to_csv()),
    "rows with pandas's NA": lambda: [{**row, "width": row["width"] or pd.NA} for row in RECORDS],
    "frame": lambda: FRAME,
    "frame with a time index": lambda: FRAME.set_index("when").rename_axis(None),
    "frame with nullable types": FRAME.convert_dtypes,
    "frame with arrow types": lambda: FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "frame of text": lambda: FRAME.astype(str),
    "frame with a zone": lambda: FRAME.assign(when=FRAME.when.dt.tz_localize("Asia/Tokyo")),
    "arrow table": lambda: pa.table(COLUMNS),
    "sliced arrow table": lambda: pa.concat_tables(
        [pa.table(COLUMNS).slice(0, 1), pa.table(COLUMNS).slice(1)]
    ),
    "rows": lambda: RECORDS,
    "columns": lambda: COLUMNS,
    "record array": lambda: FRAME.to_records(index=False),
}


@pytest.mark.parametrize("form", SOURCES)
def test_every_source_gives_the_same_table(read, form):
    source = SOURCES[form]()
    table = read(source) if isinstance(source, bytes) else read_table(source)
    assert table.names == ("width", "defects")
    np.testing.assert_array_equal(table.values[:, 0].T, np.array([WIDTH, COUNT], dtype=float))
    assert table.times == [str(time) for time in TIMES]


def test_several_sheets_of_data_need_a_choice(read):
    book = workbook(January=ROWS, February=[["depth"], *([x + 0.5] for x in COUNT)])
    with pytest.raises(InputError, match=r"'January', 'February'.*--sheet"):
        read(book)
    assert read(book, sheet="february").names == ("depth",)
    with pytest.raises(InputError, match="no sheet 'March'"):
        read(book, sheet="March")


def test_a_blank_cell_in_a_workbook_of_one_column_keeps_its_place(read):
    np.testing.assert_array_equal(
        read(workbook(data=[["x"], [24], [], [23]])).values.ravel(), [24, np.nan, 23]
    )


def test_other_columns_settle_the_decimal_mark_of_text_cells(read):
    assert read(workbook(data=[["a", "b"], ["1.417,4", "1.153"]])).values.ravel().tolist() == [1417.4, 1153]


def test_one_far_cell_is_refused_before_the_rectangle_is_filled(read):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "x", 1
    with pytest.raises(InputError, match="cells in a sheet, and the limit is 25,000,000"):
        read(saved(book))


def test_a_far_cell_with_only_a_style_does_no_harm(read):
    book = openpyxl.load_workbook(io.BytesIO(workbook(data=ROWS)))
    book.active["XFD1048576"].font = openpyxl.styles.Font(bold=True)
    assert len(read(saved(book))) == 6


def test_a_workbook_that_unpacks_too_large_is_refused(read, monkeypatch):
    monkeypatch.setattr("assignable.tables.formats.workbook.MAX_WORKBOOK_BYTES", 100_000)
    file = io.BytesIO(workbook(data=ROWS))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 200_000)
    with pytest.raises(InputError, match="bytes unpacked"):
        read(file.getvalue())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: workbook(data=ROWS)[:-200], "cannot be read as a workbook"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "cannot be read as a workbook"),
        (lambda: workbook(data=[]), "it is empty"),
        (lambda: workbook(data=ROWS[:1]), "no rows of data"),
        (lambda: FRAME.to_parquet()[:-20], "cannot be read as Parquet"),
        (lambda: b'{"a": 1.5}\n{"a": \n', "line 2 is not valid JSON"),
        (lambda: b'{"a": 1.5}\n{"a": "high"}\n', "row 2, column 'a': 'high'"),
        (lambda: b'# gauge 4\n{"a": 1.5}\n', "line 1 is not valid JSON"),
        (lambda: b'{"a": 1.5}\n[1]\n', "row 2 does not pair names with values"),
    ],
)
def test_a_damaged_file_is_named(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content())
