"""What a reader must know to trust a variable's indices, or to compare them with another program's."""

from collections.abc import Iterator

import numpy as np
from scipy.special import pdtrc

from assignable.specifications.capability.distribution import FEWEST_FOR_A_SHAPE
from assignable.specifications.capability.families import FAMILIES, NORMAL
from assignable.specifications.capability.sampling import Worth
from assignable.specifications.capability.study import Method, Study

_SURPRISING = 0.001


def study_notes(study: Study, told: Worth, method: Method) -> tuple[str, ...]:
    return (*_on_what_is_missing(study), *_on_shape(study, told, method), *_on_spread(study, told, method))


def _on_what_is_missing(study: Study) -> Iterator[str]:
    if study.pp is None:
        yield "With one limit there is no Cp, Cpm or Pp."
    if study.cpk is None:
        yield "It does not vary within subgroups, so it has no Cp, Cpk or Cpm."


def _on_shape(study: Study, told: Worth, method: Method) -> Iterator[str]:
    assert study.distribution and study.observed and study.expected
    fit, words = study.distribution, FAMILIES[study.distribution.family].words
    if not fit.plain:
        found = "Its values pile up at one end, so" if fit.family == NORMAL else "It is not normal, so"
        why = "As asked," if method.distribution else found
        yield f"{why} the indices and the expected ppm come from the percentiles of a {words} distribution."
        if study.spec.lower == 0 and np.nanmin(study.values) >= 0:
            yield "If it cannot be below 0, leave that limit out: it holds Ppk near 1 for any parts."
    elif study.count < FEWEST_FOR_A_SHAPE and not method.distribution:
        yield f"With under {FEWEST_FOR_A_SHAPE} values its shape cannot be told, so it is taken as normal."
    seen, expected = (each.total * study.count / 1e6 for each in (study.observed, study.expected))
    if fit.fits_badly(told.freedom + 1):
        yield (
            f"The {words} distribution fits it badly, so the indices and the expected ppm are rough. "
            "If it mixes machines or cavities, give --by."
        )
    elif seen and pdtrc(round(seen) - 1, expected) < _SURPRISING:
        yield "More values are out of specification than its distribution expects. Go by the ppm observed."


def _on_spread(study: Study, told: Worth, method: Method) -> Iterator[str]:
    assert study.sigma_overall
    if told.lag_one and study.stable and not method.textbook:
        instead = " Moving ranges would misjudge its spread, so Cp and Cpk use the overall sigma."
        yield (
            f"Its rows are autocorrelated (lag 1: {told.lag_one:.2f}), and the intervals allow for that."
            + instead * (study.estimator == "overall" and not method.estimator)
        )
    if (
        study.cpk
        and study.distribution
        and study.distribution.plain
        and method.is_customary(study.values, told)
    ):
        yield "Cp, Cpk and Cpm have the customary, slightly short intervals. See --intervals."
    if told.between and study.cpk and study.ppk and study.cpk.value > study.ppk.value:
        yield "Its subgroups differ by more than their own spread explains. Cpk leaves that out: go by Ppk."
    if study.coarse:
        yield (
            f"Its gauge is coarse: steps of {study.step:.3g}, or {study.step / study.sigma_overall:.2g} "
            "sigma. That makes the indices less sure."
        )
