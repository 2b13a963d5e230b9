"""What is found of one variable, in one group."""

import math
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.specifications.capability.distribution import Distribution
from assignable.specifications.capability.indices import INDICES, Estimate
from assignable.specifications.capability.sampling import Worth
from assignable.specifications.specs import Spec

# A gauge's step, in sigmas, from which rounding adds 2% to the variance.
_COARSE = 0.5


@dataclass(frozen=True)
class Method:
    """What the user has chosen. None leaves it to the data."""

    distribution: str | None = None
    estimator: str | None = None
    intervals: str | None = None

    @property
    def textbook(self) -> bool:
        return self.intervals == "textbook"

    def is_customary(self, values: Array, told: Worth) -> bool:
        """Whether the sigma within counts as that of all values, as is usual in equal subgroups."""
        plain = values.shape[1] > 1 and not (told.lag_one or told.between or np.isnan(values).any())
        return self.intervals is None and plain


class Ppm(NamedTuple):
    """Parts per million out of specification."""

    below: float
    above: float

    @property
    def total(self) -> float:
        return self.below + self.above

    def to_dict(self) -> dict[str, float]:
        return self._asdict() | {"total": self.total}


@dataclass(frozen=True, eq=False)
class Study:
    """An index is None where it does not exist, as Cp with one limit; `notes` then say why.

    Attributes:
        rows, values: the numbers of the rows that have a value, and those (rows, subgroup).
        scores: the values on a scale on which a stable process is normal, for judging whether it was.
        step: the gauge's resolution, or 0 if no value recurs.
        rate: of a count, for each unit. `defectives` says that it is a share of the units.
        stable: None if that cannot be judged. `instability` says what speaks against it.
    """

    name: str
    spec: Spec
    rows: Array
    values: Array
    count: int
    scores: Array | None = None
    mean: float | None = None
    sigma_within: float | None = None
    sigma_overall: float | None = None
    estimator: str | None = None
    distribution: Distribution | None = None
    step: float = 0.0
    cp: Estimate | None = None
    cpk: Estimate | None = None
    cpm: Estimate | None = None
    pp: Estimate | None = None
    ppk: Estimate | None = None
    observed: Ppm | None = None
    expected: Ppm | None = None
    rate: Estimate | None = None
    defectives: bool = False
    notes: tuple[str, ...] = ()
    group: str | None = None
    stable: bool | None = None
    instability: str | None = None

    @property
    def label(self) -> str:
        return self.name + ("" if self.group is None else f" in group {self.group}")

    @property
    def coarse(self) -> bool:
        return self.step > _COARSE * (self.sigma_overall or math.inf)

    def capable(self, required: float) -> bool | None:
        """None unless Ppk's whole interval lies on one side. Only a stable process can be capable."""
        if self.ppk and self.ppk.upper < required:
            return False
        return True if self.ppk and self.ppk.lower >= required and self.stable else None

    def to_dict(self, required: float) -> dict[str, Any]:
        estimates = {name: getattr(self, name) for name in (*INDICES, *["rate"] * bool(self.rate))}
        return {
            "name": self.name,
            "group": self.group,
            "stable": self.stable,
            "instability": self.instability,
            "capable": self.capable(required),
            **{name: each and each._asdict() for name, each in estimates.items()},
            "observed_ppm": self.observed and self.observed.to_dict(),
            "expected_ppm": self.expected and self.expected.to_dict(),
            "spec": {
                key: value for key, value in asdict(self.spec).items() if key not in ("variable", "group")
            },
            "values": self.count,
            "mean": self.mean,
            "sigma_within": self.sigma_within,
            "sigma_overall": self.sigma_overall,
            "estimator": self.estimator,
            "distribution": self.distribution and self.distribution.family,
            "notes": list(self.notes),
        }


def observed_ppm(spec: Spec, values: Array) -> Ppm:
    """Of values without blanks."""
    below, above = (1e6 * int(each.sum()) / len(values) for each in spec.beyond(values))
    return Ppm(below, above)
