"""Where specifications come from: a user's word, a table of them, or the data's own rows."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from assignable.errors import InputError
from assignable.options import SPEC
from assignable.specifications.specs import NO_SPECS, Spec, Specs
from assignable.tables.names import NameIndex, listed, quoted
from assignable.tables.table import Table


def given_specs(spec: Any, specs: Any, names: Sequence[str], by: Sequence[str] | None) -> Specs:
    """Of the variables `names`, in groups by the columns `by`. `spec` comes before the table `specs`."""
    if isinstance(specs, Specs | None):
        tabled = NO_SPECS if specs is None else specs
    elif isinstance(specs, Mapping) and all(NameIndex(names).find(str(name)) is not None for name in specs):
        tabled = _said(specs, names)
    else:
        from assignable.specifications.spec_table import read_spec_table

        tabled = read_spec_table(specs, names, by or ())
    return tabled if spec is None else _said(spec, names).over(tabled)


def with_stated(specs: Specs, table: Table) -> Specs:
    """With the limits in the table's own rows, for the variables that have no others."""
    if not table.stated:
        return specs
    lines, used = [Spec.lenient(name, *stated) for name, stated in table.stated.items()], specs.in_force()
    notes = [
        f"{table.source} gives {line.variable} the limits {line}, but {used[line.variable]} are used."
        for line in lines
        if line and line.variable in used and line.bounds != used[line.variable].bounds
    ]
    return specs.over(Specs(tuple(filter(None, lines)), tuple(notes)))


def _said(spec: Any, names: Sequence[str]) -> Specs:
    """From texts such as 'width=7.9:8.1', or a mapping such as {"width": (7.9, 8.1)}."""
    if not isinstance(spec, Mapping):
        texts = [spec] if isinstance(spec, str) else spec
        if not (isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts)):
            raise InputError(
                f'spec needs names and their limits, as in {{"width": (7.9, 8.1)}}, not {spec!r}.'
            )
        try:
            spec = SPEC.parse_all(texts) if texts else {}
        except InputError as error:
            raise InputError(f"spec {error}.") from error
    index, lines = NameIndex(names), dict[str, Spec]()
    for name, limits in spec.items():
        if (at := index.find(str(name))) is None:
            raise InputError(
                f"{quoted(name)} has a specification, but is not among the variables: {listed(names)}. "
                "If it is a column of measurements, name it among --columns."
            )
        if names[at] in lines:
            raise InputError(f"{quoted(names[at])} has two specifications. Give both limits in one.")
        lines[names[at]] = Spec(names[at], *_numbers(names[at], limits))
    return Specs(tuple(lines.values()))


def _numbers(name: str, limits: Any) -> tuple[float | None, float | None, float | None]:
    cells = list(limits) if hasattr(limits, "__iter__") and not isinstance(limits, Mapping) else []
    if len(cells) not in (2, 3) or not all(isinstance(cell, Real | None) for cell in cells):
        raise InputError(
            f"The specification of {name} needs a lower limit, an upper limit and perhaps a target, "
            f"each a number or None, not {limits!r}."
        )
    lower, upper, target = (None if cell is None else float(cell) for cell in (*cells, None)[:3])
    return lower, upper, target
