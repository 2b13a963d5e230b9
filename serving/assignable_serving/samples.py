"""Made-up measurements in the served model's own columns, for the examples and to warm a worker up."""

from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.diagnoser.groups.model import GroupedDiagnoser
from assignable.diagnoser.model import Diagnoser
from assignable.faults.scenario import Disturbance, Scenario, simulate
from assignable.tables.groups import labels_of
from assignable.tables.subgroups import across_columns
from assignable.tables.table import ONE_TO_A_ROW

_STEPS = 12


def windows(diagnoser: Diagnoser) -> dict[str, Any]:
    """The arguments of `classify` for one window, in which the first variable shifts up half way."""
    parts = _columns(diagnoser, diagnoser.classifier.window or _STEPS)
    names = diagnoser.columns.as_read if diagnoser.process.expectation else diagnoser.process.names
    values = np.stack([parts[name] for name in names], axis=2)
    group = {"group": diagnoser.largest} if isinstance(diagnoser, GroupedDiagnoser) else {}
    return {"windows": [(values if diagnoser.process.subgroup > 1 else values[:, 0]).tolist()], **group}


def rows(diagnoser: Diagnoser, steps: int = _STEPS) -> list[dict[str, Any]]:
    """The first steps of the same shift, as a client would send them."""
    process, layout = diagnoser.process, diagnoser.layout
    parts = {name: column[:steps] for name, column in _columns(diagnoser, _STEPS).items()}
    if layout.subgroup == ONE_TO_A_ROW:
        names, positions = across_columns(layout.columns)
        columns = {
            layout.columns[position]: parts[names[j]][:, part % process.subgroup]
            for (part, j), position in np.ndenumerate(positions)
        }
    else:
        columns = {name: parts[name].ravel() for name in layout.columns}
        if isinstance(layout.subgroup, str):
            columns[layout.subgroup] = np.arange(1, steps + 1).repeat(process.subgroup)
    cells = zip(*(column.tolist() for column in columns.values()), strict=True)
    group = labels_of(diagnoser.largest, layout.by or ()) if isinstance(diagnoser, GroupedDiagnoser) else {}
    return [group | dict(zip(columns, row, strict=True)) for row in cells]


def _columns(diagnoser: Diagnoser, steps: int) -> dict[str, Array]:
    """Each column that the model reads (time, subgroup), with context at its mean."""
    process, expectation = diagnoser.process, diagnoser.process.expectation
    values = np.moveaxis(_shifted(diagnoser, steps), 2, 0)
    parts = dict.fromkeys(diagnoser.columns.as_read, 0 * values[0]) | dict(
        zip(process.names, values, strict=True)
    )
    for tie in process.ties:
        parts[tie.name] = tie.intercept + tie.slope * parts[tie.source or process.names[0]]
    for j in expectation.totals:
        parts[process.columns[j]] = parts[process.columns[j]].cumsum(axis=0)
    if expectation.context:
        parts |= {
            name: mean + 0 * values[0]
            for name, mean in zip(expectation.context_names, expectation.context.centre, strict=True)
        }
    if counts := expectation.counts:
        size, deviations = np.ceil(counts.usual_size), counts.deviation(counts.usual_size)
        for at, column in enumerate(counts.columns):
            rates = counts.rate[at] + deviations[at] * parts[name := process.names[column]]
            parts[name] = np.round(size * rates.clip(0, 1 if counts.defectives[at] else None))
        parts[counts.size_name] = size + 0 * values[0]
    return parts


def _shifted(diagnoser: Diagnoser, steps: int) -> Array:
    process = diagnoser.process
    shift = Disturbance("shift", 6 * np.eye(len(process.names))[0], onset=steps // 2 + 1)
    values = simulate(Scenario(process, (shift,)), runs=1, rows=steps)[0]
    decimals = 2 - np.floor(np.log10(process.sigma)).astype(int)
    return np.stack([values[..., j].round(places) for j, places in enumerate(decimals)], axis=-1)
