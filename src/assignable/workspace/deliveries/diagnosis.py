"""The champion diagnoses each row of the journal once, and the file that params.yaml names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath

import numpy as np

from assignable.arrays import Array
from assignable.diagnoser.groups.result import GroupedResult
from assignable.diagnoser.groups.stream import GroupedStream
from assignable.diagnoser.loading import load
from assignable.diagnoser.model import Diagnoser
from assignable.diagnoser.result import Result
from assignable.diagnoser.stream import Stream
from assignable.incidents.incident import Incident
from assignable.incidents.memory import Memory
from assignable.incidents.wording import LASTING, Namer, by_number, describe_incident
from assignable.process.model import Process
from assignable.tables.names import listed, named_groups
from assignable.tables.table import Table, group_key
from assignable.workspace.deliveries.earlier import dated_stages, judged_earlier, mark_of
from assignable.workspace.deliveries.findings import STREAM, Findings, Found, folder
from assignable.workspace.deliveries.journal import Journal, Stretch, placed
from assignable.workspace.folder import Workspace, write_json
from assignable.workspace.history import History
from assignable.workspace.stored_tables import joined, load_table, with_names

_MOST_NAMED = 3
_ROWS_BEFORE_ONSET, _MOST_EARLIER_ROWS = 32, 100_000


@dataclass(frozen=True)
class Diagnosis:
    """Adds to `findings`, and writes the reports. The caller saves the findings, which commits the work."""

    workspace: Workspace
    history: History
    journal: Journal
    findings: Findings
    changes: Sequence[tuple[int, int]]

    @cached_property
    def champion(self) -> Diagnoser:
        return load(self.history.model(self.history.champion or 0))

    def deliveries(self, first_row: int) -> None:
        """Rows before `first_row` are from before a change that a person accepted, and are passed over."""
        new = range(self.findings.parts, len(self.journal.parts))
        for number in (number for number in new if self.journal.parts[number].late):
            stretches = placed(self.journal.parts[number].stretches)
            table = self._table([number], stretches)
            late = replace(table, source=f"{table.source} (older than rows before them, so diagnosed apart)")
            among, name = f"part {number + 1}", self._namer(stretches)
            if (start := self._earlier_stages(late, 0, among, name)) < len(late):
                self._keep(_from_row(self.champion, late, start), among, name)
        if numbers := [number for number in new if number in self.journal.spans]:
            self._follow(numbers, self.history.reference, first_row)
        self.findings.parts = len(self.journal.parts)

    def named(self, table: Table, baseline_rows: int, baseline_each: int, md5: str) -> None:
        findings, among, start = self.findings, f"file {md5}", 0
        if self.workspace.params.data.measurements:
            start = self._earlier_stages(
                table, judged_earlier(table, findings.marks, self.history), among, by_number
            )
            others = [mark for mark in findings.marks if mark[0] != self.history.reference]
            findings.marks = [*others, mark_of(table, self.history.reference)]
        if not start:
            self._keep(
                self.champion.diagnose(table, baseline_rows, baseline_each), among, by_number, current=True
            )
        elif start < len(table):
            self._keep(_from_row(self.champion, table, start), among, by_number, current=True)

    def _earlier_stages(self, table: Table, start: int, among: str, name: Namer) -> int:
        """Rows from before an accepted change are judged by the champion of their time, unless they lie
        before `start` and so have been. Returns how many there are."""
        for stop, version in dated_stages(table, self.journal, self.changes):
            if stop > start:
                self._keep(_from_row(load(self.history.model(version)), table.head(stop), start), among, name)
                start = stop
        if start:
            said = f"Up to {name(start)} it is an earlier stage, from before a change that was accepted."
            self.findings.verdicts.append(f"{table.source}: {said}")
        return start

    def _follow(self, numbers: list[int], reference: int, first_row: int) -> None:
        findings, table = self.findings, self._up_to_now(numbers)
        if findings.stream:
            stream = self.champion.take_over(findings.stream)
        else:
            stream = self.champion.stream()
            stream.skip(table.head(first_row - 1))
            table = table.after(first_row - 1)
        result = stream.update(table)
        findings.stream = stream.state()
        findings.judged.append([result.first_row, self.journal.rows, reference])
        resting = self._note_outlook(result, stream)
        for found in (found for found in findings.in_stream if found.lasting and found.group not in resting):
            # Those that go on are described anew below. The others are nothing to a new champion.
            found.lasting, found.words = False, found.words.replace(LASTING, "until the champion changed")
        if not self.workspace.params.data.measurements:
            findings.end_apart()
        self._keep(result, STREAM, self._namer(self.journal.stretches), current=True)

    def _note_outlook(self, result: Result, stream: Stream | GroupedStream) -> set[str]:
        """Returns the champion's groups of which these rows say nothing."""
        findings = self.findings
        if isinstance(stream, Stream):
            findings.doubtful_from, findings.recovering = _outlook(result, result.incidents, stream.memory)
            findings.groups = {}
            return set()
        assert isinstance(result, GroupedResult)
        now = {
            group_key(group.name): list(_outlook(own, group.incidents, stream.memory_of(group.name)))
            for group, own in result.checked
        }
        findings.doubtful_from, findings.recovering, findings.groups = None, False, findings.groups | now
        return set(stream.roster.members) - set(now)

    def _up_to_now(self, numbers: list[int]) -> Table:
        start = self.journal.spans[numbers[0]].start
        return self._table(numbers, [each for each in self.journal.stretches if each[0].start >= start])

    def _from_the_onset(self, result: Result) -> Result:
        """With the earlier rows that its incidents began in, scored again so that they can be drawn."""
        onset = min((incident.onset_row for incident in result.leading), default=result.first_row)
        if onset >= result.first_row:
            return result
        start = max(onset - 1 - _ROWS_BEFORE_ONSET, result.first_row - 1 - _MOST_EARLIER_ROWS, 0)
        numbers = [number for number, span in self.journal.spans.items() if span.stop > start]
        table = self._up_to_now(numbers).after(start - self.journal.spans[numbers[0]].start)
        scores = self.champion.stream().skip(table.head(result.first_row - 1 - start))
        return result.with_earlier(table, scores)

    def _table(self, numbers: list[int], stretches: list[tuple[slice, Stretch]]) -> Table:
        """The parts' rows, with notes on which rows of which files they are."""
        tables = [load_table(self.journal.path(number)) for number in numbers]
        like = replace(tables[-1], names=self.champion.columns.as_read, layout=self.champion.layout)
        files = [_short(self.journal.deliveries[stretch.delivery].file) for _, stretch in stretches]
        notes = tuple(
            f"Rows {span.start + 1:,} to {span.stop:,} are rows {stretch.first:,} to "
            f"{stretch.first + stretch.rows - 1:,} of {file}."
            for (span, stretch), file in zip(stretches[:100], files, strict=False)
        )
        source = listed([*dict.fromkeys(files)], _MOST_NAMED)
        return replace(joined([with_names(table, like) for table in tables]), source=source, notes=notes)

    def _namer(self, stretches: list[tuple[slice, Stretch]]) -> Namer:
        def name(row: int) -> str:
            file, there = self.journal.place(row, stretches)
            return f"row {there:,} of {_short(file)}"

        return name

    def _keep(self, result: Result, among: str, name: Namer, current: bool = False) -> None:
        """`current` rows tell how the process is now, and give the latest report."""
        findings, source = self.findings, result.table.source
        # An incident may prove to have ended before these rows.
        present = result.without(lambda each: (each.end_row or result.first_row) < result.first_row)
        findings.verdicts.append(said := f"{source}: {present.verdict_in(name)}")
        groups = result.groups if isinstance(result, GroupedResult) else ()
        if unknown := [each.name for each in groups if each.own is None]:
            findings.unchecked.append(
                f"{source}: the champion has no baseline for {named_groups(unknown)}. "
                "To have them checked, add their good rows to the file that data.baseline names."
            )
        number = 1 + max((int(found.report.split("-")[0]) for found in findings.incidents), default=0)
        report = f"{number:04}-{re.sub(r'[^A-Za-z0-9._-]+', '-', source)[:60]}.html"
        self._note(result, among, name, report, current)
        latest, kept = self.workspace.reports / "diagnosis", folder(self.workspace) / report
        heading = self.workspace.params.report.model_dump()
        # The file that data.measurements names keeps its place there.
        if current and (among != STREAM or not self.workspace.params.data.measurements):
            self._from_the_onset(present).to_html(latest / "report.html", **heading)
            write_json(latest / "incidents.json", present.to_dict())
            findings.verdict, findings.notes = said, result.notes
        if any(found.report == report for found in findings.incidents):
            self._from_the_onset(result).to_html(kept, **heading)

    def _note(self, result: Result, among: str, name: Namer, report: str, current: bool) -> None:
        """An incident keeps its entry as it goes on. It gets a new report only when it changes in kind."""
        entries, last_row = self.findings.incidents, result.first_row + len(result.score) - 1
        for incident in result.leading:
            words = describe_incident(incident, name)
            before = next((found for found in entries if _same(found, among, incident, words)), None)
            changed = before is None or _kind(before.incident) != _kind(incident.to_dict())
            found = Found(
                among,
                before.file if before else result.table.source,
                words,
                lasting=current and incident.end_row is None,
                last_row=incident.end_row or last_row,
                report=before.report if before and not changed else report,
                told=bool(before and before.told and not changed),
                incident=incident.to_dict(),
            )
            if before:
                vars(before).update(vars(found))
            else:
                entries.append(found)


