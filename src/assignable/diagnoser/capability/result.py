"""What a study of capability returns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from assignable.diagnoser.reported import Reported
from assignable.errors import InputError
from assignable.incidents.wording import figure
from assignable.process.estimation import FEWEST_ROWS
from assignable.specifications.capability.indices import CONFIDENCE
from assignable.specifications.capability.study import Study
from assignable.tables.names import listed
from assignable.tables.table import Table, group_key

_MOST_NAMED = 4


@dataclass(frozen=True, eq=False, repr=False)
class Capability(Reported):
    """`variables` has a study for each variable in each group. Take one as `result["width"]`, or with groups
    as `result["width", "3"]`. `rows` is how many of the table's were studied."""

    table: Table
    rows: int
    variables: tuple[Study, ...]
    required: float
    textbook: bool
    notes: tuple[str, ...]

    def __getitem__(self, key: str | tuple[str, Any]) -> Study:
        name, group = (key, None) if isinstance(key, str) else (key[0], group_key(str(key[1])))
        for study in self.variables:
            if (study.name, study.group and group_key(study.group)) == (name, group):
                return study
        raise InputError(f"There is no study of {key!r}. There are those of {_labels(self.variables, 12)}.")

    @property
    def stable(self) -> bool | None:
        """None if none is unstable, but some cannot be judged."""
        return _all([study.stable for study in self.variables if study.count])

    @property
    def capable(self) -> bool | None:
        """None if that is not shown either way. Counts have no part in it."""
        return _all([study.capable(self.required) for study in self._measured] or [None])

    @cached_property
    def ranked(self) -> list[Study]:
        """Those that are not stable, and then by Ppk, the lowest first."""
        return sorted(self.variables, key=lambda study: (study.stable is not False, _ppk(study)))

    @property
    def _measured(self) -> list[Study]:
        return sorted((study for study in self.variables if study.count and not study.rate), key=_ppk)

    @property
    def on_stability(self) -> str:
        studied = [study for study in self.variables if study.count]
        if unstable := [study for study in self.ranked if study.stable is False]:
            why = "; ".join(f"for {study.label}, {study.instability}" for study in unstable[:_MOST_NAMED])
            more = f"; and {len(unstable) - _MOST_NAMED:,} more" * (len(unstable) > _MOST_NAMED)
            said = f"Not stable: {why}{more}. The figures then describe these rows, and predict no others."
        elif unknown := [study for study in studied if study.stable is None]:
            said = (
                f"Stability is not known: it takes {FEWEST_ROWS} rows that vary to judge {_labels(unknown)}."
            )
        else:
            names = listed([*dict.fromkeys(study.name for study in studied)], _MOST_NAMED)
            said = f"Stable: no sign of a change in {names}{', in any group' * bool(studied[0].group)}."
        unit = "subgroups" if self.table.values.shape[1] > 1 else "rows"
        part = f" As asked, only {self.rows:,} of the {len(self.table):,} {unit} are studied."
        return said + part * (self.rows < len(self.table))

    @property
    def on_capability(self) -> str:
        rates = [f"{study.label} is {rate_in_words(study)}" for study in self.ranked if study.rate]
        counted = f"The rate of {listed(rates, _MOST_NAMED)}." * bool(rates)
        if not (measured := self._measured):
            return f"Counts have no Cp: {counted.replace('The', 'the', 1)}"
        first, *rest = (study for study in measured if study.capable(self.required) is self.capable)
        found, need = f"Ppk of {first.label} is {first.ppk}", f"the required {self.required:g}"
        if self.capable:
            said = f"Capable: {found}, above {need}.{' That is the lowest.' * bool(rest)}"
        elif self.capable is False:
            said = f"Not capable: {found}, below {need}."
        elif first.ppk is None:
            said = f"Not shown to be capable: there is no Ppk of {first.label}."
        else:
            why = (
                f"more data must tell if it reaches {need}" if first.stable else "that needs a stable process"
            )
            said = f"Not shown to be capable: {found}, but {why}."
        also = f" The same verdict holds for {_labels(rest)}." * bool(rest and not self.capable)
        return f"{said}{also} {counted}".rstrip()

    @property
    def verdict(self) -> str:
        return f"{self.on_stability} {self.on_capability}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "stable": self.stable,
            "capable": self.capable,
            "verdict": self.verdict,
            "required": self.required,
            "confidence": CONFIDENCE,
            "rows": self.rows,
            "notes": list(self.notes),
            "variables": [study.to_dict(self.required) for study in self.variables],
        }

    def _page(self, **heading: str | None) -> str:
        from assignable.report.capability import render_capability

        return render_capability(self, page=True, **heading)

    def _repr_html_(self) -> str:
        from assignable.report.capability import render_capability

        return render_capability(self, page=False)

    def __repr__(self) -> str:
        return f"{self.on_stability}\n{self.on_capability}"


def rate_in_words(study: Study) -> str:
    assert study.rate is not None
    value, lower, upper = (ppm(1e6 * each) if study.defectives else figure(each) for each in study.rate)
    return f"{value} {'ppm' if study.defectives else 'a unit'} ({lower} to {upper})"


def ppm(value: float) -> str:
    """No data supports a finer figure than a hundredth of a part in a million."""
    return (
        "0"
        if not value
        else "under 0.01"
        if value < 0.01
        else f"{value:,.0f}"
        if value >= 10
        else f"{value:.2g}"
    )


def _ppk(study: Study) -> float:
    return study.ppk.value if study.ppk else math.inf


def _all(answers: list[bool | None]) -> bool | None:
    return False if False in answers else None if None in answers else True


def _labels(studies: Sequence[Study], most: int = _MOST_NAMED) -> str:
    return listed([study.label for study in studies], most)
