"""Formats that name their own columns: Parquet and JSON."""

import json  # orjson refuses NaN, which Python's own module writes.
import re
from typing import Any

import pyarrow as pa

from assignable.errors import InputError
from assignable.tables.cells import Sheet
from assignable.tables.formats.buffers import arrow_stream, count_byte
from assignable.tables.formats.memory import arrow_sheet, records_sheet
from assignable.tables.limits import check_shape

_HEAD_BYTES = 1 << 18
_DOCUMENT = re.compile(rb'\s*(\{\s*"rows"\s*:\s*)?\[')
_KEY = re.compile(rb'"([^"]*)"\s*:')
_ZONED = re.compile(rb'"([^"\\]*)"\s*:\s*"\d{4}-[^"]*:\d\d[-+]\d\d:?\d\d"')


def read_parquet(content: bytes) -> Sheet:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(arrow_stream(content))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        return arrow_sheet(file.read())
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"it cannot be read as Parquet: {error}") from error


def read_json(content: bytes) -> Sheet:
    """JSON Lines, or one JSON list of rows, bare or as {"rows": [...]}. `content` is UTF-8."""
    import pyarrow.json

    if _DOCUMENT.match(content):
        document = _parsed(content, "it")
        return records_sheet(document["rows"] if isinstance(document, dict) else document)
    # Arrow makes a full column of every key that it meets.
    lines = count_byte(content, b"\n") + (not content.endswith(b"\n"))
    check_shape(lines, len(set(_KEY.findall(content[:_HEAD_BYTES]))))
    # It would turn 08:00+02:00 into 06:00, which is not the time on the plant's clocks.
    zoned = sorted({key.decode(errors="replace") for key in _ZONED.findall(content[:_HEAD_BYTES])})
    options = pyarrow.json.ParseOptions(explicit_schema=pa.schema([(key, pa.string()) for key in zoned]))
    try:
        return arrow_sheet(pyarrow.json.read_json(arrow_stream(content), parse_options=options).flatten())
    except pa.ArrowException:
        # It refuses a column that mixes numbers and words, and names no line in its errors.
        numbered = enumerate(content.splitlines(), start=1)
        return records_sheet([_parsed(line, f"line {at}") for at, line in numbered if line.strip()])


def _parsed(text: bytes, place: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place} is not valid JSON: {error}.") from error