def _from_row(diagnoser: Diagnoser, table: Table, start: int) -> Result:
    stream = diagnoser.stream()
    if start:
        stream.skip(table.head(start))
    return stream.update(table.after(start))


def _outlook(own: Result, numbered: Sequence[Incident], memory: Memory) -> tuple[int | None, bool]:
    """Of one process. `numbered` are its incidents with the journal's rows."""
    doubtful_from = min(
        (incident.onset_row for incident in numbered if incident.end_row is None), default=None
    )
    return doubtful_from, any(
        _is_recovering(each, memory.values, memory.rows, own.model.process) for each in own.leading
    )


def _is_recovering(incident: Incident, recent: Array, rows: int, process: Process) -> bool:
    """Whether the last rows are clearly over halfway back. An incident ends only after many quiet ones."""
    lead = incident.variables[0]
    if incident.end_row is not None or lead.name not in process.names:
        return False
    j = process.names.index(lead.name)
    means = process.means(recent[None, -(rows - incident.onset_row + 1) :, :, : len(process.names)])[0, :, j]
    means = means[np.isfinite(means)] * (-1 if lead.direction == "down" else 1)
    for last in range(3, len(means) // 2 + 1):
        before, error = means[:-last].mean(), max(means[:-last].std(), process.subgroup**-0.5) / np.sqrt(last)
        if before - means[-last:].mean() > max(abs(before) / 2, 4 * error):
            return True
    return False


def _same(found: Found, among: str, incident: Incident, words: str) -> bool:
    """A named file that grows, or meets a new champion, shows its incidents again."""
    if among == STREAM:
        return found.among == among and found.incident["alarm_row"] == incident.alarm_row
    return found.words == words or (
        found.among == among and found.incident["onset_row"] == incident.onset_row
    )


def _kind(incident: dict) -> tuple[str, str, bool]:
    return incident["severity"], incident["pattern"], incident["end_row"] is None


def _short(file: str) -> str:
    """Without the incoming folder."""
    return PurePath(*PurePath(file).parts[1:] or [file]).as_posix()
