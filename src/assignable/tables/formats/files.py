"""From bytes to a sheet. The content tells the format, since names such as 'export.xls' often mislead."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from charset_normalizer import from_bytes

from assignable.errors import InputError
from assignable.tables.cells import Sheet
from assignable.tables.formats.delimited import read_delimited
from assignable.tables.formats.margins import trim_margins
from assignable.tables.formats.records import read_json, read_parquet
from assignable.tables.limits import MAX_FILE_BYTES, check_limit
from assignable.tables.table import Layout

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(rb'((#|//|```)[^\n]*\n)*\s*(\[\s*)?\{\s*["}]')  # Comments get JSON's own message.
_FIRST_LINE = re.compile(
    r"[^\0\r\n]*[\r\n](?!\0)|[^\0\u0800-\uffff]*\Z"
)  # Binary data decodes too, but has none.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be", "cp1252"]
_FORMATS = "CSV, TSV, Excel, Parquet or JSON Lines"


@dataclass(frozen=True)
class Upload:
    """A file that is already in memory."""

    name: str
    content: bytes


def file_sheet(source: Upload | str | os.PathLike[str], layout: Layout) -> Sheet:
    content = source.content if isinstance(source, Upload) else _read(Path(source).expanduser())
    if content.startswith(_WORKBOOK_SIGNATURES):
        from assignable.tables.formats.workbook import read_workbook

        sheet = read_workbook(content, layout)
    elif content.startswith(b"PAR1") and b"\0" in content:
        sheet = read_parquet(content)
    else:
        content = _as_utf8(content, layout.encoding)
        sheet = read_json(content) if _JSON_START.match(content) else read_delimited(content, layout)
    return trim_margins(replace(sheet, from_file=True))


def _read(path: Path) -> bytes:
    try:
        check_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")
        return path.read_bytes()
    except FileNotFoundError as error:
        raise InputError(f"there is no such file in {path.parent.resolve()}.") from error
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}.") from error


def _as_utf8(content: bytes, encoding: str | None) -> bytes:
    # Its own ranking is made for prose: among figures it takes one UTF-8 table in twenty for cp1252.
    matches = from_bytes(content, cp_isolation=[encoding] if encoding else _ENCODINGS, threshold=100)
    texts = [each for each in matches if _FIRST_LINE.match(str(each))]
    if not texts:
        kind = f"{encoding} text, or there is no encoding of that name" if encoding else _FORMATS
        raise InputError(f"it is not {kind}. If it is text of another kind, name that with --encoding.")
    return str(min(texts, key=lambda each: "utf_8" not in each.could_be_from_charset)).encode()
