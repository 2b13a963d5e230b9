"""What watching has found so far, and how far it has got. Reading it loads no model."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from assignable.tables.table import group_key
from assignable.workspace.folder import Workspace, read_json, write_json

STREAM = "deliveries"


@dataclass
class Found:
    """An incident that is more than weak.

    Attributes:
        among: the rows that `incident` counts: STREAM for the journal's, else those of a stretch apart.
        last_row: the last row that it is known to cover.
        report: the file name of a report that shows it.
        told: whether a run has said what it now is.
    """

    among: str
    file: str
    words: str
    lasting: bool
    last_row: int
    report: str
    told: bool
    incident: dict[str, Any]

    @property
    def group(self) -> str | None:
        """The key of its group."""
        return None if (name := self.incident.get("group")) is None else group_key(name)


@dataclass
class Findings:
    """
    Attributes:
        parts: how many of the journal's parts have been diagnosed.
        stream: the state of the champion's stream after them.
        judged: [first row, last row, the reference version at that time].
        doubtful_from: the first row of the incidents that are open, weak ones too.
        recovering: whether the last rows look like the end of one.
        groups: these two for each group, by its key, if the champion has groups.
        named: the file from params.yaml that was last diagnosed, and by which model.
        marks: the rows of data.measurements that were last diagnosed under each reference.
        verdicts, unchecked: the verdicts, and the groups without one, that no run has told of yet.
        verdict, notes: of the latest report.
    """

    parts: int = 0
    stream: dict[str, Any] | None = None
    judged: list[list[int]] = field(default_factory=list)
    doubtful_from: int | None = None
    recovering: bool = False
    groups: dict[str, list[Any]] = field(default_factory=dict)
    named: list[Any] | None = None
    verdicts: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    verdict: str = ""
    notes: list[str] = field(default_factory=list)
    incidents: list[Found] = field(default_factory=list)
    marks: list[list[int | str]] = field(default_factory=list)

    @classmethod
    def of(cls, workspace: Workspace) -> Findings:
        if not (path := folder(workspace) / "findings.json").exists():
            return cls()
        saved = read_json(path)
        return cls(**saved | {"incidents": [Found(**each) for each in saved["incidents"]]})

    def save(self, workspace: Workspace) -> None:
        write_json(folder(workspace) / "findings.json", asdict(self))

    def outlook(self, group: str | None) -> tuple[int | None, bool]:
        """`doubtful_from` and `recovering`, of a group or of all rows."""
        doubtful_from, recovering = self.groups.get(group or "", (self.doubtful_from, self.recovering))
        return doubtful_from, recovering

    def end_apart(self) -> None:
        """What a file from params.yaml ended in is no longer the present."""
        for found in self.incidents:
            found.lasting &= found.among == STREAM

    def forget_deliveries(self) -> None:
        """For a data folder that was put back to an earlier state. The reports stay."""
        self.parts, self.stream, self.judged, self.doubtful_from = 0, None, [], None
        self.groups = {}
        for found in self.in_stream:
            found.among, found.lasting = "earlier deliveries", False

    @property
    def in_stream(self) -> list[Found]:
        return [found for found in self.incidents if found.among == STREAM]


def folder(workspace: Workspace) -> Path:
    """It also holds the reports of all incidents."""
    return workspace.reports / "incidents"


def make_folders(workspace: Workspace) -> None:
    """DVC wants both outputs of the stage `diagnose`, also where there was nothing to report."""
    for path in (workspace.reports / "diagnosis", folder(workspace)):
        path.mkdir(parents=True, exist_ok=True)
