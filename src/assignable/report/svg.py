"""A panel's geometry, in percent of the plot's width and height.

The template stretches the paths to the reader's screen and sets the text at its natural size, so a plot is
as legible on a phone as on paper. No text from a user passes through here.
"""

import math
from dataclasses import dataclass

import numpy as np

from assignable.arrays import Array
from assignable.report.panel import Line, Panel, squeeze

Tick = tuple[float, str]
SHADES = 12
# Twice this is still a finite number, so any two values have a distance.
_LARGEST = 1e300


@dataclass(frozen=True)
class Frame:
    """Maps a panel's rows and values to percent."""

    panel: Panel
    low: float
    high: float

    @classmethod
    def around(cls, panel: Panel) -> Frame:
        guides = [*(panel.band or ()), *([] if panel.limit is None else [panel.limit])]
        lines = filter(None, (panel.data, panel.outside, *panel.fits, *panel.edges))
        values = np.concatenate(
            [*(line.values for line in lines), guides, panel.near_limits if panel.spec else []]
        )
        heights = squeeze(np.clip(values[np.isfinite(values)], -_LARGEST, _LARGEST), panel.knee)
        low, high = (float(heights.min()), float(heights.max())) if len(heights) else (0.0, 0.0)
        margin = max(0.07 * (high - low), 1e-12 * abs(high)) if high > low else max(0.01 * abs(high), 0.5)
        return cls(panel, low - margin, high + margin)

    def x(self, rows: Array | float) -> Array:
        first, last = self.panel.extent
        return np.round(np.clip(100 * (np.asarray(rows) - first + 0.5) / (last - first + 1), 0, 100), 2)

    def y(self, values: Array | float) -> Array:
        heights = squeeze(np.clip(values, -_LARGEST, _LARGEST), self.panel.knee)
        return np.round(100 * np.clip((self.high - heights) / (self.high - self.low), 0, 1), 2)

    def shows(self, value: float) -> bool:
        return self.low <= value <= self.high

    def path(self, line: Line) -> str:
        """Joined points; a missing value lifts the pen, and a point between two gaps still shows."""
        steps, lifted = [], True
        for x, y in self._points(line):
            if not math.isnan(y):
                steps.append(f"M{x:g} {y:g}h0" if lifted else f"L{x:g} {y:g}")
            lifted = math.isnan(y)
        return "".join(steps)

    def between(self, lower: Line, upper: Line) -> str:
        """A closed outline, with a step for each row."""
        corners = []
        for line, way in ((lower, 1), (upper, -1)):
            rows, values = (each[np.isfinite(line.values)] for each in (line.rows, line.values))
            steps = Line((rows[:, None] + np.array([-0.5, 0.5])).ravel()[::way], values.repeat(2)[::way])
            corners += [f"{x:g} {y:g}" for x, y in self._points(steps)]
        return f"M{'L'.join(corners)}z" if corners else ""

    def dots(self, line: Line) -> str:
        """Strokes of no length: with round caps they are dots, and stay round when the plot is stretched."""
        return "".join(f"M{x:g} {y:g}h0" for x, y in self._points(line) if not math.isnan(y))

    @property
    def x_ticks(self) -> list[Tick]:
        first, last = self.panel.extent
        rows = round_numbers(first, last, most=5 if last < 10**5 else 4, finest=1)
        return [(float(self.x(row)), f"{self.panel.number(row):,}") for row in rows]

    @property
    def y_ticks(self) -> list[Tick]:
        knee = self.panel.knee
        if knee is None:
            values = round_numbers(self.low, self.high, most=6)
        else:
            first, last = math.floor(math.log10(knee)), math.floor(math.log10(knee) + self.high - 1)
            powers = range(first, last + 1, 1 + abs(last - first) // 4)
            rounds = (
                factor * 10.0**power for power in powers for factor in ((1, 3) if self.high < 3 else (1,))
            )
            values = [0.0, *(value for value in rounds if value >= knee / 2)]
            values = [value for value in values if self.low <= squeeze(np.array(value), knee) <= self.high]
        return [
            (float(self.y(value)), label) for value, label in zip(values, tick_labels(values), strict=True)
        ]

    def _points(self, line: Line) -> zip[tuple[float, float]]:
        return zip(self.x(line.rows).tolist(), self.y(line.values).tolist(), strict=True)


def round_numbers(low: float, high: float, most: int, finest: float = 1e-300) -> list[float]:
    """At most `most` multiples of 1, 2 or 5 times a power of ten.

    >>> round_numbers(3, 48, most=5)
    [10.0, 20.0, 30.0, 40.0]
    """
    rough = max((high - low) / most, finest)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    return [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def tick_labels(values: list[float]) -> list[str]:
    """With as many digits as tell neighbours apart."""
    if not values:
        return []
    largest = max(map(abs, values)) or 1.0
    step = float(np.diff(values).min()) if len(values) > 1 else largest
    finest = math.floor(math.log10(step) + 1e-3)
    if 1e-4 <= largest < 1e7:
        return [f"{value:,.{max(-finest, 0)}f}" for value in values]
    digits = min(math.floor(math.log10(largest)) - finest + 1, 15)
    return [f"{value:.{digits}g}" for value in values]


def shades(image: Array) -> list[tuple[float, str]]:
    """An image with values from 0 to 1, as (opacity, path) for each shade. Its first row is at the bottom."""
    levels = np.rint(np.clip(np.nan_to_num(image[::-1]), 0, 1) * SHADES)
    return [
        (round(level / SHADES, 2), "".join(f"M{x} {y}h1v1h-1z" for y, x in np.argwhere(levels == level)))
        for level in range(1, SHADES + 1)
    ]
