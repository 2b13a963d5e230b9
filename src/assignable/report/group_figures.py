"""Which plots tell the story of a result with groups."""

from functools import cached_property

import numpy as np

from assignable.diagnoser.groups.result import Group, GroupedResult
from assignable.diagnoser.result import Result
from assignable.errors import InputError
from assignable.incidents.incident import Finding, Incident
from assignable.report.figures import Figures, Window
from assignable.report.panel import Panel
from assignable.tables.table import group_key


def figures_of(result: Result) -> Figures | GroupFigures:
    return GroupFigures(result) if isinstance(result, GroupedResult) else Figures(result)


class GroupFigures:
    """As `Figures`. Each plot is of one group."""

    def __init__(self, result: GroupedResult) -> None:
        self.result = result
        self._groups = {group.name: group for group, _ in result.checked}
        self._places = {id(incident): index for index, incident in enumerate(result.incidents)}
        self._figures: dict[str, Figures] = {}

    @cached_property
    def ranked(self) -> list[Group]:
        """Those that need attention, gravest first; those not checked; those with values out of
        specification; the rest by their highest score."""
        needy = {
            name: rank for rank, name in enumerate(dict.fromkeys(each.group for each in self.result.leading))
        }

        outside = {group_key(each["group"]) for each in self.result.out_of_spec}

        def place(group: Group) -> tuple[int, float]:
            if group.name in needy or group.own is None or group.not_checked:
                return (0, needy[group.name]) if group.name in needy else (1, 0)
            own = group.own
            return 2 + (group_key(group.name) not in outside), -float(
                np.fmax.reduce(own.score[own.baseline_rows :] - own.limit, initial=-np.inf)
            )

        return sorted(self.result.groups, key=place)

    def of(self, name: str) -> Figures:
        if name not in self._figures:
            group = self._groups[name]
            assert group.own is not None
            self._figures[name] = Figures(group.own, name, self.result.first_row + group.rows)
        return self._figures[name]

    @cached_property
    def checked(self) -> list[str]:
        return [group.name for group in self.ranked if group.name in self._groups]

    @property
    def closest(self) -> Figures:
        if not self.checked:
            raise InputError("No group was checked, so there is nothing to plot.")
        return self.of(self.checked[0])

    def gravest(self, most: int) -> list[int]:
        return [self._places[id(incident)] for incident in self.result.leading[:most]]

    def finding(self, incident: Incident, finding: Finding) -> Panel:
        figures = self.of(name := str(incident.group))
        own = figures.result.incidents[self._groups[name].incidents.index(incident)]
        return figures.finding(own, own.variables[incident.variables.index(finding)])

    def shows_all(self, incident: Incident) -> bool:
        return False

    def overview(self, most: int) -> list[Panel]:
        names = self.checked[:most]
        return [panel for name in names for panel in self.of(name).overview(most // len(names))]

    def windows(self, incidents: list[int]) -> list[Window]:
        places = [self._places[id(incident)] for incident in self._groups[self.checked[0]].incidents]
        return self.closest.windows(
            [own for own, index in enumerate(places) if index in incidents], places.__getitem__
        )
