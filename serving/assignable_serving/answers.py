"""What each endpoint answers, given the model. Nothing here knows of HTTP."""

from typing import Any

import numpy as np

import assignable
from assignable.diagnoser.model import Diagnoser
from assignable.diagnoser.stream import Stream
from assignable.errors import InputError, StaleStateError
from assignable.options import ARL0, BASELINE, CONTEXT, HEADING, LAYOUT, SPECIFYING, STAGE, given
from assignable.report.html import render_report
from assignable.report.review import render_review
from assignable.tables.read import Upload, read_like, read_table
from assignable_serving import query
from assignable_serving import state as states

Answer = dict[str, Any]
Rows = list[dict[str, Any]]

MODEL_CHANGED = "A new model was promoted. It has taken the stream over, and judges it from these rows on."


def diagnose(diagnoser: Diagnoser, rows: Rows) -> Answer:
    return diagnoser.diagnose(rows).to_dict()


def monitor(diagnoser: Diagnoser, rows: Rows, state: str | None, origin: str) -> Answer:
    stream, taken_over = _resume(diagnoser, state, origin)
    result = stream.update(rows)
    answer = result.to_dict()
    if taken_over:
        answer["notes"] = [MODEL_CHANGED, *answer["notes"]]
    return answer | {
        "first_row": result.first_row,
        "scores": result.score.tolist(),
        "limit": np.asarray(result.limit).tolist(),
        "alarms": result.alarm.tolist(),
        "model": diagnoser.fingerprint,
        "model_changed": taken_over,
        "state": states.pack(stream.state(), origin),
    }


def _resume(diagnoser: Diagnoser, packed: str | None, origin: str) -> tuple[Stream, bool]:
    """A state from this service's earlier champion is taken over. One from another service's model is a
    client's mistake, which would put one process's history under another's rows."""
    if packed is None:
        return diagnoser.stream(), False
    state, made_at = states.unpack(packed)
    try:
        return diagnoser.stream(state), False
    except StaleStateError:
        if made_at != origin:
            raise states.foreign_state() from None
        return diagnoser.take_over(state), True


def classify(diagnoser: Diagnoser, windows: list[Any], group: str | None = None) -> Answer:
    columns = diagnoser.name_windows(windows, group)
    entries = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    return {"windows": entries, "model": diagnoser.fingerprint}


def report(diagnoser: Diagnoser, content: bytes, asked: dict[str, Any]) -> str:
    """`asked` is a parsed query."""
    upload, layout, baseline = Upload(asked["name"], content), given(LAYOUT, asked), given(BASELINE, asked)
    specs, heading = given(SPECIFYING, asked), given(HEADING, asked)
    if "review" in asked or "stage" in asked:
        if unused := [*baseline, *given([ARL0], asked)]:
            raise InputError(f"A review has no baseline, so it takes no {unused[0]}.")
        review = assignable.review(upload, **layout, **specs, **given((STAGE, CONTEXT), asked))
        return render_review(review, **heading)
    if not baseline:
        if fixed := given(query.WITH_BASELINE, asked):
            raise InputError(
                f"Options such as {min(fixed)} need baseline_rows or review: the served model has its own."
            )
        table = read_like(upload, diagnoser.layout, **layout)
        return render_report(diagnoser.with_specs(**specs).diagnose(table), **heading)
    table = read_table(upload, context=asked.get("context"), **layout, **baseline)
    own = assignable.fit(table, **baseline, **specs, **given(query.FITTING, asked))
    return render_report(own.diagnose(table, **baseline), **heading)
