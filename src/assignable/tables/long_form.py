"""Tables with a line for each tag and time, or part, turned into a column for each tag."""

from dataclasses import replace
from functools import reduce
from itertools import compress

import numpy as np

from assignable.arrays import Array
from assignable.errors import InputError
from assignable.tables import vocabulary as said
from assignable.tables.alignment import leading_tag, rows_by_time
from assignable.tables.cells import Column, Sheet, as_list, column_of, first_places, occurrences, paired
from assignable.tables.groups import find_groups, group_codes, may_be_a_group, read_groups
from assignable.tables.limits import check_shape, check_variables
from assignable.tables.names import NameIndex, counted, listed, quoted, tidy
from assignable.tables.numbers import rough_numbers
from assignable.tables.roles import (
    COUNTER,
    EMPTY,
    LABELS,
    MEASUREMENT,
    NO_NAME,
    TEXT,
    TIME,
    Role,
    roles_of,
    time_among,
)
from assignable.tables.table import Layout
from assignable.tables.timeline import clock_beside, read_timeline

_LOOKED_AT = 200_000
_OWN_MESSAGE = r"^\$.*\$$"  # as WinCC's $RT_OFF$
_WEEKDAY = r"^(mo|di|mi|do|fr|sa|so)(\.|[a-z]+tag|ttwoch)?$"  # 'Tag' is German for a day.


def settle_long_form(sheet: Sheet, layout: Layout) -> Layout:
    """The layout with `long` worked out: empty for a wide table, else with any column of parts."""
    if layout.long == () or (layout.long is None and not _may_be_long(sheet, layout)):
        return replace(layout, long=())
    given, roles = sheet.index.spelt(layout.long or ()), roles_of(sheet, layout)
    time = layout.time or time_among([each for each in roles if each.name not in given])
    if not (pair := given[:2] or _tag_and_value(sheet, roles, time, layout)):
        return replace(layout, long=())
    others = [each for each in roles if each.name not in (*pair, time)]
    tags = sheet[pair[0]][:_LOOKED_AT].codes
    key = given[2:] or tuple(each.name for each in others if _names_parts(each, tags))[:1]
    if layout.by is None and (match := key[0] if key else time):
        layout = replace(layout, by=_sources(paired(tags, sheet[match][:_LOOKED_AT].codes), others) or None)
    return replace(layout, long=(*pair, *key), time=time)


def _value_rank(name: str) -> int | None:
    return next(
        (at for at, word in enumerate(said.VALUE) if word in (said.noun(name), said.core(name))), None
    )


def _may_be_long(sheet: Sheet, layout: Layout) -> bool:
    """By the headings. Variables that were named, and are columns, settle it."""
    if any(name in sheet for name in (*layout.columns, *(layout.counts or ()))):
        return False
    return any(said.core(name) in said.TAG or _value_rank(name) is not None for name in sheet.index.names)


def _tag_and_value(sheet: Sheet, roles: list[Role], time: str | None, layout: Layout) -> tuple[str, ...]:
    numeric = [each for each in roles if each.sample.kind == "number" and each.role not in (TIME, NO_NAME)]
    named = sorted(
        (each for each in numeric if _value_rank(each.name) is not None),
        key=lambda each: _value_rank(each.name) or 0,
    )
    measured = [each for each in numeric if each.role == MEASUREMENT and said.core(each.name) not in said.TAG]
    if not (named or len(measured) == 1):
        return ()
    value, taken = (named or measured)[0], (*(layout.by or ()), str(layout.subgroup))
    candidates = [
        each for each in roles if each is not value and each.name != time and each.name not in taken
    ]
    keys = [each for each in roles if each.name == time or said.core(each.name) in said.PART]
    for each in sorted(candidates, key=lambda each: said.core(each.name) not in said.TAG):
        heading, whole = said.core(each.name), np.all(each.sample.values % 1 == 0)
        is_tag = heading in said.TAG and each.sample.kind in ("text", "number") and whole
        unnamed = (
            bool(named)
            and each.role == TEXT
            and heading not in said.IDENTIFIER - {"name", "item"}
            and may_be_a_group(each.name)
        )
        if not (is_tag or unnamed):
            continue
        tags = each.column.codes
        if not 2 <= np.count_nonzero(np.bincount(tags + 1)[1:] > 1) <= tags.max() + 1 <= len(tags) / 2:
            continue
        if any(_matches_lines(key.column, tags) for key in keys if key is not each):
            return each.name, value.name
        tagged = is_tag and not each.column[:20].matching(_WEEKDAY).all()
        if tagged and (time or find_groups({"": tags}, rough_numbers(value.column)[:, None])):
            return each.name, value.name
    return ()


