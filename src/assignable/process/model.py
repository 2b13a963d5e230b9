"""The in-control model."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from assignable.arrays import Array, load_arrays, save_arrays
from assignable.constants import FEWEST_BLANKS, FINEST
from assignable.errors import InputError
from assignable.process.doubt import given_views
from assignable.process.expectation.model import Expectation
from assignable.process.gauges import NEVER
from assignable.process.health import BaselineHealth, Tie
from assignable.process.innovations import InnovationFilter, subgroup_means
from assignable.process.linalg import power, stationary_covariance
from assignable.process.migration import from_format_1
from assignable.process.views import COMMON, Views

_FARTHEST = 1e12
_ARRAYS = (
    "mean",
    "covariance",
    "ar",
    "innovation",
    "within",
    "residuals",
    "parts",
    "steps",
    "frozen_after",
    "missing_after",
)


@dataclass(frozen=True, eq=False)
class Process:
    """How p variables behave in control. Given or estimated once; later data never changes it.

    With y[t] = (subgroup mean - mean) / sigma,  y[t] = sum_k ar[k] y[t-k-1] + e[t].

    Attributes:
        mean, covariance: of single measurements, in data units.
        ar: shape (order, p, p).
        innovation: the covariance of e.
        within: the covariance inside a subgroup, in units of sigma.
        residuals: shape (rows, p); whitened e from held-out blocks of the baseline. Empty means Gaussian.
        parts: shape (rows, subgroup, p); the baseline's whitened deviations from subgroup means.
        steps: each gauge's resolution, in units of sigma.
        frozen_after, missing_after: for each of `columns`, the repeats or blanks that make a gauge's fault.
        block: how many consecutive residuals are resampled together, to keep what dependence they still have.
        rows, freedom: the sample sizes behind the mean and the covariance; 0 means known exactly.
        ties: columns that were constant or copied another. They are not among `names`.
        expectation: what is taken out of measurements first. All else describes the adjusted values.
        estimated: the views as the baseline showed them.
    """

    names: tuple[str, ...]
    mean: Array
    covariance: Array
    ar: Array
    innovation: Array
    within: Array
    residuals: Array
    parts: Array = field(default_factory=lambda: np.zeros((0, 0, 0)))
    steps: Array = field(default_factory=lambda: np.zeros(1))
    frozen_after: Array = field(default_factory=lambda: np.array([NEVER]))
    missing_after: Array = field(default_factory=lambda: np.array([FEWEST_BLANKS]))
    subgroup: int = 1
    block: int = 1
    rows: int = 0
    freedom: int = 0
    ties: tuple[Tie, ...] = ()
    health: BaselineHealth = field(default_factory=BaselineHealth)
    expectation: Expectation = field(default_factory=Expectation)
    estimated: Views | None = None

    @classmethod
    def given(
        cls,
        mean: ArrayLike,
        covariance: ArrayLike,
        names: Sequence[str] | None = None,
        subgroup: int = 1,
        phi: float = 0.0,
    ) -> Process:
        """A known Gaussian process. `covariance` is marginal; `phi` makes every variable AR(1).

        >>> Process.given([0, 0], [[1, 0.5], [0.5, 1]]).names
        ('x1', 'x2')
        """
        try:
            centre = np.atleast_1d(np.asarray(mean, dtype=float))
            spread = np.atleast_2d(np.asarray(covariance, dtype=float))
        except (TypeError, ValueError) as error:
            raise InputError(
                "The mean must be a list of numbers and the covariance a square matrix."
            ) from error
        p = len(centre)
        labels = tuple(names) if names is not None else tuple(f"x{j + 1}" for j in range(p))
        if centre.ndim != 1 or spread.shape != (p, p) or len(set(labels)) != p or len(labels) != p:
            raise InputError(f"{p} means need a {p} x {p} covariance and {p} different names.")
        if not (np.isfinite(centre).all() and np.isfinite(spread).all() and (np.diag(spread) > 0).all()):
            raise InputError("The mean and covariance must be finite, with positive variances.")
        sigma = np.sqrt(np.diag(spread))
        correlation = spread / np.outer(sigma, sigma)
        if not np.allclose(correlation, correlation.T) or np.linalg.eigvalsh(correlation)[0] <= 1e-12:
            raise InputError("The covariance must be symmetric and positive definite.")
        if not abs(phi) < 1 or subgroup < 1:
            raise InputError("phi must lie between -1 and 1, and a subgroup must hold at least 1 part.")
        ar = phi * np.eye(p)[None] if phi else np.zeros((0, p, p))
        innovation = correlation * (1 - phi**2) / subgroup
        return cls(labels, centre, spread, ar, innovation, correlation, np.zeros((0, p)), subgroup=subgroup)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """All that is read from a table: the variables, the tied columns, then the context and the size."""
        return (*self.names, *(tie.name for tie in self.ties), *self.expectation.explaining)

    @cached_property
    def views(self) -> Views:
        return self.estimated or given_views(
            self.correlation, self.ar[0, 0, 0] if self.order else 0.0, self.subgroup
        )

    @cached_property
    def usual(self) -> Array:
        """For each of the views, in sigma: the standard deviation by which a move is large or small.

        It is that of single measurements. A gauge's rounding is no part of it where noise moves the value
        across the steps (Sheppard's correction). Where the value sticks, one step is never a large move.
        """
        views, p = self.views, len(self.names)
        steps, usual = (
            np.broadcast_to(self.steps, p)[views.variable],
            views.scale / views.scale[views.variable],
        )
        sticks = views.forecasts[1][-1][views.variable] < steps / 3
        unrounded = np.sqrt(np.maximum(usual**2 - steps**2 / 12, usual**2 / 2))
        usual = np.maximum(np.where(sticks, np.maximum(usual, 0.55 * steps), unrounded), FINEST)
        return np.where(views.variable == COMMON, 1.0, usual)

    @cached_property
    def sigma(self) -> Array:
        return np.sqrt(np.diag(self.covariance))

    @cached_property
    def as_measured(self) -> tuple[Array, Array]:
        """The mean and sigma. A count's are those of its rate at the usual size, and not of its score."""
        mean, sigma = self.mean.copy(), self.sigma.copy()
        if counts := self.expectation.counts:
            mean[counts.columns], sigma[counts.columns] = counts.rate, counts.deviation(counts.usual_size)
        return mean, sigma

    @cached_property
    def correlation(self) -> Array:
        return self.covariance / np.outer(self.sigma, self.sigma)

    @cached_property
    def root(self) -> Array:
        """Turns white noise into innovations."""
        return power(self.innovation, 0.5)

    @cached_property
    def whitener(self) -> Array:
        """Turns innovations into white noise."""
        return power(self.innovation, -0.5)

    @cached_property
    def stationary(self) -> Array:
        """The covariance of (y[t], y[t-1], ..., y[t-order])."""
        return stationary_covariance(self.ar, self.innovation)

    @cached_property
    def directions(self) -> Array:
        """Columns for each variable alone and, if there are several, for all moving as they tend to."""
        p = len(self.names)
        if p == 1:
            return np.ones((1, 1))
        # The nudge makes "all up" the choice when correlations are too weak to suggest another.
        leading = np.linalg.eigh(self.correlation + 0.15)[1][:, -1]
        return np.column_stack([np.eye(p), np.where(leading * leading[0] < 0, -1.0, 1.0)])

    @cached_property
    def _filter(self) -> InnovationFilter:
        return InnovationFilter(self.ar, self.innovation)

    def innovations(self, streams: Array, lags: Array | None = None) -> tuple[Array, Array]:
        """e (runs, time, p) for streams (runs, time, subgroup, p), and the lags to continue from.

        Without `lags` the streams are new stretches. A short subgroup counts for as much as it can tell.
        """
        means, counts = subgroup_means(self._bounded(streams))
        errors, lags = self._filter(means, self._filter.start(len(streams)) if lags is None else lags)
        if self.subgroup > 1:
            fewest = np.where(counts > 0, counts, self.subgroup).min(axis=-1, keepdims=True)
            errors = errors * np.sqrt(np.minimum(fewest / self.subgroup, 1))
        return errors, lags

    def adjusted_windows(self, windows: Array) -> Array:
        """Windows (n, time, subgroup, `columns`) as the variables' adjusted values, each window by itself."""
        if self.expectation and len(windows):
            windows = np.array([self.expectation.adjust(window).values for window in windows])
        return windows[..., : len(self.names)]

    def means(self, streams: Array) -> Array:
        """Standardised subgroup means (runs, time, p). A short subgroup counts for as much as it can tell."""
        means, counts = subgroup_means(self._bounded(streams))
        return means if self.subgroup == 1 else means * np.sqrt(np.minimum(counts / self.subgroup, 1))

    def inside(self, streams: Array) -> tuple[Array, Array] | None:
        """Mean squares within subgroups (runs, time, p), usually 1, and their degrees of
        freedom (runs, time)."""
        found = self.deviations(streams)
        if found is None:
            return (
                None if self.subgroup == 1 else (np.zeros_like(streams[:, :, 0]), np.zeros(streams.shape[:2]))
            )
        return np.sum(found[0] ** 2, axis=2) / self.within.diagonal() / np.maximum(found[1], 1)[
            ..., None
        ], found[1]

    def deviations(self, streams: Array) -> tuple[Array, Array] | None:
        """Standardised departures from subgroup means, and their degrees of freedom (runs, time).

        None without subgroups. Only parts measured in every variable count; the others are 0.
        """
        if streams.shape[2] == 1 or self.subgroup == 1:
            return None
        whole = np.isfinite(streams).all(axis=3, keepdims=True)
        parts = np.where(whole, self._bounded(streams), np.nan)
        return np.nan_to_num(parts - subgroup_means(parts)[0][:, :, None]), np.maximum(
            whole.sum(axis=(2, 3)) - 1.0, 0
        )

    def _bounded(self, streams: Array) -> Array:
        """Standardised, and kept from overflowing when squared."""
        values = self.standardise(streams)
        return np.minimum(np.maximum(values, -_FARTHEST, out=values), _FARTHEST, out=values)

    @cached_property
    def coupled(self) -> bool:
        """Whether any variable depends on the past of another."""
        return bool(np.count_nonzero(self.ar) > np.count_nonzero(np.einsum("kjj->kj", self.ar)))

    @property
    def order(self) -> int:
        return len(self.ar)

    def standardise(self, streams: Array) -> Array:
        """Measurements of shape (..., variables) as standard deviations from the mean."""
        return (streams - self.mean) / self.sigma

    def __reduce__(self) -> tuple[type[Process], tuple[object, ...]]:
        """Workers get the fields alone, not the caches."""
        return Process, tuple(getattr(self, f.name) for f in fields(self))

    def save(self, path: str | Path) -> None:
        save_arrays(path, self.to_arrays())

    @classmethod
    def load(cls, path: str | Path) -> Process:
        return cls.from_arrays(load_arrays(path))

    def to_arrays(self) -> dict[str, Array]:
        facts = {
            "names": self.names,
            "subgroup": self.subgroup,
            "block": self.block,
            "rows": self.rows,
            "freedom": self.freedom,
            "ties": [asdict(tie) for tie in self.ties],
            "health": asdict(self.health),
        }
        text = np.frombuffer(json.dumps(facts).encode(), dtype=np.uint8)
        arrays = {name: getattr(self, name) for name in _ARRAYS} | {"facts": text}
        arrays |= {f"expectation.{name}": value for name, value in self.expectation.to_arrays().items()}
        if self.estimated:
            arrays |= {f"views.{f.name}": getattr(self.estimated, f.name) for f in fields(Views)}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> Process:
        facts = json.loads(arrays.pop("facts").tobytes())
        facts["names"] = tuple(facts["names"])
        facts["ties"] = tuple(Tie(**tie) for tie in facts["ties"])
        facts["health"] = BaselineHealth.from_dict(facts["health"])
        if "filled" in arrays:
            return cls(**from_format_1(arrays, facts), **facts)
        expectation, views = (
            {key.removeprefix(part): arrays.pop(key) for key in list(arrays) if key.startswith(part)}
            for part in ("expectation.", "views.")
        )
        estimated = Views(**views) if views else None
        if estimated and len(estimated.weights) != len(facts["names"]):
            raise ValueError("The views do not fit the process.")
        return cls(**arrays, **facts, expectation=Expectation.from_arrays(expectation), estimated=estimated)
