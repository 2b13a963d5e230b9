"""One series, and its noise in control."""

from dataclasses import dataclass

from assignable.arrays import Array


@dataclass(frozen=True, eq=False)
class Noise:
    """How a series of variance 1 behaves in control.

    Attributes:
        correlations: its autocorrelations from lag 0, those of an autoregression with `order` lags.
        mean_doubt: the variance of the error in its mean.
        sigma: one standard deviation of its variable, in the series' unit.
        excess: the variance of its surprises, over that which the autocorrelations imply.
    """

    correlations: Array
    order: int = 0
    mean_doubt: float = 0.0
    sigma: float = 1.0
    excess: float = 1.0


@dataclass(frozen=True, eq=False)
class Series:
    """Values at rising row numbers, none blank. With subgroups, their mean squares and degrees of freedom."""

    rows: Array
    values: Array
    inside: Array | None = None

    def __getitem__(self, chosen: Array | slice) -> Series:
        return Series(
            self.rows[chosen], self.values[chosen], None if self.inside is None else self.inside[chosen]
        )