def _matches_lines(column: Column, tags: Array) -> bool:
    """Whether most of its values stand in several lines, and in each with another tag."""
    keys = column[: len(tags)].codes
    return bool(keys.max() + 1 <= 0.75 * len(keys) and paired(keys, tags).max() + 1 >= 0.9 * len(keys))


def _names_parts(each: Role, tags: Array) -> bool:
    named = said.core(each.name) in said.PART | {"id"}
    return named and each.role != EMPTY and _matches_lines(each.column, tags)


def _sources(lines: Array, others: list[Role]) -> tuple[str, ...]:
    """The column that tells apart lines of one tag and time, as a machine's name does."""
    for each in others if lines.max() + 1 < 0.75 * len(lines) else ():
        if (
            each.role in (TEXT, COUNTER)
            and may_be_a_group(each.name)
            and said.core(each.name) not in said.REPEAT
        ):
            codes = group_codes(each.column[: len(lines)])
            if codes.max() < len(lines) / 4 and paired(lines, codes).max() + 1 >= 0.9 * len(lines):
                return (each.name,)
    return ()


def widen(sheet: Sheet, layout: Layout, first: bool) -> Sheet:
    """A row for each time or part, with the labels of its first line and a column for each tag.

    In a later table, the tags are the layout's columns, and one that has no line is blank.
    """
    assert layout.long
    tag_name, value_name, *part = sheet.index.spelt(layout.long)
    sheet, tags, names = _measurements(sheet, tag_name, value_name, layout, first)
    groups = reduce(paired, (group_codes(sheet[name]) for name in layout.by or ()), 0 * tags)
    time = layout.time if layout.time in sheet else None
    rows, (how, *notes) = _rows(sheet, tags, groups, names, part[0] if part else None, time, layout)
    check_shape(rows.max() + 1, len(names))
    lines = np.full((len(names), rows.max() + 1), -1)
    lines[tags, rows] = np.arange(len(tags))
    values = sheet[value_name].in_one_piece()
    columns = [replace(values[each], name=name) for name, each in zip(names, lines, strict=True)]
    leader = lines[leading_tag(np.bincount(tags))]
    leading = np.where(leader < 0, first_places(rows), leader)
    labels = [
        each for each in _row_labels(sheet, rows, layout, time) if each.name not in (tag_name, value_name)
    ]
    if twice := [each.name for each in labels if NameIndex(names).find(each.name) is not None]:
        raise InputError(f"{quoted(twice[0])} names both a column and a tag. Rename the column.")
    if sheet.stage:
        labels.append(_stages(sheet, sheet.stage, rows, None if part else time))
    note = (
        f"Long form: a variable for each {quoted(tag_name)}, from column {quoted(value_name)}. "
        f"{counted(len(sheet), 'line')} make {counted(len(leading), 'row')}, {how}."
    )
    wide = [*(each[leading] for each in labels), *columns]
    return replace(sheet, columns=wide, from_file=False, asides=()).noting(note, *notes)


def _stages(sheet: Sheet, name: str, rows: Array, time: str | None) -> Column:
    """Each line's stage. Lines that share a row but not a time may lie on either side of a change."""
    codes, stages = read_groups([sheet[name]])
    together = paired(rows, sheet[time].codes) if time else rows
    if len(mixed := np.flatnonzero(codes != (first := codes[first_places(together)[together]]))):
        line = mixed[0]
        raise InputError(
            f"the lines of row {rows[line] + 1} are in two stages, {quoted(stages[first[line]])} and "
            f"{quoted(stages[codes[line]])}. Column {quoted(name)} must be the same for one time or part."
        )
    return replace(column_of(stages)[codes], name=name)


