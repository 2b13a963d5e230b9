"""The work of one reproduction, and the files that let it resume."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from urllib.parse import quote

from assignable.arrays import atomic_write
from assignable.errors import InputError
from assignable.papers.base import Cell, Measure, Outcome
from assignable.papers.pooling import pool
from assignable.papers.registry import named_paper
from assignable.papers.results import Results

FULL_REPEATS = 3


@dataclass(frozen=True)
class Job:
    """One repeat of one unit. It holds only names, so any worker can run it."""

    paper: str
    quick: bool
    unit: str
    repeat: int

    def run(self) -> Outcome:
        (unit,) = (unit for unit in named_paper(self.paper).units(self.quick) if unit.name == self.unit)
        return unit.work(self.repeat)


def plan_jobs(
    paper: str, quick: bool = False, repeats: int | None = None, tables: tuple[str, ...] = ()
) -> list[Job]:
    """The jobs behind `tables` (all, if empty), with one repeat of everything before the next."""
    chosen = named_paper(paper)
    if wrong := [table for table in tables if table not in chosen.tables]:
        raise InputError(f"{paper} has no table {wrong[0]!r}. Choose from: {', '.join(chosen.tables)}.")
    units = [unit for unit in chosen.units(quick) if not tables or set(unit.tables) & set(tables)]
    count = repeats or (1 if quick else FULL_REPEATS)
    return [Job(paper, quick, unit.name, repeat) for repeat in range(count) for unit in units]


@dataclass(frozen=True)
class Store:
    """A folder with one file for each finished job. A file is there whole or not at all."""

    folder: Path

    def _path(self, job: Job) -> Path:
        return self.folder / f"{quote(job.unit, safe=' ,=')}.{job.repeat}.json"

    def has(self, job: Job) -> bool:
        return self._path(job).exists()

    def write(self, job: Job, outcome: Outcome) -> None:
        with atomic_write(self._path(job)) as scratch:
            scratch.write_text(json.dumps(asdict(outcome)), encoding="utf-8")

    def read(self, job: Job) -> Outcome:
        stored = json.loads(self._path(job).read_bytes())
        measures = [Measure(**fields | {"cell": Cell(*fields["cell"])}) for fields in stored["measures"]]
        return Outcome(measures, stored["details"])

    def results(self, jobs: list[Job]) -> Results:
        return pool(named_paper(jobs[0].paper), map(self.read, jobs))
