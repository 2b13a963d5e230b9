"""The time column: a label for every row, and whether the rows are in order."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables.dates import (
    DAY,
    as_stamps,
    dates_from_iso,
    dates_from_numbers,
    read_clock,
    read_date,
    split_stamp,
)
from assignable.tables.names import quoted, rows_named
from assignable.tables.numbers import is_missing, reading
from assignable.tables.roles import names_a_date
from assignable.tables.sheet import Column, Sheet, blanks
from assignable.tables.table import Layout, stamp_text

# A clock that is set back, or a late entry, is worth a note. More than this is a table in another order.
_MOST_STEPS_BACK = 0.2


@dataclass(frozen=True)
class Timeline:
    name: str
    stamps: Array  # what is shown: the time on the plant's clocks
    instants: Array | None = None  # what is compared, NaN or NaT where unknown; None for plain labels
    notes: tuple[str, ...] = ()
    sortable: bool = True


def read_timeline(sheet: Sheet, position: int, layout: Layout) -> Timeline:
    column = sheet.columns[position]
    cells = column.cells
    if cells.dtype.kind in "fiu":
        cells = _or_else(dates_from_numbers(cells.astype(float), names_a_date(column.name)), cells)
    elif cells.dtype == object:
        cells = _or_else(dates_from_iso(cells), cells)
    kind = "time" if cells.dtype.kind == "M" else column.kind(layout.missing)
    clock = _clock_beside(sheet, position, cells) if kind == "time" else None
    if cells.dtype != object and clock is None:
        return Timeline(column.name, _coarsest(cells) if cells.dtype.kind == "M" else cells, cells)
    texts = ["" if is_missing(cell, layout.missing) else str(cell).strip() for cell in cells]
    as_written = np.array(texts, dtype=object)
    if kind == "number":
        mark = sheet.decimal or "."
        instants = np.array([each.value(mark) if (each := reading(text)) else np.nan for text in texts])
        return Timeline(column.name, as_written, instants)
    if kind != "time":
        return Timeline(column.name, as_written)
    if clock is not None:
        days = accumulate((split_stamp(text)[0] for text in texts), _or_day_above)
        texts = [f"{day} {time or ''}".strip() for day, time in zip(days, clock.cells, strict=True)]
    return _read_texts(column.name, texts, layout.dates)


def _or_else(dates: Array | None, cells: Array) -> Array:
    return cells if dates is None else dates


def _or_day_above(above: str, day: str) -> str:
    """A log may give each day only in its first row."""
    return day or above


def _clock_beside(sheet: Sheet, at: int, dates: Array) -> Column | None:
    """The time of day, where a table gives it in a column of its own next to the date."""
    for column in (*sheet.columns[at + 1 : at + 2], *sheet.columns[max(at - 1, 0) : at]):
        first = column.part(0, 1)
        day, clock = split_stamp(str(first[0])) if first.dtype == object else ("", "")
        if not day and read_clock(clock):
            own = [split_stamp(stamp_text(cell) or "") for cell in dates[:20]]
            if not any(clock.strip("0:.") for _, clock in own):
                return column
    return None


def _coarsest(stamps: Array) -> Array:
    """Without the zeros that a fine unit would print: dates alone if all fall at midnight."""
    for unit in ("M8[D]", "M8[s]", "M8[ms]"):
        # The first few usually rule a unit out, which saves converting them all.
        if all(_fits(part, unit) for part in (stamps[:100], stamps[100:]) if len(part)):
            return stamps.astype(unit, copy=False)
    return stamps


def _fits(stamps: Array, unit: str) -> bool:
    return stamps.dtype == unit or not (stamps.astype(unit) < stamps).any()


def _read_texts(name: str, texts: list[str], order: str | None) -> Timeline:
    """Each distinct date and time of day is parsed once."""
    days: dict[str, int] = {}
    clocks: dict[str, int] = {}
    parts = map(split_stamp, texts)
    codes = [(days.setdefault(day, len(days)), clocks.setdefault(clock, len(clocks))) for day, clock in parts]
    day_codes, clock_codes = np.array(codes).T
    read = [read_clock(clock) or (np.nan, 0) if clock else (0, 0) for clock in clocks]
    time_of_day, offset = np.array(read, dtype=float)[clock_codes].T
    as_written = np.array(texts, dtype=object)
    if not any(days):
        time_of_day[as_written == ""] = np.nan
        midnights = np.cumsum(np.diff(time_of_day, prepend=np.nan) < -DAY / 2)
        return Timeline(name, as_written, time_of_day + midnights * DAY)

    dates = [read_date(day) for day in days]
    if not any(dates):
        return Timeline(name, as_written)
    readings = {
        each: np.array([date.get("any", date.get(each, np.nan)) for date in dates])[day_codes] * DAY
        + time_of_day
        for each in ([order] if order else _likely_orders(list(days)))
    }
    faults = {
        each: (int(np.isnan(local).sum()), int(np.sum(np.diff(local) < 0)))
        for each, local in readings.items()
    }
    best, *rivals = [readings[each] for each in readings if faults[each] == min(faults.values())]
    if any(not np.array_equal(best, rival, equal_nan=True) for rival in rivals):
        note = (
            f"The dates in {quoted(name)}, such as {quoted(next(filter(None, texts)))}, can be read in "
            "two ways, so they are shown as written. --dates dmy or --dates mdy settles it."
        )
        return Timeline(name, as_written, best - offset, (note,), sortable=False)
    return Timeline(name, _coarsest(as_stamps(best)), best - offset)


def _likely_orders(days: list[str]) -> list[str]:
    """Dotted dates start with the day; a two-digit year comes first only between hyphens."""
    example = next(filter(None, days))
    return ["dmy"] if "." in example else ["dmy", "mdy", "ymd"] if "-" in example else ["dmy", "mdy"]


def sorted_by_time(timeline: Timeline) -> tuple[Timeline, Array]:
    """The timeline in order, and the rows in that order."""
    name = quoted(timeline.name)
    if timeline.instants is None:
        raise InputError(f"--order time needs dates or numbers, which column {name} does not hold.")
    if not timeline.sortable:
        raise InputError(f"the dates in column {name} can be read in two ways. Give --dates dmy or mdy.")
    if len(unknown := np.flatnonzero(blanks(timeline.instants))):
        raise InputError(f"{rows_named(unknown)}, column {name}: --order time needs a time in every row.")
    instants = timeline.instants
    if np.all(instants[1:] <= instants[:-1]) and instants[0] > instants[-1]:
        order = np.arange(len(instants))[::-1]  # Rows that share a time are newest first too.
    else:
        order = np.argsort(instants, kind="stable")
    moved = bool(np.any(order[1:] < order[:-1]))
    notes = timeline.notes + (f"Sorted by {name}; rows in the results count in that order.",) * moved
    return replace(timeline, stamps=timeline.stamps[order], instants=instants[order], notes=notes), order


def check_order(timeline: Timeline, rows: Array | None, accept_any: bool) -> list[str]:
    """Notes on times that are missing, repeat or go back. With subgroups, `rows` are their first rows."""
    if timeline.instants is None:
        return []
    instants = timeline.instants if rows is None else timeline.instants[rows]
    if instants[0] == instants[0] and (instants[1:] > instants[:-1]).all():
        return []
    rows = np.arange(len(instants)) if rows is None else rows
    unknown = blanks(instants)
    known, later = instants[~unknown], rows[~unknown][1:]
    back, repeated = later[known[1:] < known[:-1]], later[known[1:] == known[:-1]]
    name = quoted(timeline.name)
    if len(back) > max(2, _MOST_STEPS_BACK * (len(later) - len(repeated))) and not accept_any:
        raise InputError(
            f"column {name} goes back in time at {rows_named(back)}. Sort the rows with --order time, "
            "or take them as they stand with --order file."
        )
    findings = (
        (rows[unknown], "Column {} holds no readable time in {}."),
        (repeated, "Column {} repeats the time before it at {}; every row is kept."),
        (
            back,
            "Column {} goes back in time at {}; rows stay in the file's order (see --order).",
        ),
    )
    return [text.format(name, rows_named(found)) for found, text in findings if len(found)]
