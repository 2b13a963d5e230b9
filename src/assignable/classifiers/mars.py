"""Multivariate adaptive regression splines (Friedman, 1991), regressing on the class indicators."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from assignable.arrays import Array, load_arrays, save_arrays
from assignable.classifiers.learner import Examples, Learner, flat
from assignable.classifiers.settings import Count, LearnerSettings

# Friedman's charge for placing a knot in an additive model, in degrees of freedom.
_KNOT_COST = 2


@dataclass(frozen=True)
class MarsSettings(LearnerSettings):
    """At most `pairs` pairs of hinges are grown, at `knots` quantiles of each input."""

    encoding: str = "covariance"
    windows: Count | None = 3000
    pairs: Count = 15
    knots: Count = 10


class Mars(Learner):
    """An additive model: a sum of hinges max(0, ±(x - knot)), grown greedily and then pruned."""

    Settings = MarsSettings

    def _fit(self, train: Examples, validation: Examples) -> None:
        indicators = np.eye(len(self.classes))[train.targets]
        self.model = fit_splines(flat(train.inputs), indicators, self.settings.pairs, self.settings.knots)

    def _scores(self, inputs: list[Array]) -> Array:
        return _basis(flat(inputs), self.model["hinges"]) @ self.model["weights"]

    def _save(self, folder: Path) -> None:
        save_arrays(folder / "mars.npz", self.model)

    def _load(self, folder: Path) -> None:
        self.model = load_arrays(folder / "mars.npz")


def fit_splines(table: Array, responses: Array, pairs: int, knots: int) -> dict[str, Array]:
    """`hinges` has a row (input, knot, sign) for each term; `weights` has the intercept's row first."""
    hinges = _prune(table, responses, _grow(table, responses, pairs, knots))
    return {"hinges": hinges, "weights": np.linalg.lstsq(_basis(table, hinges), responses)[0]}


def _basis(table: Array, hinges: Array) -> Array:
    inputs, knots, signs = hinges.T
    return np.column_stack(
        [np.ones(len(table)), np.maximum(signs * (table[:, inputs.astype(int)] - knots), 0)]
    )


def _grow(table: Array, responses: Array, pairs: int, knots: int) -> Array:
    """Add the mirrored pair that lowers the error most, project it out of the others, and repeat."""
    places = np.quantile(table, (np.arange(knots) + 0.5) / knots, axis=0)
    offers = np.array([(j, knot, sign) for (_, j), knot in np.ndenumerate(places) for sign in (1, -1)])
    columns = _basis(table, offers)[:, 1:].T
    columns -= columns.mean(axis=1, keepdims=True)
    negligible = 1e-9 * len(table)
    chosen = []
    for _ in range(pairs):
        grouped = columns.reshape(-1, 2, len(table))
        products, fits = grouped @ grouped.swapaxes(1, 2), grouped @ responses
        gains = (fits * np.linalg.solve(products + negligible * np.eye(2), fits)).sum(axis=(1, 2))
        for k in 2 * gains.argmax() + np.arange(2):
            if (norm := columns[k] @ columns[k]) > negligible:
                chosen.append(k)
                columns -= np.outer(columns @ columns[k] / norm, columns[k])
    return offers[chosen]


def _prune(table: Array, responses: Array, hinges: Array) -> Array:
    """Drop the least useful hinge, one by one; keep the model with the best generalised cross-validation."""
    basis, n = _basis(table, hinges), len(table)
    products, fits = basis.T @ basis, basis.T @ responses
    kept, models = list(range(len(products))), []
    while True:
        inverse = np.linalg.pinv(products[np.ix_(kept, kept)], hermitian=True)
        weights = inverse @ fits[kept]
        error = max((responses**2).sum() - (weights * fits[kept]).sum(), 1e-9 * n)
        freedom = n - len(kept) - _KNOT_COST * (len(kept) - 1) / 2
        models.append((error / freedom**2 if freedom > 0 else np.inf, kept[1:]))
        if len(kept) == 1:
            return hinges[np.array(min(models)[1], dtype=int) - 1]
        del kept[1 + ((weights**2).sum(axis=1) / np.diag(inverse))[1:].argmin()]
