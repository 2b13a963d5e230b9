"""Dates and times of day as people write them."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.tables.names import words

DAY = 86_400_000_000  # microseconds

ISO_WITHOUT_ZONE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)?")

_CLOCK = re.compile(
    r"(?<![\d:])(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,:](\d{1,9}))?)?\s*(?:([ap])\.?m\.?)?"
    r"\s*(?:z|(?:utc|gmt)?\s*([-+])(\d\d):?(\d\d)?|[a-z]{1,3}t|utc)?$"
)
_COMPACT_STAMP = re.compile(r"(\d{8})t(\d\d)(\d\d)(\d\d)z?")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+")
_DATE = re.compile(
    r"(\d{1,4}|[^\W\d]{3,10})(?:st|nd|rd|th)?([-/.,年 ]+)(\d{1,4}|[^\W\d]{3,10})(?:st|nd|rd|th)?"
    r"(?:[-/.,月 ]+(\d{1,4}))?[日.]?"
)
# English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
_MONTH_NAMES = (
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
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, start=1)
    for name in names.split()
    for length in (3, 4, None)
}
_EPOCH = date(1970, 1, 1).toordinal()
_SERIAL_OF_1970 = 25_569
_UNIX_TIMES = (0.9e9, 2.6e9)  # 1998 to 2052


class Clock(NamedTuple):
    microseconds: int
    utc_offset: int


def split_stamp(text: str) -> tuple[str, str]:
    """The date and the time of day in a cell; either may be empty."""
    text = text.strip().lower()
    if text[8:9] == "t" and (compact := _COMPACT_STAMP.fullmatch(text)):
        return compact[1], ":".join(compact.group(2, 3, 4))
    colon = text.find(":")
    if colon < 1:
        return text, ""
    start = colon - 2 if colon > 1 and text[colon - 2].isdigit() else colon - 1
    day, clock = text[:start].rstrip("t ,_-"), text[start:]
    if clock[-5:-4] == " " and clock[-4:].isdigit():  # C's "Tue Jan 2 08:00:00 2024"
        return f"{day} {clock[-4:]}", clock[:-5]
    return day, clock


def read_clock(text: str) -> Clock | None:
    if not (match := _CLOCK.match(text)):
        return None
    hour, minute, second, fraction, half, sign, zone_hours, zone_minutes = match.groups("")
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    if hours > 24 or int(minute) > 59 or int(second or 0) > 60:
        return None
    seconds = (hours * 60 + int(minute)) * 60 + int(second or 0)
    offset = (int(zone_hours or 0) * 60 + int(zone_minutes or 0)) * (-60 if sign == "-" else 60)
    return Clock(seconds * 10**6 + int(fraction[:6].ljust(6, "0")), offset * 10**6)


def read_date(text: str) -> dict[str, int]:
    """Days since 1970 under each order of day, month and year that the text allows.

    The key "any" stands for text that can be read in one way only, whatever the rest of its column does.
    """
    if len(text) == 8 and text.isdigit():
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    if not (match := _DATE.fullmatch(_WEEKDAY.sub("", text))):
        return {}
    first, separator, second, third = match.groups("")
    if not third:
        if len(first) == 4 and first.isdigit() and (separator in "-/" or second.isalpha()):
            orders = {"any": (first, second, "1")}
        elif first.isalpha() or (len(second) == 4 and separator in "-/"):
            orders = {"any": (second, first, "1")}
        else:
            return {}
    elif first.isalpha():
        orders = {"any": (third, first, second)}
    elif len(first) == 4:
        orders = {"any": (first, second, third)}
    elif second.isalpha():
        orders = {"any": (third, second, first)}
    else:
        orders = {"dmy": (third, second, first), "mdy": (third, first, second), "ymd": (first, second, third)}
    return {order: days for order, parts in orders.items() if (days := _days(*parts)) is not None}


def _days(year: str, month: str, day: str) -> int | None:
    if len(year) in (2, 4) and len(day) <= 2:
        with suppress(ValueError, KeyError):
            century = 0 if len(year) == 4 else 1900 if int(year) > 68 else 2000
            number = int(month) if month.isdigit() else _MONTHS["".join(words(month))]
            return date(century + int(year), number, int(day)).toordinal() - _EPOCH
    return None


def dates_from_iso(cells: Array) -> Array | None:
    """The dates, if NumPy can read them all. It would also take a bare 12 as a year."""
    with suppress(TypeError, ValueError):
        if all(map(ISO_WITHOUT_ZONE.fullmatch, cells)):
            return cells.astype("M8[us]")
    return None


def dates_from_numbers(numbers: Array, serial: bool) -> Array | None:
    """Numbers that are all dates: 20240131, Unix time or, with `serial`, a spreadsheet's days since 1900."""
    known = numbers[np.isfinite(numbers)]
    if not len(known):
        return None
    low, high = known.min(), known.max()
    if low >= 19_500_101 and high <= 21_000_101:
        days = {
            day: _days(f"{day // 10**4:.0f}", f"{day // 100 % 100:.0f}", f"{day % 100:g}")
            for day in set(known)
        }
        return (
            None if None in days.values() else as_stamps(np.array(list(map(days.get, numbers)), float) * DAY)
        )
    for per_second in (1, 10**3, 10**6, 10**9):
        if _UNIX_TIMES[0] <= low / per_second and high / per_second <= _UNIX_TIMES[1]:
            return as_stamps(np.round(numbers * (1e3 / per_second)) * 1e3)
    if serial and low >= 20_000 and high <= 70_000:
        return as_stamps(np.round((numbers - _SERIAL_OF_1970) * 86_400) * 1e6)
    return None


def as_stamps(microseconds: Array) -> Array:
    """NaN becomes NaT, which is the lowest integer."""
    return np.where(np.isfinite(microseconds), microseconds, -(2.0**63)).astype(np.int64).view("M8[us]")


def is_stamp(text: str) -> bool:
    day, clock = split_stamp(text)
    return bool(day or clock) and (not day or bool(read_date(day))) and (not clock or bool(read_clock(clock)))
