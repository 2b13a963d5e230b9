"""Which columns are measurements, and which only say when, which one or what kind."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from assignable.arrays import Array
from assignable.tables.dates import dates_from_numbers
from assignable.tables.names import UNNAMED, quoted, words
from assignable.tables.numbers import reading
from assignable.tables.sheet import Column, Sheet
from assignable.tables.subgroups import is_numbered, run_starts
from assignable.tables.table import Layout

MEASUREMENT = "measurement"
TIME = "time"
COUNTER = "counter"
EMPTY = "empty"
TEXT = "text"


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These name a point in time, whatever stands under them.
_CALENDAR = _vocabulary("date datetime timestamp stamp year datum zeitstempel jahr fecha annee ano 日期 日付")
# These may also name a duration that was measured, so the values must run one way.
_CLOCK = _vocabulary(
    "time ts epoch unix elapsed month week day days hour hours minute minutes second seconds period quarter "
    "zeit uhrzeit tag woche monat temps heure jour tiempo tempo hora dia 时间 時間 時刻 время"
)
_SUBGROUP = _vocabulary(
    "subgroup sample group subgrp stichprobe untergruppe gruppe echantillon muestra subgrupo amostra campione"
)
_BATCH = _vocabulary("batch lot charge lote")
_NUMBERING = _vocabulary("no nr num number # id index idx code nummer numero")
_IDENTIFIER = (
    _SUBGROUP
    | (_BATCH - {"charge"})
    | (_NUMBERING - {"no", "id", "number"})
    | _vocabulary(
        "row record obs observation serial sn seq sequence step counter part piece item run trial replicate "
        "order job wafer operator inspector machine line "
        "station cavity shift phase window teil 序号 编号 番号"
    )
)
_LABEL = _vocabulary("label class flag anomaly changepoint outlier fault alarm status state mode category")
_REPEAT = _vocabulary("obs observation rep replicate repeat piece sample")
_LARGEST_GUESSED_SUBGROUP = 25


@dataclass(frozen=True)
class Roles:
    """Positions of columns in a sheet."""

    measurements: list[int]
    time: int | None = None
    subgroup: int | None = None
    left_out: dict[int, str] = field(default_factory=dict)  # with the reason


def guess_roles(sheet: Sheet, layout: Layout, time: int | None, subgroup: int | None) -> Roles:
    """Settles what the user has not: `time` and `subgroup` are the columns that they named, if any."""
    named = sheet.index.require(layout.columns)
    open_columns = [at for at in range(len(sheet.columns)) if at not in {*named, time, subgroup}]
    found = {at: role_of(sheet.columns[at], layout, first=at == 0) for at in open_columns}
    if time is None:
        times = [at for at, role in found.items() if role == TIME]
        time = min(times, key=lambda at: sheet.columns[at].kind(layout.missing) != "time", default=None)
    if time is None and subgroup is not None and sheet.columns[subgroup].kind(layout.missing) == "time":
        time = subgroup
    if layout.subgroup is None:
        labels = (at for at, role in found.items() if role in (COUNTER, TEXT))
        subgroup = next((at for at in labels if _marks_subgroups(sheet.columns[at])), None)
    measurements = named or [at for at, role in found.items() if role == MEASUREMENT]
    if not measurements and len(found) == len(sheet.columns) == 1 and sheet.columns[0].kind() == "number":
        return Roles([0])  # Whatever a lone column looks like, it is what the user came with.
    left_out = {
        at: "not asked for" if role == MEASUREMENT else role
        for at, role in found.items()
        if at not in {*measurements, time, subgroup}
    }
    return Roles(measurements, time, subgroup, left_out)


def role_of(column: Column, layout: Layout, first: bool = False) -> str:
    """MEASUREMENT, or what else the column is. The name alone never decides against a column of decimals."""
    kind, name = column.kind(layout.missing), words(column.name)
    # "Defects per batch" counts defects, and "batch weight" is a weight.
    noun = name[-1] if name and "per" not in name else ""
    if kind == "blank":
        return EMPTY
    if kind == "time" or names_a_date(column.name):
        return TIME
    if kind == "text":
        return TIME if len(name) == 1 and noun in _CLOCK else TEXT
    if column.name.startswith(UNNAMED):
        return "no name"
    sample = _numbers_in(column.sample(layout.missing))
    whole = bool(np.all(sample == np.round(sample)))
    clock = bool(name) and set(name) <= _CLOCK | _CALENDAR | _NUMBERING | {
        "s",
        "ms",
        "sec",
        "min",
        "h",
        "utc",
    }
    clock = clock and not _CLOCK.isdisjoint(name)
    if (clock and _runs_one_way(sample)) or ((noun in _CLOCK or name == ["t"]) and _evenly_spaced(sample)):
        return TIME
    if len(sample) >= 5 and np.all(_steps(sample) >= 0) and _runs_one_way(sample) and _are_dates(sample):
        return TIME
    if not whole:
        return COUNTER if first and len(sample) >= 10 and _evenly_spaced(sample) else MEASUREMENT
    if noun in _LABEL or name[:1] == ["is"]:
        return "label"
    if noun in _IDENTIFIER or (noun in _NUMBERING and _identifies(name, sample)):
        return COUNTER
    if column.cells.dtype != object and set(sample) <= {0, 1}:
        sample = np.unique(column.cells[column.cells == column.cells])
    if set(sample) == {0, 1}:
        return "0/1 flag"
    return COUNTER if _counts(sample) else MEASUREMENT


def names_a_date(name: str) -> bool:
    """'Start date' and 'year' do; 'failures per year' and 'units to date' do not."""
    parts = words(name)
    return bool(parts) and parts[-1] in _CALENDAR and {"per", "to"}.isdisjoint(parts)


def _numbers_in(cells: Array) -> Array:
    if cells.dtype == object:
        cells = np.array([each.value(".") for cell in cells if (each := reading(cell))])
    return np.clip(cells.astype(float), -1e300, 1e300)  # So that no step between them overflows.


def _are_dates(values: Array) -> bool:
    return dates_from_numbers(values, serial=False) is not None


def _steps(values: Array) -> Array:
    return np.diff(values[np.isfinite(values)])


def _runs_one_way(values: Array) -> bool:
    steps = _steps(values)
    up, down = np.sum(steps > 0), np.sum(steps < 0)
    return bool(max(up, down) > 4 * min(up, down))


def _evenly_spaced(values: Array) -> bool:
    steps = _steps(values)
    if len(steps) < 2 or not (usual := np.sort(steps)[len(steps) // 2]):
        return False
    return bool(np.mean(np.abs(steps - usual) <= 1e-6 * abs(usual)) >= 0.9)


def _identifies(name: list[str], values: Array) -> bool:
    """'ID' is also an inner diameter, 'NO' a gas and 'acid number' a measurement."""
    if not _IDENTIFIER.isdisjoint(name) or not _LABEL.isdisjoint(name) or _runs_one_way(values):
        return True
    distinct = len(np.unique(values))
    return (distinct == len(values) >= 20) or (len(name) > 1 and distinct <= 3)


def _counts(values: Array) -> bool:
    """1, 2, 3, ... with a few gaps; 10, 20, 30, ...; 1, 1, 2, 2, ...; or 1, 2, 3, 1, 2, 3, ..."""
    steps = _steps(values)
    if len(steps) < 4:
        return len(steps) >= 2 and values[0] in (0, 1) and bool(np.all(steps == 1))
    if _evenly_spaced(values):
        return True
    runs = np.diff(run_starts(values))
    if len(runs) >= 3 and np.all(runs == runs[0]) and np.all(steps[steps != 0] == 1):
        return bool(values[0] in (0, 1))
    restarts = values[1:] == values[0]
    return len(values) == len(steps) + 1 and values[0] in (0, 1) and bool(np.all((steps == 1) != restarts))


def _marks_subgroups(column: Column) -> bool:
    """By its name, and by labels that repeat in runs. Batches are often too unlike to be pooled unasked."""
    name = [word for word in words(column.name) if word not in _NUMBERING]
    if "".join(name) not in _SUBGROUP:
        return False
    sizes = np.diff(run_starts(column.cells), append=len(column.cells))
    usual = np.sort(sizes)[len(sizes) // 2]
    return bool(usual >= 2 and ("".join(name) == "subgroup" or usual <= _LARGEST_GUESSED_SUBGROUP))


def holds_repeats(sheet: Sheet, roles: Roles) -> bool:
    """Whether the names say that each row is a subgroup: obs1, obs2, ... do; x1, x2, ... may be variables."""
    names = [sheet.columns[at].name for at in roles.measurements]
    stems = ["".join(words(name.rstrip("0123456789"))) for name in names if is_numbered(name)]
    return len(stems) > 1 and len(set(stems)) == 1 and stems[0] in _REPEAT and len(names) - len(stems) <= 3


def hints(sheet: Sheet, roles: Roles, layout: Layout) -> Iterator[str]:
    """What a counter that was left out may mean for the user."""
    for column in (sheet.columns[at] for at, role in roles.left_out.items() if role in (COUNTER, TEXT)):
        sample, name = column.sample(), quoted(column.name)
        run = len(sample) / max(len(run_starts(sample)), 1)
        batches = not _BATCH.isdisjoint(words(column.name)) and 2 <= run <= _LARGEST_GUESSED_SUBGROUP
        if batches and layout.subgroup is None:
            yield f"If {name} marks subgroups, give it as --subgroup."
        if (
            roles.time is None
            and len(sample) > 2
            and sample.dtype != object
            and np.all(sample[1:] < sample[:-1])
        ):
            yield f"{name} counts down. If the newest row is first, give it as --time, with --order time."
