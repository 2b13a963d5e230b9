"""A workspace that runs in this process: real watching, DVC, stages and gate, but no servers."""

from graphlib import TopologicalSorter
from unittest import mock

import numpy as np
import pandas as pd
from assignable_flows import run

import assignable
from assignable.pipeline.records import run_here
from assignable.workspace.create import create_workspace, edit_params
from assignable.workspace.deliveries.journal import Journal
from assignable.workspace.folder import Workspace
from assignable.workspace.history import History
from assignable.workspace.intake import Intake

SMALL = {
    "generate": {"train": 200, "validation": 100, "test": 100},
    "encode": {"t2": 10},
    "classifiers": {"likelihood": {}},
    "patterns": ["shift", "trend", "variance"],
}


def rows(seed, count=100, shift=0.0, start=None):
    """Two variables, of which `a` is shifted. With `start`, they are dated by the minute from then."""
    table = pd.DataFrame(np.random.default_rng(seed).standard_normal((count, 2)), columns=["a", "b"])
    table["a"] += shift
    if start is not None:
        table.insert(0, "time", pd.date_range(start, periods=count, freq="min"))
    return table


class Plant:
    def __init__(self, root):
        self.root, self.ran = root, []

    @classmethod
    def create(cls, root, baseline, **settings):
        baseline.to_csv(file := root.with_name("baseline.csv"), index=False)
        create_workspace(root, {"data.baseline": file}, SMALL | settings)
        (plant := cls(root)).run()
        return plant

    def deliver(self, name, table):
        table.to_csv(self.root / "data/incoming" / name, index=False)

    def set(self, settings):
        edit_params(self.root / "params.yaml", settings)

    def run(self):
        """What it said."""
        self.heard, self.ran = [], []
        with mock.patch.object(run, "_train", self._train):
            run.run_workspace(Workspace.open(self.root), self.heard.append)
        return self.said

    def _train(self, graph, *_):
        for stage in TopologicalSorter(graph.needs).static_order():
            if stage not in ("mirror", "bento", "track", "diagnose") and graph.is_stale(stage):
                self.ran.append(stage)
                run_here(graph, stage)
        return []

    @property
    def said(self):
        return "\n".join(map(str, self.heard))

    @property
    def history(self):
        return History.load(self.root / "models")

    @property
    def process(self):
        return assignable.load(self.root).process

    @property
    def journal(self):
        return Journal.of(Workspace.open(self.root))

    @property
    def used(self):
        """Which delivered rows are in the champion's baseline."""
        return Intake.of_version(self.history, self.history.champion).mask(self.journal)
