"""What an incident means for the parts: whether any were out of specification, and when they will be."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.incidents.description import Describer
from assignable.incidents.incident import MAJOR, WEAK, Finding, Incident
from assignable.incidents.state import checking, rising_rows
from assignable.incidents.tracks import Episode
from assignable.specifications.forecast import forecast
from assignable.specifications.specs import Specs
from assignable.tables.table import Table


@dataclass(frozen=True, eq=False)
class Breaches:
    """For each variable, rising numbers of rows that held a value out of specification."""

    rows: Mapping[str, Array] = field(default_factory=dict)

    def extended(self, table: Table, specs: Specs, first_row: int) -> Breaches:
        rows = dict(self.rows)
        for name, spec in specs.in_force().items():
            below, above = spec.beyond(table.values[..., table.names.index(name)])
            if len(new := np.flatnonzero((below | above).any(axis=1))):
                rows[name] = np.concatenate([rows.get(name, new[:0]), first_row + new])
        return Breaches(rows)

    def thinned(self, ends: Array) -> Breaches:
        """The last one up to each of these rows, which tells of any stretch that ends there."""
        last = {name: np.unique(rows.searchsorted(ends, "right")) - 1 for name, rows in self.rows.items()}
        return Breaches({name: self.rows[name][at[at >= 0]] for name, at in last.items()})

    def during(self, finding: Finding) -> bool:
        rows = self.rows.get(finding.name, np.zeros(0))
        return bool(((rows >= finding.onset_row) & (rows <= (finding.end_row or np.inf))).any())

    def to_state(self) -> dict[str, Any]:
        """Its part in a stream's state."""
        return {"out_of_spec": {name: rows.tolist() for name, rows in self.rows.items()}} if self.rows else {}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Breaches:
        with checking():
            saved = state.get("out_of_spec", {})
            return cls({name: rising_rows(rows, state["rows"]) for name, rows in saved.items()})


def with_consequences(
    incident: Incident,
    episode: Episode,
    describer: Describer,
    times: Mapping[int, Any],
    specs: Specs,
    breaches: Breaches,
) -> Incident:
    """A weak incident stays as it is: a bad part is no evidence that the process has changed."""
    if incident.severity == WEAK:
        return incident
    own = specs.in_force()

    def judged(finding: Finding) -> Finding:
        reaches = (
            forecast(finding, own[finding.name], episode, describer, times) if finding.name in own else None
        )
        return replace(finding, out_of_spec=breaches.during(finding), reaches_limit=reaches)

    findings = tuple(map(judged, incident.variables))
    major = any(finding.out_of_spec for finding in findings)
    return replace(incident, variables=findings, severity=MAJOR if major else incident.severity)
