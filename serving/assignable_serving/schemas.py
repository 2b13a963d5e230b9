"""The requests that the service takes."""

from typing import Annotated, Any, Self

import anyio.to_thread
import bentoml
from pydantic import ConfigDict, Field, GetPydanticSchema, ValidationError
from pydantic_core import core_schema
from starlette.requests import Request

# Work on a body up to this size takes about as long as handing it to a thread would.
SMALL_BODY = 2**17


def _one_of(choices: list[Any], expected: str) -> GetPydanticSchema:
    """A union with one message: pydantic would give one for each of its members."""
    union = core_schema.union_schema(
        choices,
        mode="left_to_right",
        custom_error_type="value",
        custom_error_message=f"Input should be {expected}",
    )
    return GetPydanticSchema(lambda _source, _handler: union)


_NUMBER = core_schema.float_schema(allow_inf_nan=False, strict=True)
_SCALARS = [
    core_schema.int_schema(ge=-(2**53), le=2**53, strict=True),
    _NUMBER,
    core_schema.str_schema(strict=True),
    core_schema.none_schema(),
    core_schema.bool_schema(strict=True),
]
Cell = Annotated[Any, _one_of(_SCALARS, "a finite number, a text, or null for a missing value")]
NumberOrPart = Annotated[Any, _one_of([_NUMBER, core_schema.list_schema(_NUMBER)], "a finite number")]
SOME = Field(min_length=1, fail_fast=True)
Rows = Annotated[list[dict[str, Cell]], SOME]


class JsonRequest(bentoml.IODescriptor):
    model_config = ConfigDict(extra="forbid")

    @classmethod
    async def from_http_request(cls, request: Request, serde: Any) -> Self:
        """The body is JSON whatever its Content-Type says: BentoML's other formats are not offered."""
        body = await request.body()
        try:
            if len(body) <= SMALL_BODY:
                return cls.model_validate_json(body)
            return await anyio.to_thread.run_sync(cls.model_validate_json, body)
        except ValidationError as error:
            # BentoML answers 400 with "1 validation error for TITLE", so the title names the cause.
            first = {"type": "value_error", "loc": error.errors()[0]["loc"], "input": None}
            details: Any = [{**first, "ctx": {"error": error.errors()[0]["msg"]}}]
            raise ValidationError.from_exception_data(_first_cause(error), details) from None


class DiagnoseRequest(JsonRequest):
    rows: Rows = Field(description="One object a measurement, in time order. Columns are matched by name.")


class MonitorRequest(DiagnoseRequest):
    state: str | None = Field(None, description="The state in the last answer; null starts a stream.")


class ClassifyRequest(JsonRequest):
    windows: Annotated[list[Annotated[list[Annotated[list[NumberOrPart], SOME]], SOME]], SOME] = Field(
        description="Windows of one length, as [window][row][variable] with the variables in the order of "
        "/model. With subgroups: [window][row][part][variable]."
    )
    group: str | None = Field(None, description="Which group the windows are of, if the model has groups.")


def _first_cause(error: ValidationError) -> str:
    """The first fault in words, with positions counted from 1: "rows #3, ID1: Input should be ..."."""
    fault = error.errors(include_input=False, include_url=False)[0]
    place = "".join(f" #{part + 1}" if isinstance(part, int) else f", {part}" for part in fault["loc"])
    return f"{place.removeprefix(', ') or 'the body'}: {fault['msg']}"
