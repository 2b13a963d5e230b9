"""Measurements as read from a user's table, and how to read another table like it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral, Real
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from assignable.errors import InputError
from assignable.options import READING

ONE_TO_A_ROW, NONE = "rows", "none"

type Stated = tuple[float | None, float | None, float | None]  # lower and upper specification, and target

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
    long: tuple[str, ...] | None = None  # the columns of tags and of values, and that which matches the lines
    by: tuple[str, ...] | None = None
    counts: tuple[str, ...] | None = None
    size: str | float | None = None  # what the counts are out of: the last of `columns`, or a number
    one_mark: bool = False  # found, not given: the first table had `decimal`, and no mark for thousands

    def __post_init__(self) -> None:
        for name in ("columns", "missing"):
            object.__setattr__(self, name, as_names(getattr(self, name)))
        for name in ("long", "by", "counts"):
            if (given := getattr(self, name)) is not None:
                names = as_names(given.split(",") if name == "long" and isinstance(given, str) else given)
                object.__setattr__(self, name, () if names == (NONE,) else names)
        if self.long and len(self.long) not in (2, 3):
            raise InputError(f"long needs two columns, that of the tags and that of the values, or {NONE!r}.")
        if not isinstance(self.size, str | None):
            if not (isinstance(self.size, Real) and 0 < self.size < np.inf):
                raise InputError(f"size must be a column's name or a number above 0, not {self.size!r}.")
            object.__setattr__(self, "size", float(self.size))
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
        return {
            name: list(value) if isinstance(value, tuple) else value for name, value in vars(self).items()
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Layout:
        return cls().with_options(**saved)


def as_names(given: Any) -> tuple[str, ...]:
    items = [given] if isinstance(given, str | int | float) else () if given is None else given
    return tuple(map(str, items))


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
    groups: NDArray[Any] | None = None  # (time,) the name of each step's group, with `layout.by`
    stages: NDArray[Any] | None = None  # (time,) the name of each step's stage, if a column of them was named
    stated: Mapping[str, Stated] = field(default_factory=dict)  # by variable, from rows such as LSL and USL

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

    @cached_property
    def members(self) -> dict[str, NDArray[Any]]:
        """The steps of each group, in the order in which the groups first appear."""
        assert self.groups is not None
        places: dict[str, int] = {}
        codes = np.array([places.setdefault(name, len(places)) for name in self.groups.tolist()], dtype=int)
        names: dict[str, tuple[int, str]] = {}
        same = [names.setdefault(group_key(name), (len(names), name))[0] for name in places]
        parts = rows_by_code(np.array(same, dtype=int)[codes])
        return {name: parts[number] for number, name in names.values()}

    def take(self, rows: NDArray[Any] | slice) -> Table:
        labels = self.stamps, self.groups, self.stages
        stamps, groups, stages = (None if each is None else each[rows] for each in labels)
        return replace(self, values=self.values[rows], stamps=stamps, groups=groups, stages=stages)

    def of_group(self, name: str) -> Table:
        key = group_key(name)
        return self.take(
            next((rows for each, rows in self.members.items() if group_key(each) == key), slice(0))
        )

    def head(self, steps: int) -> Table:
        return self.take(slice(steps))

    def after(self, steps: int) -> Table:
        return self.take(slice(steps, None)) if steps else self


def rows_by_code(codes: NDArray[Any]) -> list[NDArray[Any]]:
    """The rows of each code that occurs. Small integers sort much faster."""
    order = np.argsort(codes.astype(np.min_scalar_type(codes.max(initial=0))), kind="stable")
    return list(filter(len, np.split(order, np.cumsum(np.bincount(codes))[:-1])))


def group_key(name: str) -> str:
    """What two spellings of one group share: 'Line A' and 'line a', or '07' and a spreadsheet's 7."""
    return re.sub(r"(?<![^ ])0+(?=\d+(?![^ ]))", "", normalize("NFKC", name).casefold().rstrip("."))


def baseline_steps(table: Table, rows: int | None, each: int | None) -> NDArray[Any]:
    """Which steps are the baseline that --baseline-rows or --baseline-each names."""
    for name, count in (("baseline_rows", rows), ("baseline_each", each)):
        if not (count is None or (isinstance(count, Integral) and count >= 0)):
            raise InputError(f"{name} must be a whole number, not {count!r}.")
    if rows and each:
        raise InputError("Give --baseline-rows or --baseline-each, not both.")
    if (rows or 0) > len(table):
        unit = "subgroups, and --baseline-rows counts subgroups" if table.values.shape[1] > 1 else "rows"
        raise InputError(f"--baseline-rows is {rows:,}, but {table.source} has only {len(table):,} {unit}.")
    chosen = np.arange(len(table)) < (rows or 0)
    if each and table.groups is None:
        raise InputError(
            f"--baseline-each needs groups, and {table.source} has none. Name their column with --by."
        )
    for steps in table.members.values() if each else ():
        chosen[steps[:each]] = True
    return chosen


def only_baseline(table: Table, chosen: NDArray[Any]) -> Table:
    """Up to the last chosen step. Others before it are blank, so that the rows keep their numbers."""
    table, chosen = table.head(last := int(np.flatnonzero(chosen)[-1]) + 1), chosen[:last]
    return (
        table
        if chosen.all()
        else replace(table, values=np.where(chosen[:, None, None], table.values, np.nan))
    )


def stamp_text(stamp: Any) -> str | None:
    """A cell of a time or label column in words: ISO for a date, no '.0' on a whole number."""
    if stamp is None or stamp != stamp:
        return None
    if isinstance(stamp, np.datetime64):
        return str(stamp).replace("T", " ")
    if isinstance(stamp, float):
        return f"{stamp:.15g}"
    return str(stamp) or None
