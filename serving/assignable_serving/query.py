"""The query of /report: the options of `assignable diagnose` that suit an upload, under the same names."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from assignable import options
from assignable.errors import InputError
from assignable.tables.read import Upload

_LONGEST_NAME = 255
_FILE_NAME = options.Option("name", options.NAME, "the file's name")

FITTING = tuple(option for option in options.FITTING if option.label)
WITH_BASELINE = (*options.MEANINGS, *FITTING)
"""These need a baseline in the file, since the served model has its own."""
PASTED_SPECS = replace(
    options.SPECS,
    kind=options.Kind(
        lambda text: Upload("the table of specifications", text.encode(errors="replace")), "TEXT"
    ),
    help=f"the text of {options.SPECS.help}",
    label="Or paste a table of them",
    example="variable,LSL,USL",
)
"""The table itself, since an upload may not name a file on the server."""
REVIEW = options.Option(
    "review", options.NAME, "judge the file by its own history, with no baseline", choices={"true": "true"}
)
OPTIONS = (
    *(REVIEW, options.STAGE),
    *(_FILE_NAME, *options.BASELINE, *WITH_BASELINE, *options.READING),
    *(options.SPEC, PASTED_SPECS, *options.HEADING),
)


def parse(query: Mapping[str, str]) -> dict[str, Any]:
    known, values = {option.name: option for option in OPTIONS}, {"name": "upload"}
    for name, text in query.items():
        if name not in known:
            raise InputError(f"There is no option {name!r}. Choose from: {', '.join(known)}.")
        try:
            values[name] = known[name].parse_all(query.getlist(name) if hasattr(query, "getlist") else [text])
        except InputError as error:
            raise InputError(f"{name} {error}.") from error
    if len(values["name"]) > _LONGEST_NAME:
        raise InputError(f"name may have at most {_LONGEST_NAME} characters.")
    return values


def parameters() -> list[dict[str, Any]]:
    """As OpenAPI describes them."""
    return [
        {
            "name": option.name,
            "in": "query",
            "description": f"With a baseline or a review: {option.help}"
            if option in WITH_BASELINE
            else option.help,
            "schema": {"type": option.kind.json_type}
            | ({"enum": [*option.choices]} if option.choices else {}),
        }
        for option in OPTIONS
    ]
