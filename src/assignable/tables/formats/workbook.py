"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from assignable.errors import InputError
from assignable.tables.cells import Sheet, cell_text, column_of
from assignable.tables.formats.header import HEAD_ROWS, find_header
from assignable.tables.kinds import kind_of
from assignable.tables.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS, check_limit
from assignable.tables.names import fold, listed, quoted
from assignable.tables.numbers import proven_mark
from assignable.tables.table import Layout

_ADVICE = "Clear any stray cells far from the table, or save it as CSV."
_UNCHECKABLE = {"xl/workbook.bin": "a binary", "content.xml": "an OpenDocument"}
_CHUNK_BYTES = 1 << 22
# The address of a cell that holds something: an empty one, which only carries a style, closes at once.
_ADDRESS = re.compile(rb""" r=["']([A-Z]{1,3})(\d{1,10})["'][^<>]{0,200}(?<!/)>""")

Grid = Sequence[Sequence[Any]]


def read_workbook(content: bytes, layout: Layout) -> Sheet:
    try:
        if content.startswith(b"PK"):
            _check_unpacked_size(content)
        name, rows, of_several = _choose_sheet(CalamineWorkbook.from_filelike(io.BytesIO(content)), layout)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"it cannot be read as a workbook: {error}.") from error
    except BaseException as error:
        # The parser's panic is no Exception, and has no class that could be imported.
        if not (isinstance(error, OverflowError) or type(error).__name__ == "PanicException"):
            raise
        raise InputError(
            "a cell is formatted as a date or a time, but its number is none. Correct it."
        ) from error
    end = len(rows)
    while end and not "".join(map(cell_text, rows[end - 1])).strip():
        end -= 1
    head = rows[: min(end, HEAD_ROWS + (layout.header_row or 0))]
    header = find_header([list(map(cell_text, row)) for row in head], layout)
    if not (body := rows[header.first_data_row : end]):
        raise InputError("it has no rows of data.")
    return Sheet.of(
        header.names,
        [column_of([None if cell == "" else cell for cell in cells]) for cells in zip(*body, strict=True)],
        notes=(f"Read the sheet {quoted(name)}.",) * of_several + header.notes,
        asides=header.asides,
        decimal=proven_mark(cell for row in body[:HEAD_ROWS] for cell in row if isinstance(cell, str)),
    )


def _check_unpacked_size(content: bytes) -> None:
    """A small file can unpack to gigabytes, and one far cell makes the parser fill the whole rectangle."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        check_limit(sum(each.file_size for each in members), MAX_WORKBOOK_BYTES, "bytes unpacked", _ADVICE)
        for member in members:
            if member.filename in _UNCHECKABLE:
                raise InputError(f"it is {_UNCHECKABLE[member.filename]} workbook. Save it as .xlsx or CSV.")
            with archive.open(member) as xml:
                _check_extent(xml)


def _check_extent(xml: IO[bytes]) -> None:
    rows, columns, overlap = 0, 0, b""
    while chunk := xml.read(_CHUNK_BYTES):
        if addresses := _ADDRESS.findall(overlap + chunk):
            letters, numbers = map(set, zip(*addresses, strict=True))
            last = max(letters, key=lambda name: (len(name), name))
            columns = max(columns, sum(26**place * (code - 64) for place, code in enumerate(reversed(last))))
            rows = max(rows, *map(int, numbers))
            check_limit(rows * columns, MAX_WORKBOOK_CELLS, "or more cells in a sheet", _ADVICE)
        overlap = chunk[-256:]


def _choose_sheet(book: CalamineWorkbook, layout: Layout) -> tuple[str, Grid, bool]:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    everything = listed([quoted(each.name) for each in sheets])
    if layout.sheet is None:
        names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    else:
        names = [each.name for each in sheets if fold(each.name) == fold(str(layout.sheet))][:1]
    if not names:
        raise InputError(
            f"there is no sheet {quoted(layout.sheet or 'in view')}. The sheets are {everything}."
        )
    if len(names) > 1:
        tables = [name for name in names if _holds_a_table(_rows(book, name, HEAD_ROWS))]
        if len(tables) > 1:
            choices = listed([quoted(name) for name in tables])
            raise InputError(f"several sheets hold numbers: {choices}. Choose one with --sheet.")
        names = tables or names
    return names[0], _rows(book, names[0]), len(sheets) > 1


def _rows(book: CalamineWorkbook, name: str, most: int | None = None) -> Grid:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    last_row, last_column = sheet.end or (0, 0)
    check_limit((last_row + 1) * (last_column + 1), MAX_WORKBOOK_CELLS, "cells in a sheet", _ADVICE)
    # Empty rows at the top stay, so that --header-row counts as the spreadsheet does.
    rows = sheet.to_python(skip_empty_area=False, nrows=most)
    margin = sheet.start[1] if sheet.start else 0
    return [row[margin:] for row in rows] if margin else rows


def _holds_a_table(rows: Grid) -> bool:
    """A cover sheet has a number or two; a table has a column of them."""
    return any(
        sum(kind_of(cell_text(cell)) == "number" for cell in column) >= 5
        for column in zip(*rows, strict=True)
    )
