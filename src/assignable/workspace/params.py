"""params.yaml: its schema, and one message for the first mistake in it."""

from datetime import date
from difflib import get_close_matches
from pathlib import Path, PurePath
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    create_model,
    model_validator,
)
from ruamel.yaml import YAML, YAMLError

from assignable import options
from assignable.errors import InputError

FORMAT = 2


def _inside(name: str) -> str:
    path = PurePath(name)
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise ValueError("must be a relative path without '..', so that DVC versions it with the workspace")
    return name


def _not_ours(name: str) -> str:
    if PurePath(name).parts[0] in ("build", "models", "reports") or name.startswith("."):
        raise ValueError("must be a folder of your own, not one that the pipeline writes")
    return name


def _rows(value: Any) -> Any:
    """A list, or ranges as the command takes them."""
    try:
        return options.ROWS.parse(value) if isinstance(value, str) else value
    except InputError as error:
        raise ValueError(str(error)) from error


Inside = Annotated[str, AfterValidator(_inside)]
# YAML takes a part's number for a number, and a period for a date.
Text = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, int | date) else value)]
Count = Annotated[int, Field(ge=1)]
Windows = Annotated[int, Field(ge=50, le=10_000_000)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


_TYPES: dict[options.Kind, Any] = {
    options.NAME: str,
    options.TEXT: Text,
    options.LIMITS: dict[str, Annotated[list[float | None], Field(min_length=2, max_length=3)]],
    options.FILE: Inside,
    options.NAMES: list[str],
    options.ROWS: Annotated[list[Count], BeforeValidator(_rows)],
    options.NUMBER: float,
    options.COUNT: Count,
    options.WHOLE: Annotated[int, Field(ge=0, lt=2**31)],
}


def _declared(section: str) -> Any:
    """A model of the declared options whose settings lie in this section. DVC needs those at the top."""
    fields: dict[str, Any] = {}
    for option in (*options.BASELINE, *options.FITTING, *options.SPECIFYING, *options.HEADING):
        parent, _, key = option.setting.rpartition(".")
        if parent == section:
            kind = _TYPES[option.kind] | None if option.default is None else _TYPES[option.kind]
            fields[key] = (kind, option.default if section else ...)
    return create_model(f"{section.title()}Options", __base__=Section, **fields)


_TopOptions: Any = _declared("")
_DataOptions: Any = _declared("data")
_MonitorOptions: Any = _declared("monitor")
_Report: Any = _declared("report")


class Given(Section):
    mean: list[float]
    covariance: list[list[float]]
    names: list[str] | None = None
    subgroup: Count = 1
    phi: float = 0.0


class Data(_DataOptions):
    folder: Annotated[Inside, AfterValidator(_not_ours)]
    baseline: Inside | None = None
    measurements: Inside | None = None
    layout: dict[str, Any] = Field(default_factory=dict)
    given: Given | None = None

    @property
    def part(self) -> tuple[int, int]:
        """How many rows are the baseline, of the file and of each group. Both are 0 if all are."""
        return self.baseline_rows or 0, self.baseline_each or 0

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.given and self.baseline:
            raise ValueError("has both `baseline` and `given`; set one of them to null")
        if self.baseline_rows and self.baseline_each:
            raise ValueError("has both `baseline_rows` and `baseline_each`; set one of them to null")
        if self.given and (named := sorted({"by", "counts", "size"} & set(self.layout))):
            raise ValueError(
                f"has both `given` and `layout.{named[0]}`; groups and counts are learned from a baseline"
            )
        if self.given and self.context:
            raise ValueError("has both `given` and `context`; context is learned from a baseline")
        return self


class Labelled(Section):
    windows: Inside | None
    test: Inside | None
    layout: dict[str, Any]
    share: Annotated[float, Field(gt=0, le=1)]
    folds: Annotated[int, Field(ge=2, le=20)]

    @property
    def alone(self) -> bool:
        return self.share == 1


class Generate(Section):
    window: Annotated[int, Field(ge=8, le=512)] = 32
    train: Windows = 48000
    validation: Windows = 3000
    test: Windows = 3000
    several: Annotated[float, Field(ge=0, le=1)] = 0.25
    max_values: Count = 4_000_000


class Monitor(_MonitorOptions):
    pass


class Retraining(Section):
    incoming: Inside = "incoming"
    min_rows: Annotated[int, Field(ge=8)] = 20
    min_growth: Annotated[float, Field(ge=0)] = 0.25
    max_rows: Annotated[int, Field(ge=8, le=5_000_000)] = 100_000
    max_shift: Annotated[float, Field(ge=0)] = 0.25
    max_spread: Annotated[float, Field(ge=1)] = 1.25
    tolerance: Annotated[float, Field(ge=0, le=1)] = 0.0


class Retention(Section):
    keep: Count = 2


class Execution(Section):
    workers: Count | None = None
    dask: Annotated[str, Field(pattern=r"^(local|(tcp|tls)://\S+)$")] | None = None


class Params(_TopOptions):
    """What dvc.yaml names has no default here, since DVC needs it in the file."""

    format: int
    name: Annotated[str, Field(pattern=r"^[a-z0-9]([a-z0-9_-]{0,48}[a-z0-9])?$")]
    data: Data
    labelled: Labelled
    generate: Generate
    encode: dict[str, Count]
    classifiers: Annotated[dict[str, dict[str, Any] | None], Field(min_length=1)]
    monitor: Monitor
    report: _Report = _Report()
    retraining: Retraining = Retraining()
    retention: Retention = Retention()
    execution: Execution = Execution()


def load_params(path: Path) -> Params:
    """Parsed as YAML 1.2, as DVC parses it, so that the two cannot read one file differently."""
    try:
        document = YAML(typ="safe").load(path)
    except YAMLError as error:
        raise InputError(f"{path.name} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(document, dict):
        raise InputError(f"{path.name} holds no settings.")
    if document.get("format") not in (1, FORMAT):
        raise InputError(
            f"{path.name} has format {document.get('format')!r}; this version reads up to {FORMAT}."
        )
    try:
        return Params.model_validate(document)
    except ValidationError as error:
        # A misspelt key also shows as a missing one, and the misspelling is the cause.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise InputError(f"{path.name}: {_explain(first)}") from error


def _explain(error: Any) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "missing":
        return f"{key} is missing."
    if error["type"] == "extra_forbidden":
        sections: list[type[BaseModel]] = [*Section.__subclasses__(), Data, Params]
        known = [name for section in sections for name in section.model_fields]
        close = [
            name for name in get_close_matches(str(error["loc"][-1]), known, 1) if name != error["loc"][-1]
        ]
        return f"there is no setting {key}." + "".join(f" Did you mean {name}?" for name in close)
    if error["type"] == "value_error":
        return f"{key} {error['ctx']['error']}."
    return f"{key}: {error['msg']}, not {error['input']!r}."
