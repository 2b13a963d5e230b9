"""What usually causes each pattern: a built-in table, or a site's own."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from assignable.errors import InputError
from assignable.faults.patterns import LESS_VARIANCE_CAUSES, pattern_named
from assignable.incidents.incident import Finding
from assignable.tables.cells import as_list
from assignable.tables.names import fold
from assignable.tables.read import load_sheet, naming
from assignable.tables.table import Layout

_MOST_LISTED = 6


@dataclass(frozen=True)
class Cause:
    """A line of the table. A blank pattern, variable or direction matches any."""

    cause: str
    pattern: str = ""
    variable: str = ""
    direction: str = ""

    def fits(self, finding: Finding, pattern: str) -> bool:
        asked = (
            (self.pattern, pattern),
            (self.variable, finding.name),
            (self.direction, finding.direction or ""),
        )
        return all(not wanted or wanted == found or fold(wanted) == fold(found) for wanted, found in asked)


def read_causes(source: Any) -> tuple[Cause, ...]:
    """A site's table: a file or DataFrame with columns pattern, cause and optionally variable and direction;
    or a mapping from pattern to causes. None gives no lines, so that the built-in table applies."""
    if source is None or (isinstance(source, tuple) and all(isinstance(line, Cause) for line in source)):
        return source or ()
    if isinstance(source, Mapping):
        listed = {
            pattern: [causes] if isinstance(causes, str) else causes for pattern, causes in source.items()
        }
        return tuple(
            Cause(str(cause), str(pattern)) for pattern, causes in listed.items() for cause in causes
        )
    with naming(source):
        sheet = load_sheet(source, Layout())
        sheet.index.require(["pattern", "cause"])
        names = [
            name
            for name in ("cause", "pattern", "variable", "direction")
            if sheet.index.find(name) is not None
        ]
        rows = zip(*(map(str.strip, as_list(sheet[name])) for name in names), strict=True)
        lines = [Cause(**dict(zip(names, row, strict=True))) for row in rows]
        for row, line in enumerate(lines, 1):
            if line.direction.lower() not in ("", "up", "down"):
                raise InputError(f"row {row}: direction must be up, down or blank, not {line.direction!r}.")
    return tuple(line for line in lines if line.cause)


def _usual(finding: Finding) -> tuple[str, ...]:
    pattern = pattern_named(finding.pattern)
    return LESS_VARIANCE_CAUSES if pattern.kind == "scale" and finding.direction == "down" else pattern.causes


def likely_causes(table: Iterable[Cause], pattern: str, findings: tuple[Finding, ...]) -> tuple[str, ...]:
    """The site's lines that fit, the most specific first. Where none does, the built-in ones."""
    patterns = [pattern, *(finding.pattern for finding in findings[1:])]
    lines = sorted(table, key=lambda line: (not line.variable, not line.direction))
    found = [
        line.cause
        for finding, name in zip(findings, patterns, strict=True)
        for line in lines
        if line.fits(finding, name)
    ]
    usual = (cause for finding in findings for cause in _usual(finding))
    return tuple(dict.fromkeys(found or usual))[:_MOST_LISTED]
