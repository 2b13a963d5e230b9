"""What a change in a history means for the parts. The rules are those of a diagnosis."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from assignable import constants
from assignable.diagnoser.review.changes import Event
from assignable.diagnoser.review.variables import Variable
from assignable.incidents.incident import MAJOR, WEAK, Finding, Forecast
from assignable.likelihood.segment.series import Noise, Series
from assignable.process.autoregression import autocorrelations
from assignable.specifications.forecast import dated, rows_to_reach
from assignable.specifications.specs import Spec
from assignable.tables.table import Table


def with_consequences(
    event: Event, table: Table, variables: Mapping[str, Variable], specs: Mapping[str, Spec]
) -> Event:
    """The event's rows are those of the table."""

    def judged(finding: Finding) -> Finding:
        if not (spec := specs.get(finding.name)):
            return finding
        values = table.values[finding.onset_row - 1 : finding.end_row, :, table.names.index(finding.name)]
        ahead = _forecast(finding, spec, variables[finding.name], table)
        return replace(finding, out_of_spec=bool(np.any(spec.beyond(values))), reaches_limit=ahead)

    if event.severity == WEAK:
        return event
    findings = tuple(map(judged, event.variables))
    major = any(finding.out_of_spec for finding in findings)
    return replace(event, variables=findings, severity=MAJOR if major else event.severity)


def _forecast(finding: Finding, spec: Spec, variable: Variable, table: Table) -> Forecast | None:
    course, up = variable.course, finding.direction == "up"
    limit, sign = (spec.upper, 1) if up else (spec.lower, -1)
    if finding.pattern != "trend" or finding.end_row or limit is None or course is None:
        return None
    # What is reviewed of a count or a running total is not in the units of its limits.
    if variable.counted or variable.total:
        return None
    start, lags = int(course.level.edges[-2]), course.memory.reflection
    own, unit = course.series[start:][course.usual[start:]], course.deviation_at(start)
    noise = Noise(autocorrelations(lags, constants.ROWS_AFTER)[:, 0], len(lags))
    if (ahead := rows_to_reach(Series(own.rows, sign * (own.values - limit) / unit), noise, 0.0)) is None:
        return None
    first, last = own.rows[[0, -1]].tolist()
    return dated(limit, ahead, (first + 1, table.time_at(first)), (last + 1, table.time_at(last)))
