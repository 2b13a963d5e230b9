"""The in-control process, from the baseline and the rows taken in since; and the user's labelled windows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from assignable.errors import InputError
from assignable.faults.patterns import NORMAL
from assignable.pipeline.datasets import HELD_OUT
from assignable.pipeline.splits import hold_out
from assignable.process.estimation import estimate
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset
from assignable.tables.context import read_with_context
from assignable.tables.read import read_like
from assignable.tables.table import Layout, Table
from assignable.workspace.folder import Workspace, file_digest, write_json
from assignable.workspace.inputs import read_baseline, read_labelled
from assignable.workspace.intake import Intake, joined, used_rows


def run(workspace: Workspace) -> None:
    baseline = read_baseline(workspace)
    labelled, names = read_labelled(workspace, baseline)
    if baseline is None:
        own = labelled["windows"]
        baseline = _normal_rows(own if "test" in labelled else hold_out(own, HELD_OUT, "test")[0], names)
    process = _process(workspace, baseline)
    (workspace.build / "labelled").mkdir(parents=True, exist_ok=True)
    process.save(workspace.build / "process.npz")
    write_json(workspace.build / "layout.json", baseline.layout.to_dict())
    monitored = [baseline.names.index(name) for name in process.columns]
    for name, data in labelled.items():
        kept = Dataset.labelled(process.adjusted_windows(data.windows[..., monitored]), data.labels)
        kept.save(workspace.build / "labelled" / f"{name}.npz")


def _process(workspace: Workspace, baseline: Table) -> Process:
    data, intake = workspace.params.data, Intake.of(workspace)
    if data.given and intake.original:
        return Process.given(**data.given.model_dump())
    tables = [baseline] if intake.original else []
    for batch in (batch for batch in intake.batches if batch.used):
        path = workspace.data / batch.file
        if not path.is_file() or file_digest(path) != batch.md5:
            raise InputError(
                f"{batch.file} has changed since it was taken in. `assignable run` judges it again."
            )
        table = read_like(path, baseline.layout)
        values = np.where(used_rows(batch)[:, None, None], table.values, np.nan)
        # New rows need not follow on from the original baseline: a blank row keeps lags off the gap.
        gap = [replace(table, values=np.nan * values).head(1)] if tables == [baseline] else []
        tables += [*gap, replace(table, values=values).after(0 if tables else batch.used[0][0] - 1)]
    keep, exclude = (data.keep, data.exclude) if intake.original else ((), ())
    whole, context = read_with_context(joined(tables), data.context)
    return estimate(whole.values, whole.names, keep, exclude, context, whole.stamps)


def _normal_rows(own: Dataset, names: tuple[str, ...]) -> Table:
    """Without a baseline, the windows labelled normal are one, with a blank row between them."""
    normal = own.windows[np.char.lower(own.labels) == NORMAL]
    windows = normal if len(normal) else own.windows
    apart = np.pad(windows, [(0, 0), (0, 1), (0, 0), (0, 0)], constant_values=np.nan)
    size = windows.shape[2]
    return Table(np.concatenate(apart), names, Layout(names, subgroup=size if size > 1 else None))
