"""One plot over rows, described without a medium: the report draws it as SVG and `plot()` with Matplotlib."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from assignable.arrays import Array
from assignable.specifications.specs import Spec

# About one bucket to a pixel at the report's full width.
BUCKETS = 700
# With more points than this, a dot on each is a smear.
MOST_DOTS = 160
# In spans of the data. With a limit this far out on each side, the data still has a fifth of the height.
_FURTHEST_LIMIT = 2

COLOURS = {
    "data": "#24445f",
    "alarm": "#c0332b",
    "fit": "#e07b00",
    "guide": "#7c8894",
    "band": "#e9f2ec",
    "baseline": "#5b7fa6",
    "spec": "#7b2d9b",
}


@dataclass(frozen=True, eq=False)
class Line:
    rows: Array
    values: Array


@dataclass(frozen=True, eq=False)
class Panel:
    """Attributes:
    extent: the first and last row on the axis.
    alarms: the points to mark as being in alarm.
    band: the lowest usual value, the centre and the highest usual value.
    edges: the lowest and highest usual value of each row, where these vary with its sample size.
    fits: the fitted pattern; two lines when it is a spread.
    baseline: the last row of the baseline, or 0.
    onset: the row at which the fault began.
    knee: where the vertical scale turns from linear to logarithmic; None keeps it linear.
    stages: the first and last row of each, and its name.
    spec: the specification limits, each with its label.
    outside: the single measurements that are beyond them.
    number: what a row is called. A group's rows lie side by side, and keep their numbers in the table.
    """

    title: str
    extent: tuple[int, int]
    data: Line
    alarms: Line
    caption: str = ""
    axis: str = "Row"
    band: tuple[float, float, float] | None = None
    edges: tuple[Line, ...] = ()
    limit: float | None = None
    fits: tuple[Line, ...] = ()
    baseline: int = 0
    onset: int | None = None
    knee: float | None = None
    number: Callable[[float], int] = round
    stages: tuple[tuple[int, int, str], ...] = ()
    spec: tuple[tuple[str, float], ...] = ()
    outside: Line | None = None

    @property
    def near_limits(self) -> list[float]:
        """The specification limits that can be drawn without flattening the data."""
        lines = (self.data, self.outside) if self.outside else (self.data,)
        values = np.concatenate([*(line.values for line in lines), self.band or ()])
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        reach = _FURTHEST_LIMIT * (high - low) or np.inf
        return [value for _, value in self.spec if low - reach <= value <= high + reach]

    @property
    def dotted(self) -> bool:
        return len(self.data.rows) <= MOST_DOTS


def thin(rows: Array, values: Array) -> Line:
    """The lowest and highest point of every bucket of neighbours, so that no spike is lost.

    A bucket with no finite value stays a gap.

    >>> line = thin(np.arange(10**6), np.arange(10**6) == 123_456)
    >>> len(line.rows) <= 2 * BUCKETS, int(line.rows[line.values.argmax()])
    (True, 123456)
    """
    values = np.asarray(values, dtype=float)
    if len(values) <= 2 * BUCKETS:
        return Line(rows, values)
    width = -(-len(values) // BUCKETS)
    buckets = np.pad(values, (0, -len(values) % width), constant_values=np.nan).reshape(-1, width)
    missing = np.isnan(buckets)
    ends = np.where(missing, np.inf, buckets).argmin(1), np.where(missing, -np.inf, buckets).argmax(1)
    kept = np.unique(np.concatenate(ends) + np.tile(width * np.arange(len(buckets)), 2))
    return Line(rows[kept], values[kept])


def marked(rows: Array, values: Array, chosen: Array) -> Line:
    """The chosen points, thinned on the same buckets as their line."""
    line = thin(rows, np.where(chosen, values, np.nan))
    present = ~np.isnan(line.values)
    return Line(line.rows[present], line.values[present])


def labelled_limits(spec: Spec) -> tuple[tuple[str, float], ...]:
    return tuple(
        (label, value) for label, value in (("LSL", spec.lower), ("USL", spec.upper)) if value is not None
    )


def with_limits(panel: Panel, spec: Spec, values: Array) -> Panel:
    """`values` (rows, subgroup) are the single measurements of the panel's rows."""
    rows = np.arange(panel.extent[0], panel.extent[1] + 1).repeat(values.shape[1])
    outside = marked(rows, values.ravel(), np.logical_or(*spec.beyond(values)).ravel())
    return replace(panel, spec=labelled_limits(spec), outside=outside if len(outside.rows) else None)


def squeeze(values: Array, knee: float | None) -> Array:
    """A panel's vertical scale: linear within the knee; beyond it, a tenfold rise is one knee high."""
    if knee is None:
        return values
    size = np.abs(values) / knee
    return np.sign(values) * np.where(size <= 1, size, 1 + np.log10(np.fmax(size, 1)))
