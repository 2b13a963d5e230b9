"""Which columns are measurements, and which only say when, which one or what kind."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables import vocabulary as said
from assignable.tables.cells import Column, Sheet
from assignable.tables.dates import dates_from_numbers
from assignable.tables.kinds import Sample, sample_of
from assignable.tables.names import UNNAMED, listed, quoted, words
from assignable.tables.subgroups import is_numbered, run_sizes
from assignable.tables.table import ONE_TO_A_ROW, Layout

MEASUREMENT, TIME, COUNTER, EMPTY = "measurement", "time", "counter", "empty"
TEXT, LABEL, FLAG, NO_NAME = "text", "label", "0/1 flag", "no name"
LABELS = (TEXT, COUNTER, LABEL, FLAG)

_LARGEST_GUESSED_SUBGROUP = 25
_SUBGROUP_FORMS = f" --subgroup takes a column, a size or {ONE_TO_A_ROW!r}."


@dataclass(frozen=True)
class Role:
    """What a column would be taken for, unasked."""

    name: str
    role: str
    sample: Sample
    column: Column


def roles_of(sheet: Sheet, layout: Layout, taken: Collection[str] = ()) -> list[Role]:
    roles = []
    for at, column in enumerate(sheet.columns):
        if (name := column.name) not in taken and name != sheet.stage:
            sample = sample_of(column, layout.missing)
            roles.append(Role(name, _role(name, sample, column, first=at == 0), sample, column))
    return roles


def time_among(roles: list[Role]) -> str | None:
    """Dates come before numbers that only count time."""
    times = sorted((each for each in roles if each.role == TIME), key=lambda each: each.sample.kind != "time")
    return times[0].name if times else None


def settle_columns(sheet: Sheet, layout: Layout) -> tuple[Layout, list[Role]]:
    """The layout with its variables, time and subgroups, as the sheet spells them; and the other columns."""
    index, subgroup = sheet.index, layout.subgroup
    named, by = index.spelt(layout.columns), layout.by and index.spelt(layout.by)
    time = None if layout.time is None else index.spelt([str(layout.time)])[0]
    if isinstance(subgroup, str) and subgroup != ONE_TO_A_ROW:
        subgroup = index.spelt([subgroup], _SUBGROUP_FORMS)[0]
    roles = roles_of(sheet, layout, [*named, *(by or ()), str(time)])
    time = time or time_among(sorted(roles, key=lambda each: each.name == subgroup))
    roles = [each for each in roles if each.name not in (time, subgroup)]
    if subgroup is None and not layout.counts:
        subgroup = next(
            (each.name for each in roles if each.role in (COUNTER, TEXT) and _marks_subgroups(each)), None
        )
    columns = named or tuple(each.name for each in roles if each.role == MEASUREMENT)
    if not columns and len(index.names) == 1 and sample_of(sheet.columns[0]).kind == "number":
        # Whatever a lone column looks like, it is what the user came with.
        columns, time = (index.names[0],), None
    repeats = tuple(filter(is_numbered, columns))
    if subgroup is None and _are_repeats(repeats, [name for name in columns if name not in repeats]):
        subgroup = ONE_TO_A_ROW
    if subgroup == ONE_TO_A_ROW and not named and len(repeats) > 1:
        # Beside x1 to x5, a worksheet often has their mean and range.
        columns = repeats
        roles = [
            replace(each, role="not numbered like the others") if each.role == MEASUREMENT else each
            for each in roles
        ]
    others = [each for each in roles if each.name not in {*columns, subgroup}]
    return replace(layout, columns=columns, time=time, subgroup=subgroup, by=by), others


def left_out(others: list[Role]) -> list[str]:
    """A column with neither a name nor a value, as a delimiter at the end of each line makes, is no news."""
    return [
        f"{each.name} ({'not asked for' if each.role == MEASUREMENT else each.role})"
        for each in others
        if not (each.role == EMPTY and each.name.startswith(UNNAMED))
    ]


def require_measurements(layout: Layout, others: list[Role]) -> None:
    if not layout.columns:
        found = listed([f"{quoted(each.name)} ({each.role})" for each in others])
        raise InputError(
            f"no column holds measurements{found and ': ' + found}. Name them with --columns, "
            "or check --delimiter and --header-row."
        )


def _role(name: str, sample: Sample, column: Column, first: bool) -> str:
    """The name alone never decides against a column of decimals."""
    parts, noun, values = words(name), said.noun(name), sample.values
    if sample.kind == "blank":
        return EMPTY
    if sample.kind == "time" or said.names_a_date(name):
        return TIME
    if sample.kind == "text":
        return TIME if len(parts) == 1 and noun in said.CLOCK - said.TAG else TEXT
    if name.startswith(UNNAMED):
        return NO_NAME
    steps = np.diff(values)
    clock = (
        not said.CLOCK.isdisjoint(parts)
        and set(parts) <= said.CLOCK | said.CALENDAR | said.NUMBERING | said.TIME_UNIT
    )
    if (clock and _one_way(steps)) or ((noun in said.CLOCK or parts == ["t"]) and _even(steps)):
        return TIME
    if (
        len(values) >= 5
        and np.all(steps >= 0)
        and _one_way(steps)
        and dates_from_numbers(values, False) is not None
    ):
        return TIME
    if np.any(values != np.round(values)):
        return COUNTER if first and len(values) >= 10 and _even(steps) else MEASUREMENT
    if noun in said.LABEL or parts[:1] == ["is"]:
        return LABEL
    if noun in said.IDENTIFIER or (noun in said.NUMBERING and _identifies(parts, values)):
        return COUNTER
    if set(values) <= {0, 1} and not column.is_text:
        whole = np.unique(column.values())
        return FLAG if set(whole[~np.isnan(whole)]) == {0, 1} else MEASUREMENT
    return FLAG if set(values) == {0, 1} else COUNTER if _counts(values) else MEASUREMENT


def _one_way(steps: Array) -> bool:
    up, down = np.sum(steps > 0), np.sum(steps < 0)
    return bool(max(up, down) > 4 * min(up, down))


def _even(steps: Array) -> bool:
    if len(steps) < 2 or not (usual := np.sort(steps)[len(steps) // 2]):
        return False
    return bool(np.mean(np.abs(steps - usual) <= 1e-6 * abs(usual)) >= 0.9)


def _identifies(name: list[str], values: Array) -> bool:
    """'ID' is also an inner diameter, 'NO' a gas and 'acid number' a measurement."""
    if not (said.IDENTIFIER | said.LABEL).isdisjoint(name) or _one_way(np.diff(values)):
        return True
    distinct = len(np.unique(values))
    return (distinct == len(values) >= 20) or (len(name) > 1 and distinct <= 3)


def _counts(values: Array) -> bool:
    """1, 2, 3, ... with a few gaps; 10, 20, 30, ...; 1, 1, 2, 2, ...; or 1, 2, 3, 1, 2, 3, ..."""
    steps, from_start = np.diff(values), len(values) > 0 and values[0] in (0, 1)
    if len(steps) < 4:
        return len(steps) >= 2 and from_start and bool(np.all(steps == 1))
    if _even(steps):
        return True
    runs = np.diff(np.flatnonzero(np.append(True, steps)))
    if len(runs) >= 3 and np.all(runs == runs[0]) and np.all(steps[steps != 0] == 1):
        return from_start
    return from_start and bool(np.all((steps == 1) != (values[1:] == values[0])))


def _usual_run(column: Column) -> int:
    sizes = run_sizes(column.codes)
    return int(np.sort(sizes)[len(sizes) // 2])


def _marks_subgroups(each: Role) -> bool:
    """By its name, and by labels that repeat in runs. Batches are often too unlike to be pooled unasked."""
    name = said.core(each.name)
    return name in said.SUBGROUP and 2 <= _usual_run(each.column) <= (
        np.inf if name == "subgroup" else _LARGEST_GUESSED_SUBGROUP
    )


def _are_repeats(numbered: tuple[str, ...], others: list[str]) -> bool:
    """obs1, obs2, ... are a subgroup to a row. So are x1, x2, ... if their mean stands beside them."""
    stems = {"".join(words(name.rstrip("0123456789"))) for name in numbered}
    if len(numbered) < 2 or len(stems) > 1:
        return False
    summed_up = bool(others) and all("".join(words(name)) in said.SUMMARY for name in others)
    return summed_up or (stems <= said.REPEAT and len(others) <= 3)


def hints(layout: Layout, others: list[Role]) -> Iterator[str]:
    """What a label that was left out may mean for the user."""
    for each in (each for each in others if each.role in (COUNTER, TEXT)):
        name, values = quoted(each.name), each.sample.values
        batches = not said.BATCH.isdisjoint(words(each.name)) and layout.subgroup is None
        if batches and 2 <= _usual_run(each.column[:200]) <= _LARGEST_GUESSED_SUBGROUP:
            yield f"If {name} marks subgroups, give it as --subgroup."
        if said.core(each.name) in said.GROUP and each.column.codes.max() > 0:
            yield f"The values of {name} are pooled. If each is a process of its own, give it as --by."
        if layout.time is None and len(values) > 2 and np.all(np.diff(values) < 0):
            yield f"{name} counts down. If the newest row is first, give it as --time, with --order time."
