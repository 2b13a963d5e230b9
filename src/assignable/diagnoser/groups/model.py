"""A Diagnoser for several groups, each a process of its own."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

from assignable.classifiers.base import Classifier
from assignable.classifiers.borrowed import Borrowed
from assignable.diagnoser.groups.result import GroupedResult
from assignable.diagnoser.groups.stream import GroupedStream, Roster
from assignable.diagnoser.model import Diagnoser
from assignable.errors import InputError
from assignable.process.groups import Processes
from assignable.process.likeness import alike
from assignable.specifications.specs import NO_SPECS, Specs
from assignable.tables.names import by_note, listed, quoted
from assignable.tables.table import Layout, baseline_steps, group_key


@dataclass(frozen=True, eq=False, repr=False)
class GroupedDiagnoser(Diagnoser):
    """Its own process, monitor and limit are those of its largest group.

    Attributes:
        groups: a Diagnoser for each group that has a baseline.
        left_out: why each of the others has none.
    """

    groups: Mapping[str, Diagnoser] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        members: Mapping[str, Diagnoser],
        left_out: Mapping[str, str],
        layout: Layout,
        trained: Classifier | None = None,
        specs: Specs = NO_SPECS,
    ) -> GroupedDiagnoser:
        """`trained` knows the largest group, and also serves those whose variables move as its do."""
        largest, own = (
            max(members.values(), key=lambda each: each.process.health.used),
            replace(layout, by=()),
        )

        def classifier(member: Diagnoser) -> Classifier | None:
            if trained is None or member is largest:
                return trained
            fits = alike(largest.process, member.process)
            return cast(Classifier, Borrowed(trained, largest.process, member.process)) if fits else None

        groups = {
            name: replace(each, layout=own, trained=classifier(each), specs=specs.of_group(name))
            for name, each in members.items()
        }
        return replace(
            cls(
                largest.process,
                largest.monitor_name,
                largest.monitor,
                largest.calibration,
                largest.patterns,
                layout,
                largest.causes,
            ),
            trained=trained,
            groups=groups,
            left_out=left_out,
            specs=specs,
        )

    @property
    def largest(self) -> str:
        return next(name for name, each in self.groups.items() if each.process is self.process)

    def with_classifier(self, classifier: Classifier) -> GroupedDiagnoser:
        return self.of(self.groups, self.left_out, self.layout, classifier, self.specs)

    def specified(self, specs: Specs) -> GroupedDiagnoser:
        return self.of(self.groups, self.left_out, self.layout, self.trained, specs)

    def diagnose(self, data: Any, baseline_rows: int = 0, baseline_each: int = 0) -> GroupedResult:
        table = self.columns.read(data)
        if (baseline := baseline_steps(table, baseline_rows, baseline_each)).all():
            raise InputError(f"{table.source} has {len(table)} rows, and none is left after the baseline.")
        result = self._stream().judge(table, baseline)
        if not result.checked:
            raise InputError(f"{table.source}: no group can be checked. {result.notes[0]}")
        return result

    def _stream(self) -> GroupedStream:  # type: ignore[override]
        return GroupedStream(self._roster)

    def group(self, name: str) -> Diagnoser:
        """The Diagnoser of one group, whatever the letter case of its name."""
        if (found := self._roster.members.get(group_key(str(name)))) is None:
            raise InputError(f"There is no group {quoted(name)}. The groups are {listed(list(self.groups))}.")
        return found[1]

    @property
    def processes(self) -> Processes:
        return Processes(
            self.process, {name: each.process for name, each in self.groups.items()}, self.left_out
        )

    def name_windows(self, windows: Any, group: str | None = None) -> dict[str, list[Any]]:
        if group is None:
            raise InputError(f"Say which group the windows are of: {listed(list(self.groups))}.")
        return self.group(group).name_windows(windows)

    def describe(self) -> dict[str, Any]:
        own = ("variables", "baseline_rows", "dependence", "classifier", "limit", "notes")
        groups = [
            {"name": name} | {key: value for key, value in each.summary().items() if key in own}
            for name, each in self.groups.items()
        ]
        return super().describe() | {
            "variables": list(dict.fromkeys(name for each in groups for name in each["variables"])),
            "by": list(self.layout.by or ()),
            "groups": groups,
            "left_out": dict(self.left_out),
            "baseline_rows": sum(each.process.health.rows for each in self.groups.values()),
            "notes": [
                *by_note({name: [why] for name, why in self._why_left_out.items()}, 0),
                *self._roster.notes,
            ],
        }

    def __repr__(self) -> str:
        return f"Diagnoser(variables={list(self.process.names)}, groups={len(self.groups)}, arl0={self.arl0})"

    @property
    def _why_left_out(self) -> dict[str, str]:
        return {name: f"It is not checked. {reason}" for name, reason in self.left_out.items()}

    @cached_property
    def _roster(self) -> Roster:
        by = " and ".join(map(quoted, self.layout.by or ()))
        notes = by_note({name: list(each.notes) for name, each in self.groups.items()}, len(self.groups))
        return Roster(
            self._facts,
            self.columns,
            {group_key(name): (name, each) for name, each in self.groups.items()},
            {group_key(name): why for name, why in self._why_left_out.items()},
            (f"Each value of {by} has its own baseline and limit.", *notes),
            self.specs,
        )
