"""The OpenAPI description, with the served model's own columns and examples that work when sent."""

from typing import Any

import yaml

import assignable
from assignable.diagnoser.model import Diagnoser
from assignable_serving import answers, query, samples, settings
from assignable_serving.pages import STATIC
from assignable_serving.schemas import (
    ClassifyRequest,
    DiagnoseRequest,
    JsonRequest,
    MonitorRequest,
)


def describe(diagnoser: Diagnoser, origin: str) -> dict[str, Any]:
    spec: dict[str, Any] = yaml.safe_load((STATIC / "openapi.yaml").read_text(encoding="utf-8"))
    spec["info"]["version"] = assignable.__version__
    if settings.token():
        spec["security"] = [{"token": []}]
    batch = {"rows": samples.rows(diagnoser)}
    start: dict[str, Any] = {"rows": samples.rows(diagnoser, steps=1), "state": None}
    windows = samples.windows(diagnoser)
    examples: list[tuple[str, type[JsonRequest], dict[str, Any], answers.Answer]] = [
        ("/diagnose", DiagnoseRequest, batch, answers.diagnose(diagnoser, **batch)),
        ("/monitor", MonitorRequest, start, answers.monitor(diagnoser, **start, origin=origin)),
        ("/classify", ClassifyRequest, windows, answers.classify(diagnoser, **windows)),
    ]
    for path, kind, request, answer in examples:
        schema = kind.model_json_schema()
        if "rows" in request:
            schema["properties"]["rows"]["items"] |= _columns(diagnoser)
        if "state" in answer:
            answer["state"] = answer["state"][:40] + "..."
        operation = spec["paths"][path]["post"]
        content = {"application/json": {"schema": schema, "example": request}}
        operation["requestBody"] = {"required": True, "content": content}
        operation["responses"]["200"]["content"]["application/json"]["example"] = answer
    spec["paths"]["/report"]["post"]["parameters"] = query.parameters()
    return spec


def _columns(diagnoser: Diagnoser) -> dict[str, Any]:
    names = list(diagnoser.layout.columns)
    numbers = {name: {"type": ["number", "null"]} for name in names}
    if diagnoser.layout.long:
        return {"properties": numbers}  # Its rows may also be lines in long form.
    return {"required": [*names, *(diagnoser.layout.by or ())], "properties": numbers}
