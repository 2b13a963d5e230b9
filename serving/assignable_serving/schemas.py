"""The requests that the service takes."""

import argparse
import csv
from typing import Annotated, Any, Self

import anyio.to_thread
import bentoml
from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, ValidationError
from pydantic_core import core_schema
from starlette.requests import Request

from assignable.cli.options import add_table_options, table_options
from assignable.errors import InputError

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
            raise ValidationError.from_exception_data(first_cause(error), details) from None


class DiagnoseRequest(JsonRequest):
    rows: Rows = Field(description="One object a measurement, in time order. Columns are matched by name.")


class MonitorRequest(DiagnoseRequest):
    state: str | None = Field(None, description="The state in the last answer; null starts a stream.")


class ClassifyRequest(JsonRequest):
    windows: Annotated[list[Annotated[list[Annotated[list[NumberOrPart], SOME]], SOME]], SOME] = Field(
        description="Windows of one length, as [window][row][variable] with the variables in the order of "
        "/model. With subgroups: [window][row][part][variable]."
    )


class ReportQuery(BaseModel):
    """The options of `assignable diagnose` that make sense for an upload, under the same names."""

    model_config = ConfigDict(extra="forbid")

    name: str = Field("upload", max_length=255, description="The file's name.")
    baseline_rows: int | None = Field(None, ge=1, description="Judge by these first rows, not by the model.")
    arl0: float | None = Field(None, description="With baseline_rows: mean rows between false alarms.")
    columns: str | None = Field(None, description="With baseline_rows: the columns to monitor, as a,b.")
    time: str | None = Field(None, description="The column that says when.")
    subgroup: str | None = Field(None, description="A column that names the subgroup, a size, or 'rows'.")
    sheet: str | None = Field(None, description="The sheet of a workbook.")
    header_row: int | None = Field(None, description="The line with the names; 0 if none has.")
    delimiter: str | None = Field(None, description="What separates cells: a character, 'tab' or 'space'.")
    decimal: str | None = Field(None, description="The decimal mark, '.' or ','.")
    encoding: str | None = Field(None, description="For text that is not Unicode, such as cp1252.")
    dates: str | None = Field(None, description="The order of day, month and year: dmy, mdy or ymd.")
    order: str | None = Field(None, description="'file' takes rows as they stand; 'time' sorts them.")
    missing: str | None = Field(None, description="More words or numbers that mean 'no value', as a,b.")

    def reader_options(self) -> dict[str, Any]:
        """Read by the command's own parser, so that an option means the same in both places."""
        parser = argparse.ArgumentParser(exit_on_error=False)
        add_table_options(parser)
        given = self.model_dump(exclude={"name", "baseline_rows", "arl0"}, exclude_none=True)
        try:
            words = [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]
            return table_options(parser.parse_args(words))
        except (argparse.ArgumentError, csv.Error) as error:
            raise InputError(str(error)) from None


def first_cause(error: ValidationError) -> str:
    """The first fault in words, with positions counted from 1: "rows #3, ID1: Input should be ..."."""
    fault = error.errors(include_input=False, include_url=False)[0]
    place = "".join(f" #{part + 1}" if isinstance(part, int) else f", {part}" for part in fault["loc"])
    return f"{place.removeprefix(', ') or 'the body'}: {fault['msg']}"
