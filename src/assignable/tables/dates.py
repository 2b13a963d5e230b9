"""Dates and times as people write them. Arrow reads ISO; of the rest, dateutil reads the days."""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from dateutil import parser

from assignable.arrays import Array
from assignable.tables.cells import Column, as_list
from assignable.tables.names import words

DAY = 86_400_000_000  # microseconds
ISO_WITHOUT_ZONE = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)?"

_COMPACT = re.compile(r"(\d{8})t(\d\d)(\d\d)(\d\d)")
# The year may come last, as in C's "Tue Jan 2 08:00:00 2024".
_CLOCK = re.compile(
    r"([01]?\d|2[0-4]):([0-5]\d)(?::([0-6]\d))?"
    r"(?:$|"  # Most times end here, and trying the rest on each would slow a large file.
    r"(?:(?<=:\d\d:\d\d)[.,:](\d{1,9}))?\s*(?:([ap])\.?m\.?)?"
    r"\s*(?:z|(?:utc|gmt)?\s*([-+][01]\d)(?::?([0-5]\d))?|[a-z]{1,3}t|utc)?( \d{4})?$)"
)
_NO_PART = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+|(?<=\d)(st|nd|rd|th)\b|日")
_FIELDS = re.compile(r"\d{8}|\w+ \w+ \d\d?|\w+ \w+ \d{4}|\d{4} \w+|\w+ \d{4}|[a-z]+ \d\d")
_NO_DATE, _EPOCH = datetime(1, 1, 1), datetime(1970, 1, 1)
_SERIAL_OF_1970 = 25_569
_UNIX_TIMES = (0.9e9, 2.6e9)  # 1998 to 2052


class _Months(parser.parserinfo):
    """English, German, French, Spanish, Italian, Portuguese and Dutch, without accents."""

    WEEKDAYS: Any = ()
    MONTHS: Any = tuple(
        tuple(name[:length] for name in names.split() for length in (3, 4, None))
        for names in (
            "january januar janvier enero gennaio janeiro januari",
            "february februar fevrier febrero febbraio fevereiro februari",
            "march marz mrz mars marzo marco maart mrt",
            "april avril abril aprile",
            "may mai mayo maggio maio mei",
            "june juni juin junio giugno junho",
            "july juli juillet julio luglio julho",
            "august aout agosto augustus",
            "september septembre septiembre settembre setembro",
            "october oktober octobre octubre ottobre outubro",
            "november novembre noviembre novembro",
            "december dezember decembre diciembre dicembre dezembro",
        )
    )


_PARSER = parser.parser(_Months())


def split_stamp(cell: str) -> tuple[str, float, float]:
    """A cell's day as it is written; in seconds, its time of day (or NaN) and its offset from UTC."""
    text = cell[:80].strip().lower()
    text = _COMPACT.sub(r"\1 \2:\3:\4", text) if text[8:9] == "t" else text
    if not (clock := _CLOCK.search(text, text.find(":") - 2)):
        return text, np.nan, 0
    hour, minute, second, fraction, half, zone, zone_minutes, year = clock.groups("")
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    seconds = (
        hours * 3600 + int(minute) * 60 + (float(f"{second}.{fraction}") if fraction else int(second or 0))
    )
    offset = int(zone) * 3600 + int(f"{zone[0]}0{zone_minutes}") * 60 if zone else 0
    day = text[: clock.start()]
    return (day[:-1] if day.endswith("t") else day.rstrip(" ,_-")) + year, seconds, offset


def is_stamp(cell: str) -> bool:
    day, clock, _ = split_stamp(cell)
    return bool(read_day(day)) if day else not np.isnan(clock)


def split_stamps(column: Column) -> tuple[list[str], Array, Array, Array]:
    """The days as written; of each cell, its place among them, and its clock and offset in microseconds."""
    (texts, places), days = column.distinct(), dict[str, int]()
    cut = map(split_stamp, as_list(texts))
    parts = np.fromiter(
        chain.from_iterable((days.setdefault(day, len(days)), clock, offset) for day, clock, offset in cut),
        float,
    )
    day, clock, offset = parts.reshape(-1, 3)[places].T
    return list(days), day.astype(int), np.round(clock * 1e6), offset * 1e6


@lru_cache(maxsize=4096)
def read_day(text: str) -> dict[str, int]:
    """Days since 1970 under each order of day, month and year that the text allows.

    The key "any" stands for text that can be read in one way only, whatever the rest of its column does.
    """
    fields = words(re.sub("[年月]", "-", _NO_PART.sub("", text)))
    if not _FIELDS.fullmatch(" ".join(fields)) or re.search(r"[:_+()]|^\d+[., ]\d+$", text):
        return {}
    fields = ["1", *fields] if len(fields) == 2 and not fields[0].isdigit() else fields
    in_doubt, found = len(fields) == 3 and "".join(fields).isdigit() and len(fields[0]) <= 2, {}
    for order in ("dmy", "mdy", "ymd") if in_doubt else ("any",):
        with suppress(ValueError, OverflowError):
            day = _PARSER.parse("-".join(fields), _NO_DATE, dayfirst=order == "dmy", yearfirst=order == "ymd")
            # dateutil takes another order where the one that was asked for is impossible.
            first = {"dmy": day.day, "mdy": day.month, "ymd": day.year % 100}.get(order)
            if day.year > 1000 and not day.tzinfo and (first is None or first == int(fields[0])):
                found[order] = (day - _EPOCH).days
    return found


def dates_from_iso(column: Column) -> Array | None:
    with suppress(pa.ArrowInvalid):
        return Column(column.cells.cast(pa.timestamp("us"))).values()
    return None


def dates_from_numbers(numbers: Array, serial: bool) -> Array | None:
    """Numbers that are all dates: 20240131, Unix time, or a spreadsheet's days since 1900.

    The last need `serial`, unless their fractions are plainly whole seconds.
    """
    if not len(known := numbers[np.isfinite(numbers)]):
        return None
    low, high = known.min(), known.max()
    if low >= 19_500_101 and high <= 21_000_101:
        written, places = np.unique(numbers, return_inverse=True)
        days = np.array([read_day(f"{day:.12g}").get("any", np.nan) for day in written[:50_000]])
        return (
            as_stamps(days[places] * DAY) if np.isfinite(days).sum() == np.isfinite(written).sum() else None
        )
    for per_second in (1, 10**3, 10**6, 10**9):
        if _UNIX_TIMES[0] <= low / per_second and high / per_second <= _UNIX_TIMES[1]:
            return as_stamps(np.round(numbers * (1e3 / per_second)) * 1e3)
    if low >= 20_000 and high <= 70_000:
        misfit = [np.abs(known * parts - np.round(known * parts)).max() for parts in (86_400, 1000)]
        if serial or misfit[0] < 0.05 < misfit[1]:
            return as_stamps(np.round((numbers - _SERIAL_OF_1970) * 86_400) * 1e6)
    return None


def as_stamps(microseconds: Array) -> Array:
    """NaN becomes NaT, which is the lowest integer."""
    return np.where(np.isfinite(microseconds), microseconds, -(2.0**63)).astype(np.int64).view("M8[us]")
