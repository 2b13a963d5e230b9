"""Tells a file's format from its content, since names such as 'export.xls' often mislead."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from assignable.errors import InputError
from assignable.tables.limits import MAX_FILE_BYTES, check_limit
from assignable.tables.sheet import Sheet
from assignable.tables.table import Layout

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(rb'((#|//|```)[^\n]*\n)*\s*(\[\s*)?\{\s*["}]')  # Comments get JSON's own message.
_NUL_IN_FIRST_LINE = re.compile(rb"[^\0\r\n]*\0")
_FORMATS = "CSV, TSV, Excel, Parquet or JSON Lines"


@dataclass(frozen=True)
class Upload:
    """A file that is already in memory."""

    name: str
    content: bytes


def file_sheet(source: Upload | str | os.PathLike[str], layout: Layout, monitor_all: bool) -> Sheet:
    content = source.content if isinstance(source, Upload) else _read(Path(source).expanduser())
    if content.startswith(_WORKBOOK_SIGNATURES):
        from assignable.tables.formats.workbook import read_workbook

        return read_workbook(content, layout)

    from assignable.tables.formats.arrow import read_json, read_parquet
    from assignable.tables.formats.delimited import read_delimited

    if content.startswith(b"PAR1") and b"\0" in content:
        return read_parquet(content)
    content = _as_utf8(content, layout.encoding)
    return read_json(content) if _JSON_START.match(content) else read_delimited(content, layout, monitor_all)


def _read(path: Path) -> bytes:
    try:
        check_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")
        return path.read_bytes()
    except FileNotFoundError as error:
        raise InputError(f"there is no such file in {path.parent.resolve()}.") from error
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}.") from error


def _as_utf8(content: bytes, encoding: str | None) -> bytes:
    # The standard library's reader of byte order marks lives in its json module.
    encoding = encoding or json.detect_encoding(content)
    if not (encoding == "utf-8" and content.isascii()):
        try:
            content = content.decode(encoding).removeprefix("\ufeff").encode()
        except LookupError as error:
            raise InputError(f"there is no text encoding {encoding!r}.") from error
        except UnicodeError as error:
            line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(
                f"line {line} is not {encoding} text. If this is {_FORMATS}, give its encoding with "
                "--encoding: Excel's 'CSV' is cp1252 in Western Europe and the Americas."
            ) from error
    if _NUL_IN_FIRST_LINE.match(content):
        raise InputError(f"it is not {_FORMATS}: it holds binary data.")
    return content
