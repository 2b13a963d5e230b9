"""What a review returns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from assignable.diagnoser.reported import Reported
from assignable.diagnoser.review import wording
from assignable.diagnoser.review.baseline import Baseline
from assignable.diagnoser.review.changes import Event
from assignable.diagnoser.review.part import Part
from assignable.diagnoser.review.stages import Stage
from assignable.incidents.incident import gravest_first, leading_among
from assignable.specifications.conformance import Conformance, check_conformance
from assignable.specifications.specs import Specs
from assignable.tables.names import by_note, listed
from assignable.tables.table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Review(Reported):
    """A history, split into stages. `baseline` is the stretch to learn from, if any is steady enough."""

    table: Table
    parts: tuple[Part, ...]
    baseline: Baseline | None
    specs: Specs
    file: str

    @cached_property
    def incidents(self) -> list[Event]:
        """The changes, upsets and outliers, by their rows."""
        return sorted((each for part in self.parts for each in part.events), key=lambda each: each.onset_row)

    @property
    def changes(self) -> list[Event]:
        """Those that lasted."""
        return [each for each in self.incidents if each.kind == "change"]

    @property
    def upsets(self) -> list[Event]:
        """Outliers, and brief stretches after which the process was as before."""
        return [each for each in self.incidents if each.kind != "change"]

    @cached_property
    def leading(self) -> list[Event]:
        """The incidents that are more than weak, gravest first."""
        return leading_among(self.incidents)

    @staticmethod
    def gravest(events: list[Event], most: int) -> list[Event]:
        """That many of them, in the order of their rows."""
        return [events[index] for index in sorted(gravest_first(events)[:most])]

    @cached_property
    def stages(self) -> list[Stage]:
        """In the order of their rows, group by group."""
        return [stage for part in self.parts for stage in part.stages]

    @property
    def in_control(self) -> bool:
        return not self.leading

    @cached_property
    def variables(self) -> list[str]:
        return [each.name for each in self.parts[0].variables]

    @property
    def groups(self) -> list[dict[str, Any]]:
        """`in_control` is None for one that had too few rows."""
        checked = {part.group for part in self.parts if part.checked}
        needy = {each.group for each in self.leading}
        return [
            {"name": name, "rows": len(rows), "in_control": name not in needy if name in checked else None}
            for name, rows in (self.table.members.items() if self.table.groups is not None else ())
        ]

    @property
    def control(self) -> str:
        """The verdict on control alone."""
        needy = [*dict.fromkeys(each.group for each in self.leading if each.group is not None)]
        short = [part.label for part in self.parts if not part.checked]
        short += dict.fromkeys(
            each.name for part in self.parts if part.checked for each in part.variables if each.blank
        )
        unchecked = f" Not checked, having too few values that vary: {listed(short, 8)}." * bool(short)
        return wording.verdict(self.incidents, self.stages, needy, unchecked)

    @property
    def verdict(self) -> str:
        return self.control + (f" {self.conformance.verdict()}" if self.conformance else "")

    @cached_property
    def conformance(self) -> Conformance | None:
        return check_conformance(self.table, self.specs) if self.specs else None

    @property
    def out_of_spec(self) -> list[dict[str, Any]]:
        """The row, variable and value of the first thousand."""
        return [each.to_dict() for each in self.conformance.listed] if self.conformance else []

    @property
    def notes(self) -> list[str]:
        own: dict[str, list[str]] = {}
        for part in self.parts:
            where = "" if part.name is None else f"Stage {part.name}: "
            own.setdefault(str(part.group), []).extend(where + note for note in part.notes)
        found = own["None"] if self.table.groups is None else by_note(own, len(own))
        return list(dict.fromkeys([*self.table.notes, *self.specs.notes, *found]))

    def to_dict(self) -> dict[str, Any]:
        return (
            {
                "rows": len(self.table),
                "variables": self.variables,
                "in_control": self.in_control,
                "verdict": self.verdict,
                "leading": [each.alarm_row for each in self.leading],
                "notes": self.notes,
                "incidents": [each.to_dict() for each in self.incidents],
                "stages": [stage.to_dict() for stage in self.stages],
                "baseline": self.baseline and self.baseline.to_dict(self.file),
            }
            | ({} if self.table.groups is None else {"groups": self.groups})
            | (self.conformance.to_dict() if self.conformance else {})
        )

    def plot(self) -> Figure:
        """The variables that changed most, with each stage's limits."""
        from assignable.report.plots import plot_review

        return plot_review(self)

    def _page(self, **heading: str | None) -> str:
        from assignable.report.review import render_review

        return render_review(self, **heading)

    def _repr_html_(self) -> str:
        from assignable.report.review import review_fragment

        return review_fragment(self)

    def __repr__(self) -> str:
        return "\n".join([self.verdict, *map(wording.describe_event, self.leading[:10])])
