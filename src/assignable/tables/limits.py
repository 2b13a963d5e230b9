"""How large a table may be. Each check comes before the work that it guards."""

from assignable.errors import InputError
from assignable.options import MAX_ROWS

MAX_VARIABLES = 1_000
MAX_GROUPS = 1_000
MAX_COLUMNS = 16_384
MAX_CELLS = 250_000_000
MAX_FILE_BYTES = 4_000_000_000
# A workbook is held cell by cell as Python objects, at some fifty bytes each.
MAX_WORKBOOK_BYTES = 1_000_000_000
MAX_WORKBOOK_CELLS = 25_000_000


def check_limit(count: int, limit: int, what: str, advice: str = "Split it into parts.") -> None:
    if count > limit:
        raise InputError(f"it has {count:,} {what}, and the limit is {limit:,}. {advice}")


def check_shape(rows: int, columns: int) -> None:
    check_limit(rows, MAX_ROWS, "rows")
    check_limit(columns, MAX_COLUMNS, "columns")
    check_limit(rows * columns, MAX_CELLS, "cells")


def check_variables(count: int) -> None:
    check_limit(count, MAX_VARIABLES, "variables", "Choose some with --columns.")
