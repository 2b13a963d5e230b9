"""A reproduction's rows of published figure, ours and its standard error."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Row:
    table: str
    method: str
    metric: str
    setting: str
    published: float | None
    ours: float
    se: float | None
    repeats: int
    windows: int | None


@dataclass(frozen=True)
class Results:
    """`details` maps a key of `Outcome.details` to its values, one for each repeat."""

    paper: str
    citation: str
    captions: Mapping[str, str]
    rows: Sequence[Row]
    details: Mapping[str, Sequence[Any]]

    def to_dict(self) -> dict[str, Any]:
        return {"paper": self.paper, "results": [asdict(row) for row in self.rows]}

    def curves(self, table: str, metric: str) -> dict[str, tuple[list[str], list[float]]]:
        """For each method, the settings of a table and our values at them."""
        curves: dict[str, tuple[list[str], list[float]]] = {}
        for row in self.rows:
            if (row.table, row.metric) == (table, metric):
                settings, values = curves.setdefault(row.method, ([], []))
                settings.append(row.setting)
                values.append(row.ours)
        return curves
