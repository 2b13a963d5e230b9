"""Whether a variable was stable over its whole history, as a review would say."""

from dataclasses import replace

import numpy as np

from assignable.diagnoser.review.part import Part, review_part
from assignable.incidents.incident import leading_among
from assignable.process.estimation import FEWEST_ROWS
from assignable.specifications.capability.study import Study
from assignable.tables.table import Layout, Table

_WORDS = {
    "shift": "its level changed near",
    "trend": "it is trending from",
    "variance": "its spread changed near",
    "frozen": "it repeats one value from",
}


def judged(study: Study, peers: int) -> Study:
    """With whether it was stable. `peers` studies share the false alarms."""
    if study.scores is None or len(study.rows) < FEWEST_ROWS:
        return study
    names, size = (study.name,), study.scores.shape[1]
    table = Table(study.scores[..., None], names, Layout.plain(names, size))
    part = Part(table, study.rows, *review_part(table, np.zeros(len(table), dtype=bool), (), None, peers))
    if part.variables[0].total:
        return replace(study, stable=False, instability="it only ever moves one way")
    if not (events := leading_among(part.events)):
        return replace(study, stable=True if part.checked else None)
    first = events[0]
    words = _WORDS.get(first.pattern, "it began to swing near")
    if first.kind != "change":
        words = f"it is far from its usual {'spread' if first.pattern == 'variance' else 'level'} at"
    return replace(
        study, stable=False, instability=f"{words} {'subgroup' if size > 1 else 'row'} {first.onset_row:,}"
    )
