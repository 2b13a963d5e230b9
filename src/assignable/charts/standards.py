"""The in-control values that a chart is drawn against: given, or estimated as the textbooks do.

Unlike `process.estimation`, nothing is set aside or shrunk unasked, so that results match other SPC tools.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.charts.base import Chart
from assignable.charts.covariance import Redundant, is_constant, moments, redundant_columns
from assignable.charts.sigma import ESTIMATORS, estimate_sigma
from assignable.errors import InputError
from assignable.process import subgroups
from assignable.process.model import Process


@dataclass(frozen=True, eq=False)
class Standards:
    """The process over the columns that are charted, how its spread was found, and the columns left out."""

    process: Process
    estimator: str
    redundant: tuple[Redundant, ...] = ()


def find_standards(
    kind: type[Chart],
    values: Array,
    names: Sequence[str],
    mean: Any = None,
    sigma: Any = None,
    covariance: Any = None,
    estimator: str | None = None,
) -> Standards:
    """Estimate from baseline values (time, subgroup, variables) whatever is not given."""
    size, p, source = usual_size(values), len(names), "given"
    target = None if mean is None else _one_each(mean, names, "mean")
    if sigma is not None:
        spread = _one_each(sigma, names, "sigma")
        if not (spread > 0).all():
            raise InputError(f"sigma must be above 0, not {spread.min():g}.")
        covariance, source = np.diag(spread**2), "given" + " sigmas, taken as uncorrelated" * (p > 1)
    if estimator is not None and (kind.multivariate or covariance is not None):
        raise InputError("estimator applies to a chart of one variable whose sigma is not given.")
    if covariance is not None:
        if set(map(str, getattr(covariance, "columns", ()))) >= set(names):
            covariance = [_one_each(column, names, "covariance") for column in _by_name(covariance, names)]
        if target is not None:
            return Standards(Process.given(target, covariance, names, size), source)
        found = moments(values)
        process = Process.given(found.mean, covariance, names, size)
        return Standards(replace(process, rows=max(round(found.count / size), 1)), source)
    if kind.multivariate:
        standards = _covariance_standards(values, names, size)
    else:
        usual = kind.usual_estimator if size > 1 or kind.reads == "subgroups" else "moving_range"
        standards = _sigma_standards(values, names, size, estimator or usual)
    if target is None:
        return standards
    target = target[np.isin(names, standards.process.names)]
    return replace(standards, process=replace(standards.process, mean=target, rows=0))


def usual_size(values: Array) -> int:
    """The most common size among subgroups of two or more; 1 if there are none."""
    if values.shape[1] == 1:
        return 1
    counts = np.bincount(subgroups.sizes(values).max(axis=1), minlength=2)
    counts[:2] = 0
    return len(counts) - 1 - int(counts[::-1].argmax()) if counts.any() else 1


def _by_name(given: Any, names: Sequence[str]) -> list[Any]:
    labelled = {str(label): value for label, value in given.items()}
    return [labelled[name] for name in names]


def _one_each(given: Any, names: Sequence[str], what: str) -> Array:
    """From one number, one for each variable in order, or a dict or Series, which is matched by name."""
    try:
        numbers = _by_name(given, names) if hasattr(given, "items") else given
        return np.array(np.broadcast_to(np.asarray_chkfinite(numbers, dtype=float), len(names)))
    except (TypeError, ValueError, KeyError) as error:
        raise InputError(f"{what} needs one number for each of {', '.join(names)}.") from error


def _sigma_standards(values: Array, names: Sequence[str], size: int, estimator: str) -> Standards:
    sigma, mean = estimate_sigma(values, estimator), float(np.nanmean(values))
    if is_constant(mean, sigma) or not (sigma**2):
        raise InputError(
            f"{names[0]} shows no variation in the baseline ({ESTIMATORS[estimator].meaning} is 0), "
            "so it has no limits. Give sigma, another estimator or a longer baseline."
        )
    rows = int(np.count_nonzero(subgroups.sizes(values)))
    process = _estimated(names, np.array([mean]), np.array([[sigma**2]]), size, rows, rows * size - 1)
    return Standards(process, ESTIMATORS[estimator].meaning)


def _covariance_standards(values: Array, names: Sequence[str], size: int) -> Standards:
    found = moments(values if size > 1 else subgroups.means(values)[:, None])
    if (rows := round(found.count / size)) < 2:
        raise InputError("The baseline needs at least 2 subgroups.")
    varying = np.count_nonzero(~is_constant(found.mean, np.sqrt(np.diag(found.covariance))))
    if not varying:
        raise InputError(f"Nothing varies in the baseline: {', '.join(names)}.")
    if (short := varying + (size == 1) - found.freedom) > 0:
        raise InputError(
            f"This covariance needs at least {found.count + short} complete "
            f"measurements in the baseline; it has {found.count}. Chart fewer columns, or use diagnose."
        )
    redundant = redundant_columns(values, names, found)
    aside = {column.name for column in redundant}
    kept = [j for j, name in enumerate(names) if name not in aside]
    charted, covariance = [names[j] for j in kept], found.covariance[kept][:, kept]
    process = _estimated(charted, found.mean[kept], covariance, size, rows, found.freedom)
    return Standards(process, "sample covariance" if size == 1 else "pooled within subgroups", redundant)


def _estimated(
    names: Sequence[str], mean: Array, covariance: Array, size: int, rows: int, freedom: int
) -> Process:
    """Estimates need none of the checks of `Process.given`, which take as long as a small chart does."""
    p, sigma = len(names), np.sqrt(covariance.diagonal())
    correlation = covariance / sigma / sigma[:, None]
    no_lags, no_residuals = np.zeros((0, p, p)), np.zeros((0, p))
    return Process(
        tuple(names),
        mean,
        covariance,
        no_lags,
        correlation / size,
        correlation,
        no_residuals,
        subgroup=size,
        rows=rows,
        freedom=freedom,
    )
