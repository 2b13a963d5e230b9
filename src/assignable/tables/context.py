"""Reading a table together with the columns that a user names as context."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from assignable.errors import InputError
from assignable.tables.names import NameIndex
from assignable.tables.read import read_table
from assignable.tables.table import Layout, Table


def read_with_context(
    source: Any,
    context: Sequence[str] | str | None,
    columns: Sequence[str] | str | None = None,
    *roles: Any,
    **options: Any,
) -> tuple[Table, tuple[str, ...]]:
    """As `read_table`; and the context columns, as the table spells them.

    They are read even if `columns` leaves them out, or if they would pass for labels, as a set point may.
    """
    asked, chosen = Layout(context).columns, Layout(columns).columns  # type: ignore[arg-type]
    table = read_table(source, chosen or None, *roles, **options)
    if absent := [name for name in asked if NameIndex(table.names).find(name) is None]:
        table = read_table(source, (*table.layout.columns, *absent), *roles, **options)
    index = NameIndex(table.names)
    places = [index.find(name) for name in asked]
    if None in places:
        raise InputError(
            f"{table.source}: {asked[places.index(None)]!r} cannot be context: "
            "it is not a variable of its own."
        )
    return table, tuple(dict.fromkeys(table.names[place] for place in places if place is not None))
