"""Dates and times of day as people write them."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from assignable.tables.names import words

DAY = 86_400_000_000  # microseconds

_CLOCK = re.compile(
    r"(?<![\d:])(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,:](\d{1,9}))?)?\s*(?:([ap])\.?m\.?)?"
    r"\s*(?:z|(?:utc|gmt)?\s*([-+])(\d\d):?(\d\d)?|[a-z]{1,3}t|utc)?$"
)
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


class Clock(NamedTuple):
    microseconds: int
    utc_offset: int


def split_stamp(text: str) -> tuple[str, str]:
    """The date and the time of day in a cell; either may be empty."""
    text = text.strip().lower()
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


def is_stamp(text: str) -> bool:
    day, clock = split_stamp(text)
    return bool(day or clock) and (not day or bool(read_date(day))) and (not clock or bool(read_clock(clock)))
