"""Measurements as read from a user's table, and how to read another table like it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assignable.errors import InputError
from assignable.options import READING

ONE_TO_A_ROW = "rows"

_CHOICES = {option.name: option.choices for option in READING if option.choices}


@dataclass(frozen=True)
class Layout:
    """Which columns of a table mean what. Whatever is left as None is worked out from the table."""

    columns: tuple[str, ...] = ()
    time: str | None = None
    subgroup: str | int | None = None  # a column, a fixed size, or ONE_TO_A_ROW
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    dates: str | None = None
    order: str | None = None
    missing: tuple[str, ...] = ()
    sheet: str | None = None
    header_row: int | None = None  # counted from 1; 0 says that there is no header

    def __post_init__(self) -> None:
        for name in ("columns", "missing"):
            given = getattr(self, name)
            items = [given] if isinstance(given, str | int | float) else () if given is None else given
            object.__setattr__(self, name, tuple(str(item) for item in items))
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                allowed = " or ".join(map(repr, choices))
                raise InputError(f"{name} must be {allowed}, not {getattr(self, name)!r}.")
        if isinstance(self.subgroup, np.integer):
            object.__setattr__(self, "subgroup", int(self.subgroup))
        if not (isinstance(self.subgroup, str | None) or _is_count(self.subgroup, least=1)):
            raise InputError(
                f"subgroup must be a column's name, a size of at least 1 or {ONE_TO_A_ROW!r}, "
                f"not {self.subgroup!r}."
            )
        if not (self.header_row is None or _is_count(self.header_row, least=0)):
            raise InputError(f"header_row must be a line's number, or 0 for none, not {self.header_row!r}.")
        if self.delimiter is not None and not _is_delimiter(self.delimiter):
            raise InputError(f"delimiter must be one plain character, not {self.delimiter!r}.")

    @classmethod
    def plain(cls, columns: tuple[str, ...], subgroup: int) -> Layout:
        """For measurements that came from no file, in subgroups of that size."""
        return cls(columns, subgroup=subgroup if subgroup > 1 else None)

    def with_options(self, **options: Any) -> Layout:
        """This layout with the options that are not None put in."""
        known = self.__dataclass_fields__
        if unknown := sorted(set(options) - set(known)):
            raise InputError(f"Unknown reader option {unknown[0]!r}. The options are {', '.join(known)}.")
        given = {name: value for name, value in options.items() if value is not None}
        return replace(self, **given) if given else self

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "columns": list(self.columns), "missing": list(self.missing)}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Layout:
        return cls().with_options(**saved)


def _is_count(value: object, least: int) -> bool:
    return type(value) is int and value >= least


def _is_delimiter(value: object) -> bool:
    return isinstance(value, str) and len(value) == 1 and value.isascii() and value not in '"\r\n\0'


@dataclass(frozen=True, eq=False)
class Table:
    """Measurements in time order. With subgroups, one step in time is one subgroup."""

    values: NDArray[np.float64]  # (time, subgroup, variables), NaN where missing; may be a view of the source
    names: tuple[str, ...]
    layout: Layout
    notes: tuple[str, ...] = ()
    source: str = "the data"
    stamps: NDArray[Any] | None = None  # (time,) dates, numbers or text; made into words only on demand

    def __len__(self) -> int:
        return len(self.values)

    def time_at(self, index: int) -> str | None:
        """The time of a step, counted from 0."""
        return None if self.stamps is None else stamp_text(self.stamps[index])

    @property
    def times(self) -> list[str | None] | None:
        return None if self.stamps is None else [stamp_text(stamp) for stamp in self.stamps]

    @cached_property
    def instants(self) -> NDArray[np.int64] | None:
        """Microseconds, if the rows have dates. A row without one takes the date before it."""
        if (
            self.stamps is None
            or self.stamps.dtype.kind != "M"
            or not (known := ~np.isnat(self.stamps)).any()
        ):
            return None
        return self.stamps[known].astype("M8[us]").astype(np.int64)[np.maximum(known.cumsum() - 1, 0)]

    def take(self, rows: NDArray[Any]) -> Table:
        stamps = None if self.stamps is None else self.stamps[rows]
        return replace(self, values=self.values[rows], stamps=stamps)

    def head(self, steps: int) -> Table:
        stamps = None if self.stamps is None else self.stamps[:steps]
        return replace(self, values=self.values[:steps], stamps=stamps)

    def after(self, steps: int) -> Table:
        stamps = None if self.stamps is None else self.stamps[steps:]
        return replace(self, values=self.values[steps:], stamps=stamps) if steps else self


def first_rows(table: Table, rows: int) -> Table:
    """The baseline that --baseline-rows names."""
    if rows > len(table):
        unit = "subgroups, and --baseline-rows counts subgroups" if table.values.shape[1] > 1 else "rows"
        raise InputError(f"--baseline-rows is {rows:,}, but {table.source} has only {len(table):,} {unit}.")
    return table.head(rows)


def stamp_text(stamp: Any) -> str | None:
    """A cell of a time or label column in words: ISO for a date, no '.0' on a whole number."""
    if stamp is None or stamp != stamp:
        return None
    if isinstance(stamp, np.datetime64):
        return str(stamp).replace("T", " ")
    if isinstance(stamp, float):
        return f"{stamp:.15g}"
    return str(stamp) or None
