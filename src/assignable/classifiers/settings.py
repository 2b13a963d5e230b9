"""The settings that trained classifiers share, and the check of any classifier's settings."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields
from itertools import product
from typing import Annotated, Any, Literal

from annotated_types import Gt, Interval

from assignable.classifiers.encodings.base import Encoding
from assignable.classifiers.encodings.registry import named_encoding
from assignable.errors import InputError

Count = Annotated[int, Gt(0)]
Positive = Annotated[float, Interval(gt=0, lt=float("inf"))]
Share = Annotated[float, Interval(gt=0, lt=1)]
Scaling = Literal["none", "standard", "root"]


@dataclass(frozen=True)
class LearnerSettings:
    """
    Attributes:
        encoding: what the model sees of a window; a name in `assignable.classifiers.encodings.registry`.
        scaling: "standard" gives each channel mean 0 and deviation 1; "root" first takes signed square
            roots, which tames the long tail of T².
        windows: train on at most so many windows, the first ones; None for all.
        search: setting -> values. Every combination is trained; the best on validation data is kept.
    """

    encoding: str = "t2"
    scaling: Scaling = "standard"
    windows: Count | None = None
    search: dict[str, list[Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        named_encoding(self.encoding)
        if self.search and not list(candidates(self)):
            raise InputError("search: give each setting at least one value.")

    @property
    def encodings(self) -> tuple[Encoding, ...]:
        """One for each input of the model."""
        return (named_encoding(self.encoding),)


@dataclass(frozen=True)
class NetworkSettings(LearnerSettings):
    """Adam on cross-entropy. The weights of the epoch with the least validation loss are kept.

    Attributes:
        schedule: "cosine" warms the learning rate up, then lowers it to zero by the last epoch.
        patience: stop after so many epochs without a better validation loss; None never stops early.
        min_batches: few windows are repeated within an epoch until they fill this many batches.
    """

    epochs: Count = 15
    batch_size: Count = 128
    learning_rate: Positive = 2e-3
    schedule: Literal["constant", "cosine"] = "cosine"
    patience: Count | None = None
    min_batches: Count = 16


def candidates(settings: LearnerSettings) -> Iterator[LearnerSettings]:
    """The settings at each point of their `search` grid."""
    for values in product(*settings.search.values()):
        point = dict(zip(settings.search, values, strict=True))
        yield checked(type(settings), asdict(settings) | point | {"search": {}})


def checked[S](kind: type[S], values: Mapping[str, Any]) -> S:
    """Build a settings dataclass from a user's values, or say which one is wrong."""
    if not values:
        return kind()
    from pydantic import TypeAdapter, ValidationError

    known = [f.name for f in fields(kind)]  # type: ignore[arg-type]
    if wrong := [name for name in values if name not in known]:
        raise InputError(f"There is no setting {wrong[0]!r}. Choose from: {', '.join(known) or 'none'}.")
    try:
        return TypeAdapter(kind).validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:
            raise InputError(str(first["ctx"]["error"])) from error
        raise InputError(f"{first['loc'][0]}: {first['msg']}, not {first['input']!r}.") from error
