"""The capability of a count. It has no Cp: its rate is the answer."""

import numpy as np
from scipy.special import betaincinv, chdtrc, gammaincinv

from assignable.arrays import Array
from assignable.specifications.capability.indices import TAILS, Estimate
from assignable.specifications.capability.study import Ppm, Study, observed_ppm
from assignable.specifications.specs import Spec
from assignable.tables.counts import counts_units

_SIGNIFICANT = 0.05


def study_count(name: str, spec: Spec, numbers: Array, counts: Array, size: Array | float | None) -> Study:
    """Clopper and Pearson's interval for a share, and Garwood's for defects; wider if the rows vary more."""
    sizes = np.broadcast_to(1.0 if size is None else size, counts.shape)
    seen = np.isfinite(counts) & (sizes > 0)
    counts, sizes = counts[seen], sizes[seen]
    if not len(counts):
        return Study(name, spec, numbers[seen], counts[:, None], 0, notes=("It has no values.",))
    named = counts_units(name)
    defectives = bool((size is not None if named is None else named) and (counts <= sizes).all())
    rate, notes = (
        float(counts.sum() / sizes.sum()),
        ["It is a count, so it has a rate in place of Cp and Cpk."],
    )
    squares = float(np.sum((counts - rate * sizes) ** 2 / sizes) / (rate * (1 - rate * defectives) or 1))
    extra = 1.0
    if len(counts) > 1 and chdtrc(len(counts) - 1, squares) < _SIGNIFICANT:
        extra = squares / (len(counts) - 1)
        notes.append(
            f"Its rows vary {extra**0.5:.2g} times as much as chance gives, and its interval allows for that."
        )
    found, units = counts.sum() / extra, sizes.sum() / extra
    if defectives:
        ends = betaincinv([found, found + 1], [units - found + 1, units - found], TAILS)
    else:
        ends = gammaincinv([found, found + 1], TAILS) / units
    # Roots steady the variance, and the noise keeps a rare count from being a jump.
    scores = np.sqrt(counts + np.random.default_rng(0).random(len(counts))) - np.sqrt(rate * sizes + 0.5)
    return Study(
        name,
        spec,
        numbers[seen],
        (counts / sizes)[:, None],
        len(counts),
        scores[:, None],
        observed=observed_ppm(spec, counts) if spec else Ppm(0.0, 1e6 * rate) if defectives else None,
        rate=Estimate(rate, float(ends[0]) if found else 0.0, 1.0 if np.isnan(ends[1]) else float(ends[1])),
        defectives=defectives,
        notes=(
            *notes,
            *["Its limits hold for each row's count, so the ppm observed are of rows."] * bool(spec),
        ),
    )
