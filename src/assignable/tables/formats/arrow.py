"""Formats that Arrow parses: Parquet and JSON Lines, and Arrow's tables as sheets."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pyarrow as pa

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables.limits import check_shape
from assignable.tables.sheet import Column, Sheet, cells_of, column_name

_HEAD_BYTES = 1 << 18
_DOCUMENT = re.compile(rb'\s*(\{\s*"rows"\s*:\s*)?\[')
_KEY = re.compile(rb'"([^"]*)"\s*:')
_ZONED = re.compile(rb'"([^"\\]*)"\s*:\s*"\d{4}-[^"]*:\d\d[-+]\d\d:?\d\d"')


def arrow_sheet(table: pa.Table) -> Sheet:
    check_shape(table.num_rows, table.num_columns)
    # pandas stores an index that has no name under this one.
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    columns = enumerate(zip(names, table.columns, strict=True))
    return Sheet(tuple(Column(column_name(name, at), data, _to_numpy) for at, (name, data) in columns))


def _to_numpy(column: pa.ChunkedArray) -> Array:
    """Arrow's own `to_numpy` imports pandas, which takes longer than the rest of a small diagnosis."""
    kind = column.type
    if pa.types.is_timestamp(kind):
        if kind.tz not in (None, "UTC"):
            from pyarrow.compute import local_timestamp

            column = local_timestamp(column)
        return _from_buffers(column, f"M8[{kind.unit}]", f"M8[{kind.unit}]")
    if pa.types.is_date32(kind):
        return _from_buffers(column, "i4", "M8[D]")
    if pa.types.is_floating(kind) or pa.types.is_integer(kind):
        letter = "f" if pa.types.is_floating(kind) else "i" if pa.types.is_signed_integer(kind) else "u"
        return _from_buffers(column, f"{letter}{kind.byte_width}", "f8")
    if pa.types.is_binary(kind):
        return cells_of([cell and cell.decode(errors="replace") for cell in column.to_pylist()])
    return cells_of(column.to_pylist())


def _from_buffers(column: pa.ChunkedArray, stored: str, wanted: str) -> Array:
    cells = np.empty(len(column), dtype=wanted)
    start = 0
    for chunk in filter(len, column.chunks):
        valid, data = chunk.buffers()
        part, end = cells[start : start + len(chunk)], chunk.offset + len(chunk)
        part[:] = np.frombuffer(data, dtype=stored, count=end)[chunk.offset :]
        if chunk.null_count:
            present = np.unpackbits(np.frombuffer(valid, np.uint8), count=end, bitorder="little")
            part[present[chunk.offset :] == 0] = None
        start += len(chunk)
    return cells


def count_byte(content: bytes, byte: bytes) -> int:
    """Several times as fast as `bytes.count`."""
    codes = np.frombuffer(content, np.uint8)
    parts = (codes[start : start + _HEAD_BYTES] for start in range(0, len(codes), _HEAD_BYTES))
    return sum(int(np.count_nonzero(part == byte[0])) for part in parts)


def arrow_stream(content: bytes | memoryview) -> pa.BufferReader:
    """A copy that Arrow owns. Its threads abort the process if they let go of Python's bytes during exit."""
    buffer = pa.allocate_buffer(len(content))
    memoryview(buffer).cast("B")[:] = content
    return pa.BufferReader(buffer)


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
    from pyarrow import json

    from assignable.tables.formats.memory import records_sheet

    if _DOCUMENT.match(content):
        document = _parse_json(content, "it")
        return records_sheet(document["rows"] if isinstance(document, dict) else document)
    lines = count_byte(content, b"\n") + (not content.endswith(b"\n"))
    # Arrow makes a full column of every key that it meets.
    check_shape(lines, len(set(_KEY.findall(content[:_HEAD_BYTES]))))
    try:
        table = json.read_json(arrow_stream(content), parse_options=_zones_as_text(content))
        return arrow_sheet(table.flatten())
    except pa.ArrowException:
        # Arrow refuses a column that mixes numbers and words, and names no line in its errors.
        numbered = enumerate(content.splitlines(), start=1)
        return records_sheet([_parse_json(line, f"line {at}") for at, line in numbered if line.strip()])


def _zones_as_text(content: bytes) -> Any:
    """Arrow would turn 08:00+02:00 into 06:00, which is not the time on the plant's clocks."""
    from pyarrow.json import ParseOptions

    keys = {key.decode(errors="replace") for key in _ZONED.findall(content[:_HEAD_BYTES])}
    return ParseOptions(explicit_schema=pa.schema([(key, pa.string()) for key in sorted(keys)]))


def _parse_json(text: bytes, place: str) -> Any:
    import json  # orjson refuses NaN, which Python's own module writes.

    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place} is not valid JSON: {error}.") from error