def _measurements(
    sheet: Sheet, tag_name: str, value_name: str, layout: Layout, first: bool
) -> tuple[Sheet, Array, list[str]]:
    """The lines that are measurements, each one's tag, and the tags' names."""
    tags, values = sheet[tag_name].codes, sheet[value_name]
    places = first_places(tags)
    labels = sheet[tag_name][np.minimum(places, len(tags) - 1)]
    names, tags = [tidy(name) for name in as_list(labels)], np.where(tags < 0, len(places), tags)
    status, wordy = _bad_quality(sheet, layout), np.zeros(len(tags), dtype=bool)
    if values.is_text:
        wordy = np.isnan(rough_numbers(values)) & ~values.blanks(layout.missing)
    counts = np.bincount(tags[~wordy], minlength=len(names) + 1)[:-1]
    if first:
        used = (counts > 1) & ~labels.matching(_OWN_MESSAGE)
        order, chosen = np.where(used, used.cumsum() - 1, -1), list(compress(names, used))
        if not layout.columns:
            check_variables(len(chosen))
    else:
        chosen, index = list(layout.columns), NameIndex(layout.columns)
        order = np.array([-1 if (at := index.find(name)) is None else at for name in names], dtype=np.intp)
    tags = np.append(order, -1)[tags]
    if not (measured := (tags >= 0) & ~wordy & ~status).any():
        wanted = (
            "more than one number" if first else f"a number for {listed([quoted(name) for name in chosen])}"
        )
        raise InputError(f"no tag in column {quoted(tag_name)} has {wanted} in column {quoted(value_name)}.")
    if aside := [
        name for name, at, place in zip(names, order, places, strict=True) if at < 0 and place < len(tags)
    ]:
        why = "that stand once, or hold no numbers" if first else "that are not monitored"
        sheet = sheet.noting(f"Passed over the tags {why}: {listed(aside)}.")
    if len(lines := np.flatnonzero((tags >= 0) & ~measured)):
        example = quoted(values.text(lines[0])) if wordy[lines[0]] else "marked as bad"
        sheet = sheet.noting(
            f"Passed over {counted(len(lines), 'status line')}; the first is line {lines[0] + 1:,} "
            f"({chosen[tags[lines[0]]]}, {example})."
        )
    if (kept := tags >= 0).all() and measured.all():
        return sheet, tags, chosen
    # A status in place of a reading keeps its place in time, as a blank.
    lines = np.flatnonzero(kept)
    blanked = np.where(measured[lines], lines, -1)
    columns = [each[blanked if each is values else lines] for each in sheet.columns]
    return replace(sheet, columns=columns), tags[lines], chosen


def _bad_quality(sheet: Sheet, layout: Layout) -> Array:
    """The lines that a historian marks as no reading. Of a part, 'bad' is a verdict, and its value counts."""
    bad = np.zeros(len(sheet), dtype=bool)
    for column in sheet.columns:
        if (heading := said.core(column.name)) in said.QUALITY and len(layout.long or ()) == 2:
            if column.is_text:
                bad |= column.matching(r"^\s*(bad|invalid)")
            elif heading != "status" and (codes := column.values()).dtype.kind == "f":
                bad |= (codes == 0) & (np.mean(codes > 0) > 0.5)
    return bad


def _rows(
    sheet: Sheet,
    tags: Array,
    groups: Array,
    names: list[str],
    part: str | None,
    time: str | None,
    layout: Layout,
) -> tuple[Array, list[str]]:
    """Each line's row, and in words how the lines were matched."""
    timeline = read_timeline(sheet, time, layout) if time and not part else None
    if timeline is not None and timeline.instants is not None and not np.isnan(timeline.instants).all():
        return rows_by_time(timeline, tags, groups, names)
    match = part or time
    keys = paired(groups, sheet[match].codes) if match else groups
    how = f"one for each {quoted(match)}" if match else "with the lines of each tag taken in their order"
    return paired(keys, occurrences(paired(keys, tags))), [how]


def _row_labels(sheet: Sheet, rows: Array, layout: Layout, time: str | None) -> list[Column]:
    """The columns that say something of a whole row, unlike a unit or a tolerance."""
    named: list[Column | None] = [
        sheet[name] for name in (time, str(layout.subgroup), *(layout.by or ())) if name and name in sheet
    ]
    named.append(clock_beside(sheet, sheet[time]) if time else None)
    first = first_places(rows[:_LOOKED_AT])[rows[:_LOOKED_AT]]
    return [
        each.column
        for each in roles_of(sheet, layout)
        if each.column in named
        or (each.role in LABELS and ((codes := each.column[:_LOOKED_AT].codes) == codes[first]).all())
    ]
