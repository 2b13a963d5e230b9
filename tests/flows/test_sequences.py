"""Random sequences of what an operator does, against a simple model of what should then be true."""

import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import assignable
from assignable.workspace.deliveries.journal import Journal
from assignable.workspace.folder import Workspace
from assignable.workspace.intake import Intake

STEPS = ("deliver", "overlap", "upset", "change", "set", "set", "promote", "roll_back", "move")
IN_GIT = ("params.yaml", "dvc.yaml", "dvc.lock", "data.dvc", ".dvc/config")
SIZE = 5


class Operator:
    """The model: each row's true level, and the level of each champion that a rollback would pass through."""

    def __init__(self, site, rng):
        self.site, self.rng, self.folders = site, rng, (site.root.with_name(f"copy {n}") for n in range(999))
        self.rows, self.levels, self.files = np.zeros((0, 2)), np.zeros(0), 0
        self.reigns, self.level_of, self.arl0 = [1], {1: 0}, 370

    @property
    def normal(self):
        return self.level_of[self.reigns[-1]]

    def deliver(self, levels=None, again=0):
        levels = np.full(90, self.normal) if levels is None else levels
        again, self.files = min(again, len(self.rows)), self.files + 1
        new = self.rng.standard_normal((len(levels), 2)) + np.outer(levels, [1, 0])
        self.rows, self.levels = np.vstack([self.rows, new]), np.append(self.levels, levels)
        name = f"{self.rng.integers(10**6):x}-{self.files}.csv"
        table = pd.DataFrame(self.rows[-len(new) - again :], columns=["a", "b"])
        table.to_csv(self.site.root / "data/incoming" / name, index=False)
        return name, self.run()

    def overlap(self):
        self.deliver(again=50)

    def upset(self):
        self.fault(np.repeat([0, SIZE, 0], [50, 15, 50]))

    def change(self):
        self.fault(np.repeat([0, self.levels.max(initial=0) + SIZE - self.normal], [50, 60]))
        assert self.site.history.events[-1].action == "held"

    def fault(self, departures):
        name, said = self.deliver(self.normal + departures)
        onsets = re.findall(rf"from row (\d+) of {name}, .*\(major", said)
        assert any(abs(int(onset) - 51) <= 2 for onset in onsets), said

    def set(self):
        self.arl0 = {370: 100, 100: 370}[self.arl0]
        self.site.set({"monitor.arl0": self.arl0})
        self.run()
        if self.site.history.events[-1].action != "held":
            assert assignable.load(self.site.root).arl0 == self.arl0

    def promote(self):
        history = self.site.history
        offered = history.latest != self.reigns[-1] and history.last_event(history.latest).action != "lapsed"
        self.site.assignable("promote", status=0 if offered else 2)
        self.reigns += [history.latest] * offered

    def roll_back(self):
        self.site.assignable("rollback", status=0 if len(self.reigns) > 1 else 2)
        self.reigns = self.reigns[:-1] or self.reigns

    def move(self):
        self.site, before = self.restored(), self.site.history
        self.run()
        assert self.site.history.champion == before.champion

    def run(self):
        known = len(self.site.history.events)
        said = self.site.assignable("run").stdout
        for event in self.site.history.events[known:]:
            self.level_of.setdefault(
                event.version, self.levels[-1] if event.action == "held" else self.normal
            )
            self.reigns += [event.version] * (event.action == "promoted")
        if len(self.levels) and self.levels[-1] == self.normal and self.site.history.waiting:
            assert self.site.history.events[-1].action != "held", "an offer outlived its incident"
        return said

    def restored(self):
        self.site.shell("dvc", "push")
        copy = replace(self.site, root=next(self.folders))
        (copy.root / ".dvc").mkdir(parents=True)
        for name in IN_GIT:
            shutil.copy(self.site.root / name, copy.root / name)
        copy.shell("dvc", "pull")
        return copy

    def check(self):
        site, version = self.site, self.reigns[-1]
        champion, history = assignable.load(site.root), site.history
        assert (history.champion, history.facts(version)["fingerprint"]) == (version, champion.fingerprint)
        identity = (
            "SELECT version, value FROM registered_model_aliases "
            "JOIN model_version_tags USING (name, version) WHERE key = 'identity'"
        )
        assert site.query("mlflow/mlflow.db", identity) == [(version, f"{version}-{champion.fingerprint}")]
        bentos = site.root / ".assignable/bentoml/bentos/line"
        latest = bentos / (bentos / "latest").read_text() / "src/model.assignable"
        assert assignable.load(latest).fingerprint == champion.fingerprint
        assert len([*bentos.glob("*/bento.yaml")]) <= 2

        backup = self.restored()
        assert assignable.load(backup.root).fingerprint == champion.fingerprint
        assert backup.history.events == history.events
        assert len([*backup.root.glob("data/incoming/*")]) == self.files
        assert {*map(Path.read_bytes, backup.root.glob("reports/incidents/*"))} == {
            *map(Path.read_bytes, site.root.glob("reports/incidents/*"))
        }

        journal = Journal.of(Workspace(site.root))
        assert journal.rows == len(self.rows)
        assert set(self.levels[Intake.of_version(history, version).mask(journal)]) <= {self.normal}
        assert champion.process.mean == pytest.approx([self.normal, 0], abs=0.5)


# SEQUENCE_SEEDS="1 2 3" tries others.
@pytest.mark.parametrize("seed", [*map(int, os.environ.get("SEQUENCE_SEEDS", "23").split())])
def test_after_every_step_all_records_agree_and_no_fault_is_learned_or_unheard(
    site_at, prefect, tmp_path, seed
):
    rng, site = np.random.default_rng(seed), site_at(tmp_path / "line", prefect)
    steps = rng.permutation(STEPS).tolist()
    pd.DataFrame(rng.standard_normal((300, 2)), columns=["a", "b"]).to_csv(
        tmp_path / "first.csv", index=False
    )
    site.init("--baseline", tmp_path / "first.csv", classifiers={"likelihood": {}}, encode={"t2": 10})
    site.shell("dvc", "remote", "add", "--default", "store", tmp_path / "remote")
    site.run()
    operator = Operator(site, rng)
    for step in steps:
        print(step, operator.reigns)
        getattr(operator, step)()
        operator.check()
