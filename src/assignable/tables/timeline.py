"""The time column: a label for every row, and whether the rows are in order."""

from dataclasses import dataclass, replace

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables import dates
from assignable.tables.cells import Column, Sheet, as_list, filled_down
from assignable.tables.kinds import sample_of
from assignable.tables.names import quoted, rows_named
from assignable.tables.numbers import rough_numbers
from assignable.tables.table import Layout
from assignable.tables.vocabulary import names_a_date

# A clock that is set back, or a late entry, is worth a note. More than this is a table in another order.
_MOST_STEPS_BACK = 0.2


@dataclass(frozen=True)
class Timeline:
    name: str
    stamps: Array  # what is shown: the time on the plant's clocks
    instants: Array | None = None  # what is compared, NaN or NaT where unknown; None for plain labels
    notes: tuple[str, ...] = ()
    sortable: bool = True

    def take(self, rows: Array) -> Timeline:
        return replace(
            self, stamps=self.stamps[rows], instants=None if self.instants is None else self.instants[rows]
        )


def read_timeline(sheet: Sheet, name: str, layout: Layout) -> Timeline:
    column = sheet[name]
    name = column.name
    cells = dates.dates_from_iso(column) if column.is_text else column.values()
    if cells is None and (kind := sample_of(column, layout.missing).kind) != "time":
        if kind != "number":
            return Timeline(name, _as_written(column, layout))
        cells = rough_numbers(column, sheet.decimal)
    if cells is not None and cells.dtype.kind == "f":
        if (found := dates.dates_from_numbers(cells, names_a_date(name))) is None:
            return Timeline(name, cells, cells)
        cells = found
    clock = clock_beside(sheet, column)
    if cells is None:
        return _from_parts(name, column, clock, layout)
    if clock and _coarsest(cells).dtype == "M8[D]":
        days = cells[filled_down(np.where(np.isnat(cells), -1, np.arange(len(cells))))]
        cells = days.astype("M8[us]") + np.nan_to_num(dates.split_stamps(clock)[2]).astype("m8[us]")
    return Timeline(name, _coarsest(cells), cells)


def clock_beside(sheet: Sheet, date: Column) -> Column | None:
    """The column of the time of day, where a table gives that next to the date."""
    at = sheet.columns.index(date)
    for column in (*sheet.columns[at + 1 : at + 2], *sheet.columns[:at][-1:]):
        if column.is_text and dates.is_stamp(cell := column.text(0)) and not dates.split_stamp(cell)[0]:
            return column
    return None


def _as_written(column: Column, layout: Layout) -> Array:
    return np.where(
        column.blanks(layout.missing), "", np.array(list(map(str.strip, as_list(column))), object)
    )


def _coarsest(stamps: Array) -> Array:
    """Without the zeros that a fine unit would print: dates alone if all fall at midnight."""
    for unit in ("M8[D]", "M8[s]", "M8[ms]"):
        # The first few usually rule a unit out, which saves converting them all.
        if not any((part.astype(unit) < part).any() for part in (stamps[:100], stamps[100:]) if len(part)):
            return stamps.astype(unit, copy=False)
    return stamps


def _from_parts(name: str, column: Column, clocks: Column | None, layout: Layout) -> Timeline:
    days, day, clock, offset = dates.split_stamps(column)
    if not any(days):
        midnights = np.cumsum(np.diff(clock, prepend=np.nan) < -dates.DAY / 2)
        return Timeline(name, _as_written(column, layout), clock + midnights * dates.DAY)
    if not any(found := list(map(dates.read_day, days))):
        return Timeline(name, _as_written(column, layout))
    if clocks is not None and not np.nan_to_num(clock).any():
        # A log may give each day only in its first row.
        day = filled_down(np.where(np.array(list(map(bool, days)))[day], day, -1))
        _, _, clock, offset = dates.split_stamps(clocks)
    # Dotted dates start with the day; a two-digit year comes first only between hyphens.
    example = next(text for text, read in zip(days, found, strict=True) if read)
    orders = ["dmy"] if "." in example else ["dmy", "mdy", "ymd"] if "-" in example else ["dmy", "mdy"]
    readings = [
        np.array([read.get("any", read.get(order, np.nan)) for read in found])[day] * dates.DAY
        + np.nan_to_num(clock)
        for order in ([layout.dates] if layout.dates else orders)
    ]
    faults = [(int(np.isnan(local).sum()), int(np.sum(np.diff(local) < 0))) for local in readings]
    best, *rivals = [local for local, count in zip(readings, faults, strict=True) if count == min(faults)]
    if all(np.array_equal(best, rival, equal_nan=True) for rival in rivals):
        return Timeline(name, _coarsest(dates.as_stamps(best)), dates.as_stamps(best - offset))
    note = (
        f"The dates in {quoted(name)}, such as {quoted(example)}, can be read in two ways, so they are shown "
        "as written. --dates dmy or --dates mdy settles it."
    )
    written = _as_written(column, layout) + ("" if clocks is None else " " + _as_written(clocks, layout))
    return Timeline(name, written, dates.as_stamps(best - offset), (note,), sortable=False)


def order_in_time(timeline: Timeline) -> Array:
    """The rows, oldest first."""
    name, instants = quoted(timeline.name), timeline.instants
    if instants is None:
        raise InputError(f"--order time needs dates or numbers, which column {name} does not hold.")
    if not timeline.sortable:
        raise InputError(f"the dates in column {name} can be read in two ways. Give --dates dmy or mdy.")
    if len(unknown := np.flatnonzero(np.isnan(instants))):
        raise InputError(f"{rows_named(unknown)}, column {name}: --order time needs a time in every row.")
    if np.all(instants[1:] <= instants[:-1]) and instants[0] > instants[-1]:
        return np.arange(len(instants))[::-1]  # Rows that share a time are newest first too.
    return np.argsort(instants, kind="stable")


def check_order(timeline: Timeline, rows: Array, groups: Array | None, accept_any: bool) -> list[str]:
    """Notes on times that are missing, repeat or go back, in these rows. Each group has its own order."""
    if timeline.instants is None:
        return []
    instants = timeline.instants[rows]
    if instants[0] == instants[0] and (instants[1:] > instants[:-1]).all():
        return []
    unknown, groups = np.isnan(instants), 0 * rows if groups is None else groups
    order = np.flatnonzero(~unknown)[np.argsort(groups[~unknown], kind="stable")]
    follows = np.diff(groups[order]) == 0
    earlier, later = order[:-1][follows], order[1:][follows]
    back, repeated = (
        np.sort(rows[later[test(instants[later], instants[earlier])]]) for test in (np.less, np.equal)
    )
    name = quoted(timeline.name)
    if len(back) > max(2, _MOST_STEPS_BACK * (len(later) - len(repeated))) and not accept_any:
        raise InputError(
            f"column {name} goes back in time at {rows_named(back)}. Sort the rows with --order time, "
            "or take them as they stand with --order file."
        )
    findings = (
        (rows[unknown], "Column {} holds no readable time in {}."),
        (repeated, "Column {} repeats the time before it at {}; every row is kept."),
        (back, "Column {} goes back in time at {}; rows stay in the file's order (see --order)."),
    )
    return [text.format(name, rows_named(found)) for found, text in findings if len(found)]
