"""Every option of reading, fitting and reporting, declared once.

The command line, the schema of params.yaml, the endpoint's query and the upload page are made from these.
Each is also a keyword of the same name in Python. This module loads no library, so that `--help` is instant.
"""

import csv
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from assignable.errors import InputError

MAX_ROWS = 10_000_000
USUAL_ARL0 = 370
USUAL_PPK = 1.33


@dataclass(frozen=True)
class Kind:
    """How a value is written. `parse` takes a user's text; its InputError goes on from the option's name."""

    parse: Callable[[str], Any]
    metavar: str
    json_type: str = "string"
    joiner: str = ""  # If it may be given several times: what stands between the texts when they are one.


def _names(text: str) -> list[str]:
    """'a,b' as a list. A name that holds a comma goes in double quotes, as in a CSV file."""
    try:
        row = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"is no list of names: {error}") from error
    if names := [name.strip() for name in row if name.strip()]:
        return names
    raise InputError("needs at least one name")


def _whole(text: str, least: int) -> int:
    if not (text.isdecimal() and len(text) < 20) or int(text) < least:
        raise InputError(f"needs a whole number of at least {least}, not {text!r}")
    return int(text)


def _rows(text: str) -> list[int]:
    """'4,9-11' as [4, 9, 10, 11]."""
    spans = [re.fullmatch(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?", part) for part in text.split(",")]
    rows = [range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0) for span in spans]
    if not all(span and span[0] >= 1 for span in rows) or sum(map(len, rows)) > MAX_ROWS:
        raise InputError(f"needs rows counted from 1, such as 4,9-11, not {text!r}")
    return sorted(set().union(*rows))


def _number(text: str) -> float:
    """A whole number stays one, as it would in params.yaml."""
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"needs a finite number, not {text!r}")
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _column_or_number(text: str) -> str | float:
    return _number(text) if re.fullmatch(r"-?[0-9.]+", text) else text


