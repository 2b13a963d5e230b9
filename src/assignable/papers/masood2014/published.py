"""The figures of Masood and Hassan (2014): Table 4, and the roller heads of Tables 6 and 8."""

from typing import NamedTuple

import numpy as np

from assignable.arrays import Array

CORRELATIONS = (0.1, 0.5, 0.9)
SIZES = (0.75, 1.0, 1.5, 2.0, 2.5, 3.0)
SOURCES = np.array([(1, 0), (0, 1), (1, 1), (-1, 0), (0, -1), (-1, -1)])

# One figure for each correlation. The keys are sizes of shift; None is the average over all.
ARL0 = (335.01, 543.93, 477.45)
ARL1 = {
    None: (7.39, 7.38, 7.61),
    0.75: (15.69, 15.81, 16.75),
    1.0: (10.40, 10.33, 10.60),
    1.5: (6.47, 6.41, 6.52),
    2.0: (4.78, 4.76, 4.77),
    2.5: (3.81, 3.80, 3.81),
    3.0: (3.19, 3.18, 3.19),
}
ACCURACY = {
    None: (94.5, 96.0, 96.8),
    0.75: (89.5, 91.3, 93.0),
    1.0: (93.3, 94.4, 95.6),
    1.5: (95.5, 97.0, 97.4),
    2.0: (95.7, 97.6, 97.8),
    2.5: (96.2, 97.8, 98.2),
    3.0: (96.6, 98.0, 98.5),
}
# The classical charts without correlation: the limit, and the ARL for a shift of one variable.
CHARTS = {
    "Chi-square": (10.6, {0.0: 200, 1.0: 42, 1.5: 15.8}),
    "MCUSUM": (4.75, {0.0: 203, 1.0: 9.28, 1.5: 5.23, 2.5: 2.91}),
    "MEWMA": (8.66, {0.0: 200, 1.0: 10.20, 1.5: 6.12, 2.5: 3.51}),
}
BASELINE_ROWS = 24


class RollerHead(NamedTuple):
    """`steps` has a hexadecimal digit for each part: its diameter in gauge steps of 0.0004 above 7.9396."""

    table: str
    steps: tuple[str, str]
    source: str
    signal: int

    @property
    def diameters(self) -> Array:
        return np.round(
            7.9396 + 0.0004 * np.array([[int(digit, 16) for digit in text] for text in self.steps]).T, 4
        )


CASES = {
    "tool wear": RollerHead(
        "6",
        (
            "64464467545865744686477647746646857856753322211000",
            "86586586657977865787587756868768779767664333221100",
        ),
        "--",
        44,
    ),
    "loading error": RollerHead(
        "8",
        (
            "54646445754765475647664764774686468575889a89a8988a",
            "68758657665877586767775875686877687786798998998a99",
        ),
        "++",
        40,
    ),
}
