"""A table of specifications: a line for each variable or, as in a file of measurements, a column for each."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from assignable.errors import InputError
from assignable.specifications.specs import Spec, Specs
from assignable.tables import vocabulary
from assignable.tables.cells import Aside, Sheet, as_list, column_of, is_missing
from assignable.tables.formats.files import Upload, file_sheet
from assignable.tables.formats.memory import memory_sheet
from assignable.tables.groups import BETWEEN_LABELS
from assignable.tables.names import NameIndex, fold, listed, quoted, tidy
from assignable.tables.read import as_rereadable, naming
from assignable.tables.stated import meaning_of, stated_in
from assignable.tables.table import Layout, group_key

type Line = Sequence[str]

# Among measurements these words may head a summary or a control limit. Here they can mean only one thing.
_PLAIN = {
    **dict.fromkeys(("lower", "low", "lo", "min", "minimum", "lowerlimit", "lowlimit", "ll", "from"), "LSL"),
    **dict.fromkeys(("upper", "high", "hi", "max", "maximum", "upperlimit", "highlimit", "ul", "to"), "USL"),
    **dict.fromkeys(("tol", "tolerance", "toleranz"), "± tolerance"),
}
_ONE_VARIABLE = Sheet.of(["label", "value"], [column_of([""]), column_of([""])])


def read_spec_table(source: Any, names: Sequence[str], by: Sequence[str]) -> Specs:
    """The lines for the variables `names`. A table may hold others too, as one for a whole plant does."""
    with naming(source) as title:
        header, lines, decimal = _cells(as_rereadable(source))
        labels = {at: label for at, heading in enumerate(header) if (label := _label(heading))}
        index, rest = NameIndex(names), [at for at in range(len(header)) if at not in labels]
        groups = _group_columns(header, rest, by)
        known = {
            at: sum(index.find(line[at]) is not None for line in lines) for at in rest if at not in groups
        }
        if not any(known.values()):
            raise InputError(f"it names none of the variables, which are {listed(names)}.")
        naming_column, limits = max(known, key=known.__getitem__), cache(_limits)
        found: dict[tuple[str, str], Spec] = {}
        for line in lines:
            if (at := index.find(line[naming_column])) is None:
                continue
            group = BETWEEN_LABELS.join(tidy(line[at]) for at in groups if not is_missing(line[at]))
            cells = tuple((label, line[at]) for at, label in labels.items() if not is_missing(line[at]))
            spec = replace(limits(names[at], cells, decimal), group=group or None)
            if replace(found.setdefault((spec.variable, group_key(group)), spec), group=spec.group) != spec:
                raise InputError(
                    f"it has two different lines for {quoted(spec.variable)}. For the limits of several "
                    "products, give --by, and name the product in a column of the same name."
                )
    others = [
        *dict.fromkeys(line[naming_column] for line in lines if index.find(line[naming_column]) is None)
    ]
    unused = f"Not among the variables, so their lines in {title} are not used: {listed(others)}."
    return Specs(tuple(found.values()), (unused,) * bool(others))


def _cells(source: Any) -> tuple[Line, list[Line], str | None]:
    """The headings, a line for each variable, and the decimal mark if the file shows one."""
    if isinstance(source, Upload | str | os.PathLike):
        sheet = file_sheet(source, Layout())
    else:
        sheet = memory_sheet(source)
    header: Line = list(sheet.index.names)
    # The reader sets aside a row that is labelled LSL, or is of a variable called Range.
    lines: list[Line] = [
        *(aside.cells for aside in sheet.asides if aside.aligned and len(aside.cells) == len(header)),
        *zip(*map(as_list, sheet.columns), strict=True),
    ]
    if sheet.decimal == ",":
        # Numbers that the reader has converted come back with a point, and 7.939 would pass for thousands.
        converted = [not column.is_text for column in sheet.columns]
        lines = [
            [cell.replace(".", ",") if number else cell for cell, number in zip(line, converted, strict=True)]
            for line in lines
        ]
    if not any(map(_label, header[1:])) and any(_label(line[0]) for line in lines):
        turned: list[Line] = [*zip(header, *lines, strict=True)]
        header, *lines = turned
    if not any(map(_label, header)):
        raise InputError(
            "it needs a column of variables and the columns LSL and USL, or one of them. "
            f"Its columns are {listed([quoted(name) for name in header])}."
        )
    return header, [line for line in lines if not all(map(is_missing, line))], sheet.decimal


def _label(heading: str) -> str | None:
    """The heading as the label of a row of limits, if it is that of limits."""
    if meaning_of(heading) not in (None, "unclear"):
        return heading
    return _PLAIN.get(vocabulary.core(heading, frozenset({"value"})))


def _group_columns(header: Line, candidates: list[int], by: Sequence[str]) -> list[int]:
    places = {fold(header[at]): at for at in candidates}
    if by and all(fold(name) in places for name in by):
        return [places[fold(name)] for name in by]
    if by and (some := [name for name in by if fold(name) in places]):
        raise InputError(f"it has the column {quoted(some[0])}, but needs all of {listed(by)}, or none.")
    return [places["group"]] if by and "group" in places else []


def _signed(label: str, cell: str) -> str:
    """Under 'Tol -', a tolerance has its sign in the heading."""
    minus = meaning_of(label) == "below" and re.search(r"^[-−]|[-−]$|minus", label.lower())
    return f"-{cell.strip()}" if minus and cell.strip()[0].isdigit() else cell


def _limits(name: str, cells: tuple[tuple[str, str], ...], decimal: str | None) -> Spec:
    """The reader settles what the cells mean, as it does for rows of limits among measurements."""
    rows = tuple(Aside(label, (label, _signed(label, cell))) for label, cell in cells)
    sheet = replace(_ONE_VARIABLE, asides=rows, decimal=decimal)
    stated, doubts = stated_in(sheet, {name: ["value"]}, Layout(("value",)))
    if doubts:
        written = listed([f"{label} {quoted(cell)}" for label, cell in cells])
        raise InputError(
            f"the limits of {quoted(name)} are unclear: {written}. "
            "Write numbers such as 7.939, with LSL below USL, or a nominal value with signed tolerances."
        )
    return Spec.lenient(name, *stated.get(name, (None, None, None)))
