"""From a user's table to a process's variables."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from assignable.arrays import Array
from assignable.process.model import Process
from assignable.tables.read import read_like
from assignable.tables.subgroups import across_columns
from assignable.tables.table import ONE_TO_A_ROW, Layout, Table


@dataclass(frozen=True, eq=False)
class Columns:
    layout: Layout
    process: Process

    @cached_property
    def as_read(self) -> tuple[str, ...]:
        """The variables of a table that was read with this layout."""
        columns = self.layout.columns
        return tuple(across_columns(columns)[0]) if self.layout.subgroup == ONE_TO_A_ROW else columns

    @cached_property
    def names(self) -> tuple[str, ...]:
        return self.process.columns

    def read(self, data: Any) -> Table:
        return read_like(data, self.layout)

    def arrange(self, values: Array) -> Array:
        """From the order of `as_read` to that of `names`."""
        if self.as_read == self.names:
            return values
        return values[..., [self.as_read.index(name) for name in self.names]]
