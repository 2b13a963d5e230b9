"""The processes of a baseline that has groups."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from assignable.arrays import Array, load_arrays, save_arrays
from assignable.errors import InputError
from assignable.process.health import BaselineHealth
from assignable.process.model import Process


@dataclass(frozen=True, eq=False)
class Processes:
    """One process, or one for each group.

    Attributes:
        largest: the only one, or that of the group with most rows. Classifiers are trained on it.
        left_out: why each of the other groups has no process.
    """

    largest: Process
    groups: Mapping[str, Process] = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, groups: Mapping[str, Process], left_out: Mapping[str, str]) -> Processes:
        return cls(max(groups.values(), key=lambda process: process.health.used), groups, left_out)

    @property
    def all(self) -> list[Process]:
        return list(self.groups.values()) or [self.largest]

    def save(self, path: str | Path) -> None:
        if not self.groups:
            return self.largest.save(path)
        names = json.dumps({"groups": list(self.groups), "left_out": self.left_out})
        parts = enumerate(process.to_arrays() for process in self.groups.values())
        return save_arrays(
            path,
            {"groups": np.array(names)} | {f"{at}/{key}": part[key] for at, part in parts for key in part},
        )

    @classmethod
    def load(cls, path: str | Path) -> Processes:
        if "groups" not in (arrays := load_arrays(path)):
            return cls(Process.from_arrays(arrays))
        names = json.loads(str(arrays.pop("groups")))
        parts: list[dict[str, Array]] = [{} for _ in names["groups"]]
        for key, value in arrays.items():
            at, _, name = key.partition("/")
            parts[int(at)][name] = value
        return cls.of(
            dict(zip(names["groups"], map(Process.from_arrays, parts), strict=True)), names["left_out"]
        )


def estimate_groups(members: Mapping[str, Array], estimate: Callable[[Array], Process]) -> Processes:
    """`members` are each group's rows, from which `estimate` learns it. Notes count rows among all."""
    groups, left_out = {}, {}
    for name, rows in members.items():
        try:
            process = estimate(rows)
        except InputError as error:
            left_out[name] = str(error)
        else:
            groups[name] = replace(process, health=_renumbered(process.health, rows))
    if not groups:
        name, reason = next(iter(left_out.items()))
        raise InputError(
            f"No group has a baseline to learn from. Group {name}: {reason} --by none pools the groups."
        )
    return Processes.of(groups, left_out)


def _renumbered(health: BaselineHealth, rows: Array) -> BaselineHealth:
    def among_all(numbers: Iterable[int]) -> tuple[int, ...]:
        return tuple(int(rows[number - 1]) + 1 for number in numbers)

    return replace(
        health,
        outliers=among_all(health.outliers),
        excluded=among_all(health.excluded),
        unstable=tuple(
            (among_all([first])[0], among_all([last])[0], name) for first, last, name in health.unstable
        ),
    )
