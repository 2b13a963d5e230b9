"""The user's own stages: runs of rows with one label, each with limits of its own."""

from typing import NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.tables.limits import MAX_GROUPS, check_limit
from assignable.tables.table import Table, group_key


class Rows(NamedTuple):
    """One group's rows in one stage, counted from 0. A table may have neither."""

    group: str | None
    stage: str | None
    rows: Array


def groups_of(table: Table) -> list[tuple[str | None, Array]]:
    """Each group's name and rows; for a table without groups, None and all rows."""
    return [(None, np.arange(len(table)))] if table.groups is None else [*table.members.items()]


def parts_of(table: Table) -> list[Rows]:
    """Group by group. A label that comes back later starts a new stage."""
    members = groups_of(table)
    check_limit(len(members), MAX_GROUPS, "groups", "Check --by.")
    found = []
    for group, rows in members:
        if table.stages is None:
            found.append(Rows(group, None, rows))
            continue
        labels = table.stages[rows]
        changes = (np.flatnonzero(labels[1:] != labels[:-1]) + 1).tolist()
        starts = [at for at in changes if group_key(labels[at]) != group_key(labels[at - 1])]
        advice = "Each change of label starts one: if the labels take turns, give their column as --by."
        check_limit(len(found) + len(starts) + 1, MAX_GROUPS, "stages or more", advice)
        found += (Rows(group, table.stages[own[0]], own) for own in np.split(rows, starts))
    return found
