"""A review in plain words."""

from collections.abc import Sequence

from assignable.diagnoser.review.baseline import Baseline
from assignable.diagnoser.review.changes import Event
from assignable.diagnoser.review.stages import Level, Stage
from assignable.incidents.incident import WEAK
from assignable.incidents.wording import by_number, consequences, describe_finding, figure, place
from assignable.process.health import SHORT_BASELINE
from assignable.tables.names import counted, listed, named_groups

_MOST_NAMED = 4


def verdict(events: Sequence[Event], stages: Sequence[Stage], needy: Sequence[str], unchecked: str) -> str:
    """Of events in the order of their rows. `needy` are the groups that are not in control, gravest first."""
    real, rows = [each for each in events if each.severity != WEAK], sum(stage.rows for stage in stages)
    extent = counted(rows, "row")
    if groups := {stage.group for stage in stages} - {None}:
        extent += f" of {counted(len(groups), 'group')}"
    if not real:
        named = any(stage.name is not None for stage in stages)
        return f"In control: no change or upset {'within any stage, ' * named}in {extent}.{unchecked}"
    kinds = {kind: sum(each.kind == kind for each in real) for kind in ("change", "upset", "outlier")}
    *others, last = (counted(count, kind) for kind, count in kinds.items() if count)
    text = f"{', '.join(others)} and {last}" if others else last
    if len(stages) > max(len(groups), 1):
        extent += f", which fall into {len(stages):,} stages"
    since = ""
    if changes := [each for each in real if each.kind == "change"]:
        row, time = changes[-1].onset_row, changes[-1].onset_time
        first = row == min(stage.first_row for stage in stages)
        since = (
            " It was under way from the first row."
            if first
            else f" The last change came at {place(by_number, row, time)}."
        )
    where = f" in {named_groups(needy)}" if needy else ""
    return f"Not in control{where}: {text} in {extent}.{since}{unchecked}"


def describe_event(event: Event) -> str:
    findings = [describe_finding(each, each.end_row) for each in event.variables[:_MOST_NAMED]]
    if len(event.variables) > _MOST_NAMED:
        findings.append(f"{len(event.variables) - _MOST_NAMED} more moved too")
    when = place(by_number, event.onset_row, event.onset_time)
    when = f"{'At' if event.kind == 'outlier' else 'From'} {when}"
    if event.kind == "upset":
        when += f" to {by_number(event.end_row) if event.end_row else 'the end'}"
    where = "" if event.group is None else f", in group {event.group}"
    return f"{when}{where} ({event.severity}): {'; '.join(findings)}." + "".join(
        f" {each}" for each in consequences(event)
    )


def describe_baseline(baseline: Baseline | None, stages: Sequence[Stage]) -> str:
    if baseline is None:
        return (
            "No stretch is steady and long enough to be a baseline. "
            "If a column such as a load or a set point explains the movement, name it as context."
        )
    span, grouped = baseline.last_row - baseline.first_row + 1, stages[0].group is not None
    text = f"Use rows {baseline.first_row:,} to {baseline.last_row:,}"
    text += f", without {span - baseline.rows:,} of them" * (span > baseline.rows)
    text += f": the longest stretch with no {'major ' * baseline.lenient}change"
    text += f"{' in any group' * grouped}{', in the last of your stages' * (stages[0].name is not None)}."
    if baseline.lenient:
        moving = f", and the movement of {listed(baseline.restless, _MOST_NAMED)}," * bool(baseline.restless)
        text += f" Minor changes{moving} were overlooked, since no one stage is long enough."
    if baseline.rows < SHORT_BASELINE:
        text += f" That is short: {SHORT_BASELINE} rows or more find faults sooner."
    if any(stage.first_row > baseline.last_row for stage in stages) and not grouped:
        text += " The process has changed since: if that was meant, use the last stage instead."
    return f"{text} Steady is not the same as good, so check that this is how the process should run."


def stage_name(number: int, stage: Stage) -> str:
    return str(number) if stage.name is None else stage.name


def level_figure(level: Level, value: float | None) -> str:
    """In the level's units, with the digits that its spread calls for."""
    unit = 100 if level.defectives else 1
    return "–" if value is None else figure(unit * value, unit * (level.sigma or 0)) + "%" * level.defectives


def describe_level(level: Level) -> str:
    if level.mean is None:
        return "–"
    way = f", {'rising' if level.slope > 0 else 'falling'}" if level.slope else ""
    return f"{level_figure(level, level.mean)} (sigma {level_figure(level, level.sigma)}){way}"
