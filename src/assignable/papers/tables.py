"""A reproduction's results as tables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from assignable.papers.results import Results, Row

LEGEND = "Each cell is ours ± its standard error, then the published figure in brackets where there is one."


def grids(results: Results) -> dict[str, list[list[str]]]:
    """Caption -> a header and a line for each method, or for each condition if methods are far fewer."""
    tables = {}
    for name, caption in results.captions.items():
        rows = [row for row in results.rows if row.table == name]
        metrics = dict.fromkeys(row.metric for row in rows)
        # Every metric at every setting would be too wide for one table.
        if len(metrics) > 1 and len({row.setting for row in rows}) > 1:
            for metric in metrics:
                part = [row for row in rows if row.metric == metric]
                tables[f"Table {name}. {caption}: {metric}"] = _grid(part)
        elif rows:
            tables[f"Table {name}. {caption}"] = _grid(rows)
    return tables


def _grid(rows: Sequence[Row]) -> list[list[str]]:
    named_metrics = len({row.metric for row in rows}) > 1
    cells: dict[str, dict[str, str]] = {}
    for row in rows:
        heading = ", ".join(
            filter(None, [row.setting, row.metric if named_metrics or not row.setting else ""])
        )
        cells.setdefault(row.method, {})[heading] = _cell(row)
    columns = list(dict.fromkeys(heading for line in cells.values() for heading in line))
    for method, line in cells.items():
        sizes = {row.windows for row in rows if row.method == method} - {None}
        if len(sizes) == 1:
            line["training windows"] = f"{sizes.pop():,}"
    if any("training windows" in line for line in cells.values()):
        columns.append("training windows")
    grid = [["method", *columns]]
    grid += [[method, *(line.get(column, "") for column in columns)] for method, line in cells.items()]
    if len(columns) > max(len(cells), 7):
        grid[0][0] = ""
        return [list(line) for line in zip(*grid, strict=True)]
    return grid


def _cell(row: Row) -> str:
    digits = 2 if abs(row.ours) <= 100 else 0
    text = f"{row.ours:.{digits}f}" + ("" if row.se is None else f" ± {row.se:.{digits}f}")
    return text if row.published is None else f"{text} [{row.published:g}]"


def markdown(results: Results) -> str:
    parts = [f"# {results.paper}", results.citation, LEGEND]
    for caption, grid in grids(results).items():
        lines = [grid[0], ["---"] * len(grid[0]), *grid[1:]]
        escaped = ([cell.replace("|", "\\|") for cell in line] for line in lines)
        parts += [f"**{caption}**", "\n".join(f"| {' | '.join(line)} |" for line in escaped)]
    return "\n\n".join(parts) + "\n"