def _limit(text: str) -> float | None:
    """A decimal comma will do, unless it could be one for thousands."""
    text = text.strip().replace("−", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise InputError(
            f"cannot tell which number {text} is: write {text.replace(',', '.')} or {text.replace(',', '')}"
        )
    return _number(text if "." in text else text.replace(",", ".")) if text else None


def _limits(text: str) -> dict[str, list[float | None]]:
    """'a=1:3; b=:5:4; c=2±1' as {'a': [1, 3], 'b': [None, 5, 4], 'c': [1, 3, 2]}."""
    found: dict[str, list[float | None]] = {}
    for part in filter(str.strip, text.split(";")):
        name, _, limits = (each.strip() for each in part.rpartition("="))
        if name in found:
            raise InputError(f"names {name!r} twice: give both limits at once, as in {name}=LOW:HIGH")
        if name and len(cells := limits.split(":")) in (2, 3):
            found[name] = list(map(_limit, cells))
        elif name and len(cells := re.split(r"±|\+/?-", limits)) == 2 and all(map(str.strip, cells)):
            centre, half = (_limit(cell) or 0 for cell in cells)
            # Rounded, so that 7.9 + 0.05 is the 7.95 that a gauge writes.
            found[name] = [float(f"{centre + side * half:.14g}") for side in (-1, 1, 0)]
        else:
            raise InputError(
                f"needs NAME=LOW:HIGH, as in width=7.9:8.1 or runout=:0.05, not {part.strip()!r}"
            )
    if not found:
        raise InputError("needs NAME=LOW:HIGH, as in width=7.9:8.1")
    return found


NAME = Kind(str, "NAME")
TEXT = Kind(str, "TEXT")
LIMITS = Kind(_limits, "NAME=LOW:HIGH", joiner=";")
COLUMN = Kind(str, "COL")
FILE = Kind(str, "FILE")
NAMES = Kind(_names, "A,B")
ROWS = Kind(_rows, "ROWS")
NUMBER = Kind(_number, "X", "number")
NUMBERS = Kind(lambda text: [_number(item) for item in _names(text)], "X")
COUNT = Kind(lambda text: _whole(text, 1), "N", "integer")
WHOLE = Kind(lambda text: _whole(text, 0), "N", "integer")
_SUBGROUP = Kind(lambda text: _whole(text, 0) if text.isdecimal() else text, "COL|N|rows")
_CHARACTER = Kind(lambda text: {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text), "CHAR")


@dataclass(frozen=True)
class Option:
    """
    Attributes:
        choices: each allowed value, and how the page words it.
        setting: its key in params.yaml. The reader's options have none: they stand in `data.layout`.
        label, example: its field on the upload page. Without a label, an upload may not set it.
    """

    name: str
    kind: Kind
    help: str
    default: Any = None
    choices: Mapping[str, str] | None = None
    setting: str = ""
    label: str = ""
    example: str = ""

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"

    def parse(self, text: str) -> Any:
        if self.choices and text not in self.choices:
            raise InputError(f"must be {' or '.join(map(repr, self.choices))}, not {text!r}")
        return self.kind.parse(text)

    def parse_all(self, texts: Sequence[str]) -> Any:
        """Of an option that was given several times. Unless its kind joins them, the last one counts."""
        return self.parse(self.kind.joiner.join(texts) if self.kind.joiner else texts[-1])


BASELINE_ROWS = Option(
    "baseline_rows",
    COUNT,
    "take the first N rows (subgroups, if there are any) as the baseline",
    setting="data.baseline_rows",
    label="Number of baseline rows",
)
BASELINE_EACH = Option(
    "baseline_each",
    COUNT,
    "take the first N rows of each group as the baseline",
    setting="data.baseline_each",
    label="Baseline rows of each group",
    example="in place of the file's first",
)
BASELINE = (BASELINE_ROWS, BASELINE_EACH)
COLUMNS = Option(
    "columns", NAMES, "the columns to monitor", label="Columns to monitor", example="all measurements"
)
ARL0 = Option(
    "arl0",
    NUMBER,
    "mean rows between false alarms",
    USUAL_ARL0,
    setting="monitor.arl0",
    label="Mean rows between false alarms",
    example=str(USUAL_ARL0),
)
CONTEXT = Option(
    "context",
    NAMES,
    "columns that explain the others, such as a load, and are not judged",
    [],
    setting="data.context",
    label="Context columns",
    example="such as load,ambient",
)
EXCLUDE = Option("exclude", ROWS, "baseline rows to leave out, as in 4,9-11", [], setting="data.exclude")
CAUSES = Option("causes", FILE, "your site's table of likely causes", setting="monitor.causes")

READING = (
    Option("time", COLUMN, "the column that says when", label="Time", example="a column"),
    Option(
        "subgroup",
        _SUBGROUP,
        "a column that names the subgroup, a fixed size (1 for none), or 'rows' for one to a row",
        label="Subgroup",
        example="a column, a size, or rows",
    ),
    Option(
        "long",
        Kind(_names, "NAME,VALUE"),
        "for a line to each tag and time (or part): the columns of tags and of values; or 'none'",
        label="Long form",
        example="such as tag,value",
    ),
    Option("sheet", NAME, "the sheet of a workbook", label="Sheet", example="its name"),
    Option(
        "header_row",
        WHOLE,
        "the line with the names; 0 if none has",
        label="Header row",
        example="a line; 0 for none",
    ),
    Option(
        "delimiter",
        _CHARACTER,
        "what separates cells: a character, 'tab' or 'space'",
        label="Delimiter",
        example="a character, or tab",
    ),
    Option(
        "decimal",
        Kind(str, "MARK"),
        "the decimal mark, '.' or ','",
        choices={".": "point (1.5)", ",": "comma (1,5)"},
        label="Decimal",
    ),
    Option(
        "dates",
        NAME,
        "the order of day, month and year: dmy, mdy or ymd",
        choices={order: order for order in ("dmy", "mdy", "ymd")},
        label="Dates",
    ),
    Option(
        "order",
        NAME,
        "'file' takes rows as they stand, 'time' sorts them",
        choices={"file": "as in the file", "time": "sort by time"},
        label="Order",
    ),
    Option(
        "encoding",
        NAME,
        "for text that is neither Unicode nor Western European, such as cp1251",
        label="Encoding",
        example="such as cp1251",
    ),
    Option(
        "missing",
        NAMES,
        "more words or numbers that mean 'no value'",
        label="Missing",
        example="such as -999,Bad",
    ),
)
"""How a file is read. A saved model leaves these open."""

MEANINGS = (
    COLUMNS,
    Option(
        "by",
        Kind(_names, "COL[,COL]"),
        "columns whose values are separate processes, such as product or cavity; or 'none'",
        label="Groups",
        example="a column, or none",
    ),
    Option(
        "counts",
        NAMES,
        "columns that count defectives or defects; or 'none'",
        label="Counts",
        example="such as defective",
    ),
    Option(
        "size",
        Kind(_column_or_number, "COL|N"),
        "what the counts are out of: a column, a number or 'none'",
        label="Sample size",
        example="a column, or a number",
    ),
)
"""What is monitored. A saved model has fixed these."""

LAYOUT = (*MEANINGS, *READING)

FITTING = (
    ARL0,
    Option("patterns", NAMES, "look only for these, as in shift,trend", setting="patterns"),
    CONTEXT,
    EXCLUDE,
    Option("keep", ROWS, "baseline rows to keep even if they look odd", [], setting="data.keep"),
    CAUSES,
    Option("monitor", NAME, "what raises alarms", "bank", setting="monitor.name"),
    Option("seed", WHOLE, "of every simulation", 0, setting="seed"),
)
"""What is learned from a baseline. A saved model has fixed these too."""

STAGE = Option(
    "stage",
    COLUMN,
    "with no baseline: a column that names your own stages, each of which gets its own limits",
    label="Your own stages",
    example="a column",
)
REVIEWING = (STAGE, CONTEXT, EXCLUDE, CAUSES)
"""What a review of a history takes, beside the options of reading."""

SPEC = Option(
    "spec",
    LIMITS,
    "a variable's specification limits; either may be empty, and :TARGET may follow. Repeat it for others",
    {},
    setting="data.spec",
    label="Specification limits",
    example="such as width=7.9:8.1; runout=:0.05",
)
SPECS = Option(
    "specs",
    FILE,
    "a table of specifications, with the columns variable, LSL, USL and perhaps target and group",
    setting="data.specs",
)
SPECIFYING = (SPEC, SPECS)
"""What parts must meet. A saved model holds these, and they may be given anew beside it."""

HEADING = (
    Option("title", TEXT, "the report's title", setting="report.title", label="Title"),
    Option("part", TEXT, "the part's name or number", setting="report.part", label="Part"),
    Option("period", TEXT, "the time that the data covers", setting="report.period", label="Period"),
)
"""What stands at the top of a report."""

STUDYING = (
    Option("required", NUMBER, "the Ppk that a capable process has", USUAL_PPK),
    Option(
        "distribution",
        NAME,
        "normal, lognormal, gamma, box_cox, shifted_lognormal, johnson_su or sinh_arcsinh (default: by fit)",
    ),
    Option("estimator", NAME, "of the sigma within: moving_range, range, sd, pooled or overall"),
    Option(
        "intervals",
        NAME,
        "'textbook' takes all values as independent and every sigma as their standard deviation; "
        "'adjusted' never does. By default, only equal, independent subgroups get the textbook's",
        choices={"adjusted": "adjusted", "textbook": "textbook"},
    ),
)
"""How capability is worked out."""


def given(options: Iterable[Option], values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the options that have a value, as keywords."""
    return {option.name: values[option.name] for option in options if values.get(option.name) is not None}
