"""The user's files as arrays: the baseline's rows, the labelled windows, the causes and the specifications.

Later stages depend on these and not on the data folder, so a delivery that changes none of them starts none.
"""

import hashlib
from dataclasses import asdict, replace

import numpy as np

from assignable.faults.patterns import NORMAL
from assignable.incidents.causes import read_causes
from assignable.pipeline.datasets import HELD_OUT
from assignable.pipeline.splits import hold_out
from assignable.simulation.dataset import Dataset
from assignable.tables.table import Layout, Table, group_key
from assignable.workspace.deliveries.journal import Journal
from assignable.workspace.folder import Workspace, named_file, write_json
from assignable.workspace.inputs import check_measurements, read_baseline, read_labelled, read_specs
from assignable.workspace.intake import Intake
from assignable.workspace.stored_tables import joined, load_table, save_table, with_names


def run(workspace: Workspace) -> None:
    folder, baseline, intake = workspace.build / "inputs", read_baseline(workspace), Intake.of(workspace)
    labelled, names = read_labelled(workspace, baseline)
    if baseline is None:
        own = labelled["windows"]
        baseline = _normal_rows(own if "test" in labelled else hold_out(own, HELD_OUT, "test")[0], names)
    check_measurements(workspace, baseline.layout)
    causes = read_causes(named_file(workspace, "monitor.causes", workspace.params.monitor.causes))
    save_table(folder / "baseline.npz", _with_deliveries(baseline, intake, Journal.of(workspace)))
    facts = {
        "original": intake.original,
        "first_baseline": hashlib.sha256(baseline.values.tobytes()).hexdigest(),
        "causes": [*map(asdict, causes)],
        "specs": read_specs(workspace, baseline).to_list(),
    }
    write_json(folder / "facts.json", facts)
    for name, data in labelled.items():
        data.save(folder / f"{name}.npz")


def _with_deliveries(baseline: Table, intake: Intake, journal: Journal) -> Table:
    """Rows that are not used stay as blanks, which keep lags off the gaps."""
    used = intake.mask(journal)
    if intake.moved and baseline.groups is not None:
        baseline = replace(baseline, values=baseline.values.copy())
        for name, own in baseline.members.items():
            if group_key(name) in intake.moved:
                baseline.values[own] = np.nan
    tables, rows = [baseline] if intake.original and len(baseline) else [], np.flatnonzero(used)
    following = None
    for number, span in journal.spans.items():
        if used[span].any():
            table = with_names(stored := load_table(journal.path(number)), baseline)
            # Rows that were stored before there were these groups belong to none of them.
            wanted = used[span] & (not baseline.layout.by or baseline.layout.by == stored.layout.by)
            table = replace(table, values=np.where(wanted[:, None, None], table.values, np.nan))
            table = table.head(rows[-1] + 1 - span.start).after(max(rows[0] - span.start, 0))
            if tables and span.start != following:
                firsts = [0] if table.groups is None else [own[0] for own in table.members.values()]
                tables.append(replace(table, values=np.nan * table.values).take(np.array(firsts)))
            tables.append(table)
            following = span.stop
    return replace(joined(tables), source=baseline.source) if tables else baseline.head(0)


def _normal_rows(own: Dataset, names: tuple[str, ...]) -> Table:
    """Without a baseline, the windows labelled normal are one, with a blank row between them."""
    normal = own.windows[np.char.lower(own.labels) == NORMAL]
    windows = normal if len(normal) else own.windows
    apart = np.pad(windows, [(0, 0), (0, 1), (0, 0), (0, 0)], constant_values=np.nan)
    return Table(np.concatenate(apart), names, Layout.plain(names, windows.shape[2]))
