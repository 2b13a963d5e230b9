"""CSV, TSV and their kin. The first rows show how the file is written; Arrow then parses all of it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, zip_longest

import pyarrow as pa
import pyarrow.csv

from assignable.errors import InputError
from assignable.tables.cells import MISSING, Sheet, is_missing
from assignable.tables.dates import ISO_WITHOUT_ZONE
from assignable.tables.formats.buffers import arrow_stream, count_byte
from assignable.tables.formats.header import HEAD_ROWS, Header, find_header
from assignable.tables.kinds import kind_of
from assignable.tables.limits import (
    MAX_COLUMNS,
    MAX_ROWS,
    MAX_VARIABLES,
    check_limit,
    check_shape,
    check_variables,
)
from assignable.tables.names import counted, fold, quoted, rows_named
from assignable.tables.numbers import marks_of, proven_mark
from assignable.tables.table import ONE_TO_A_ROW, Layout

_HEAD_BYTES = 1 << 20
_BLOCK_BYTES = 1 << 22
_QUOTED = re.compile(r'(^|[,;\t| ])"[^"]*"')
_LABEL_COLUMNS = 20  # more columns of numbers than this are never all counters and flags


def read_delimited(content: bytes, layout: Layout) -> Sheet:
    """`content` is UTF-8."""
    if b"\r\r\n" in content[:_HEAD_BYTES]:  # Python's csv module writes these on Windows unless told not to.
        content = content.replace(b"\r\r\n", b"\n")
    line_count = count_byte(content, b"\n" if b"\n" in content[:_HEAD_BYTES] else b"\r")
    if line_count > MAX_ROWS + HEAD_ROWS:  # Nearer to the limit, the rows are counted once parsed.
        check_shape(line_count - 1, 1)
    lines = _first_lines(content, layout)
    declared = re.fullmatch(r'"?sep=(.)"?\s*', lines[0]) if lines else None
    delimiter = layout.delimiter or (declared[1] if declared else _find_delimiter(lines, layout))
    rows = list(_reader(lines, delimiter))
    if declared:
        rows[0] = []
    width = max(map(len, rows), default=0)
    check_limit(width, MAX_COLUMNS, "columns")
    header = find_header(rows, layout)
    check_shape(min(line_count, MAX_ROWS), len(header.names))

    sample = [row for row in rows[header.first_data_row :] if row]
    columns = list(zip_longest(*sample, fillvalue=""))[: len(header.names)]
    if (
        not layout.columns
        and layout.subgroup != ONE_TO_A_ROW
        and len(columns) > MAX_VARIABLES + _LABEL_COLUMNS
    ):
        check_variables(sum(any(map(marks_of, column)) for column in columns))
    decimal = _usual_mark({cell for row in sample for cell in row if marks_of(cell)}, delimiter)
    labels = set(map(fold, layout.by or ()))
    as_text = [
        at
        for at, column in enumerate(columns)
        if fold(header.names[at]) in labels or _needs_care(column, layout)
    ]

    start = _start_of(header.first_data_row, lines, delimiter)
    end, footer = _above_footer(content, start, delimiter, len(header.names))
    body = memoryview(content)[start:end]
    if not len(body):
        raise InputError("it has names but no rows of data.")
    conversion = _conversion(as_text, decimal or layout.decimal, layout)
    table, notes = _parse(body, content, header, delimiter, conversion)
    notes = header.notes + footer + notes
    return Sheet.of(header.names, table.columns, notes=notes, decimal=decimal, asides=header.asides)


def _first_lines(content: bytes, layout: Layout) -> list[str]:
    head = content[:_HEAD_BYTES].splitlines(keepends=True)
    if len(content) > _HEAD_BYTES:
        head.pop()  # It may be cut short.
        if not head:
            raise InputError(f"its first line is over the limit of {_HEAD_BYTES:,} bytes.")
    return [line.decode() for line in head[: HEAD_ROWS + (layout.header_row or 0)]]


def _reader(lines: Iterator[str] | list[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    try:
        yield from csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    except csv.Error as error:
        raise InputError(f"a quotation mark is not closed, or a cell is too long ({error}).") from error


def _start_of(row: int, lines: list[str], delimiter: str) -> int:
    """The byte at which a row begins. A quoted name may span lines."""
    list(islice(_reader(rest := iter(lines), delimiter), row))
    return len("".join(lines).encode()) - len("".join(rest).encode())


def _find_delimiter(lines: list[str], layout: Layout) -> str:
    """A comma comes last, since it may be a decimal mark."""
    filled = [line for line in lines if line.strip()]
    unquoted = "".join(_QUOTED.sub(r"\1", line) for line in filled)
    for delimiter in filter(unquoted.__contains__, "\t;|, "):
        rows = list(_reader(filled, delimiter))
        body = [row for row in rows if any(kind_of(cell) == "number" for cell in row)] or rows
        widths = Counter(len(row) for row in body[len(body) // 2 :])
        if 2 * widths[1] >= widths.total():
            continue
        if delimiter in ", " and all(marks_of(delimiter.join(row)) for row in body):
            # Each line is a number as it stands, such as 7,94: only a header can show two columns.
            names = rows[: rows.index(body[0])]
            if not names and layout.decimal is None and delimiter == ",":
                raise InputError(
                    f"{quoted(filled[0].strip())} could be one number or two. "
                    "Give --decimal , or --delimiter ,"
                )
            if not names or len(names[-1]) == 1 or layout.decimal == delimiter:
                break
        if delimiter != " " or all(kind_of(cell) != "text" for cell in body[-1]):
            return delimiter
    return "\t"


def _usual_mark(numbers: set[str], delimiter: str) -> str | None:
    marked = {mark for mark in ".," if any(mark in cell for cell in numbers)}
    if delimiter == "," and "." in marked and "," not in map(marks_of, numbers):
        return "."
    # Files use semicolons because their commas are decimal marks.
    return proven_mark(numbers) or ("," if delimiter == ";" and marked == {","} else None)


def _needs_care(column: tuple[str, ...], layout: Layout) -> bool:
    """Whether Arrow might misread a column, so that it has to hand over the text."""
    cells = {cell for cell in column if not is_missing(cell, layout.missing)}
    if not (numbers := list(filter(marks_of, cells))):
        return not all(re.fullmatch(f"{ISO_WITHOUT_ZONE}Z?", cell) for cell in cells)
    if proven_mark(numbers):
        return False
    # 1.234 beside 987 may be a thousand and more; 007 is a label.
    unsure = sum("." in cell or "," in cell for cell in numbers)
    return (
        0 < unsure < len(numbers)
        or bool(unsure and layout.decimal)
        or any(re.match(r"0\d", c) for c in numbers)
    )


def _conversion(as_text: list[int], decimal: str | None, layout: Layout) -> pa.csv.ConvertOptions:
    spellings = {case(word) for word in MISSING for case in (str.lower, str.upper, str.title)}
    return pa.csv.ConvertOptions(
        column_types={str(position): pa.string() for position in as_text},
        null_values=[*spellings, "NaN", *layout.missing],
        true_values=[],
        false_values=[],
        decimal_point=decimal or ".",
    )


def _above_footer(content: bytes, start: int, delimiter: str, width: int) -> tuple[int, tuple[str, ...]]:
    """Where the rows end. Lines of bare text after them would cost a large file its quick parser."""
    end, lines = _end_of_data(content, len(content), delimiter), 0
    # An empty row here may be a last observation that is missing, so it is not dropped in silence.
    empty = sum(width == 1 or delimiter.encode() in row for row in content[end:].splitlines()[1:])
    notes = [f"Passed over {counted(empty, 'empty row')} at the end."] if empty else []
    while width > 1 and end > start and lines < HEAD_ROWS:
        line = content[max(start, end - _HEAD_BYTES) : end].splitlines()[-1]
        text = line.decode(errors="replace")
        if delimiter in text or '"' in text or kind_of(text) != "text":
            break
        end, lines = _end_of_data(content, end - len(line), delimiter), lines + 1
    if lines:
        notes.append(f"Passed over {counted(lines, 'line')} below the table.")
    return end, tuple(notes)


def _end_of_data(content: bytes, end: int, delimiter: str) -> int:
    """Spreadsheets leave empty rows after the last one that holds anything."""
    filler = b" \t\r\n\0\x1a" + delimiter.encode()
    while end and not (kept := content[max(end - _HEAD_BYTES, 0) : end].rstrip(filler)):
        end = max(end - _HEAD_BYTES, 0)
    if not end:
        return 0
    line_end = re.compile(rb"[\r\n\0\x1a]|\Z").search(content, max(end - _HEAD_BYTES, 0) + len(kept))
    return line_end.start() if line_end else end


def _parse(
    body: memoryview, content: bytes, header: Header, delimiter: str, conversion: pa.csv.ConvertOptions
) -> tuple[pa.Table, tuple[str, ...]]:
    width, has_quotes = len(header.names), b'"' in content

    def parse(text: memoryview | bytes) -> pa.Table:
        return pa.csv.read_csv(
            arrow_stream(text),
            pa.csv.ReadOptions(column_names=[str(at) for at in range(width)], block_size=_BLOCK_BYTES),
            # In a file of one column, an empty line is a blank cell.
            pa.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=has_quotes, ignore_empty_lines=width > 1
            ),
            conversion,
        )

    # Arrow lets a quotation mark that is never closed swallow the rest of the file.
    regular = delimiter != " " and not (
        has_quotes and (count_byte(content, b'"') % 2 or _spaced(body, delimiter))
    )
    if regular:
        with suppress(pa.ArrowInvalid):
            return parse(body), ()
    squared, notes = _square(body, width, delimiter)
    try:
        return parse(squared), notes
    except pa.ArrowInvalid as error:
        raise InputError(f"it cannot be read as a table: {error}") from error


def _spaced(body: memoryview, delimiter: str) -> bool:
    """Arrow takes a quotation mark after a space as part of the cell."""
    return f'{delimiter} "'.encode() in bytes(body[:_HEAD_BYTES])


def _square(body: memoryview, width: int, delimiter: str) -> tuple[bytes, tuple[str, ...]]:
    """The same rows, each with one cell for every name."""
    squared = io.StringIO()
    writer = csv.writer(squared, delimiter=delimiter)
    rows = _reader(io.StringIO(str(body, "utf-8"), newline=""), delimiter, strict=True)
    if width > 1:
        rows = (row for row in rows if len(row) > 1 or (row and row[0].strip() and row[0][0] != "#"))
    short, at = [], 0
    for at, row in enumerate(rows):
        if any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"row {at + 1} has {len(row)} cells under {counted(width, 'name')}. "
                f"Quote any cell that holds {delimiter!r}, or give --delimiter or --header-row."
            )
        if len(row) < width and any(kind_of(cell) in ("number", "time") for cell in row):
            short.append(at)
        writer.writerow(row[:width] + [""] * (width - len(row)))
    note = f"Fewer cells than names in {rows_named(short)}: the last columns are taken as blank there."
    return squared.getvalue().encode(), (note,) if 0 < len(short) <= at or len(short) == 1 else ()
