"""Reads the files that params.yaml names."""

from pathlib import Path

import numpy as np

from assignable.errors import InputError
from assignable.process.model import Process
from assignable.simulation.dataset import Dataset
from assignable.specifications.sources import given_specs, with_stated
from assignable.specifications.specs import Specs
from assignable.tables.labelled import read_windows
from assignable.tables.read import read_like, read_table
from assignable.tables.table import ONE_TO_A_ROW, Layout, Table, baseline_steps, only_baseline
from assignable.workspace.folder import Workspace, measurements_file, named_file


def read_baseline(workspace: Workspace) -> Table | None:
    """The baseline's rows. None if params.yaml names no file; a given process is a table without rows."""
    data = workspace.params.data
    if data.given:
        process = Process.given(**data.given.model_dump())
        layout = Layout.plain(process.names, process.subgroup)
        return Table(
            np.zeros((0, process.subgroup, len(process.names))),
            process.names,
            layout.with_options(**data.layout),
        )
    if (path := named_file(workspace, "data.baseline", data.baseline)) is None:
        return None
    rows, each = data.part
    table = read_table(path, context=data.context, baseline_rows=rows, baseline_each=each, **data.layout)
    if (data.baseline_rows or 0) > len(table):
        raise InputError(
            f"params.yaml: data.baseline_rows is {data.baseline_rows:,}, "
            f"but {table.source} has only {len(table):,} rows (or subgroups)."
        )
    if each and table.groups is None:
        raise InputError(
            "params.yaml: data.baseline_each needs groups. Name their column with by, in data.layout."
        )
    return only_baseline(table, baseline_steps(table, rows, each)) if rows or each else table


def read_measurements(workspace: Workspace, layout: Layout) -> tuple[Table, int, int] | None:
    """The rows of `measurements_file`, and the `Data.part` that is baseline. None if no others follow."""
    if (path := measurements_file(workspace)) is None:
        return None
    table, data = read_like(path, layout), workspace.params.data
    rows, each = (0, 0) if data.measurements else data.part
    if table.groups is None and each:
        return None  # The champion is from before there were groups.
    return None if len(table) <= rows or baseline_steps(table, rows, each).all() else (table, rows, each)


def read_labelled(workspace: Workspace, baseline: Table | None) -> tuple[dict[str, Dataset], tuple[str, ...]]:
    """The user's windows, under "windows" and "test" where there are any, and their variables' names."""
    labelled = workspace.params.labelled
    names: tuple[str, ...] = ()
    options = dict(labelled.layout)
    if baseline is not None:
        names, subgroup = baseline.names, baseline.layout.subgroup
        options.setdefault("subgroup", baseline.values.shape[1] if subgroup == ONE_TO_A_ROW else subgroup)
    names = tuple(options.pop("columns", names))
    found: dict[str, Dataset] = {}
    first: tuple[str, tuple[int, ...]] | None = None
    for setting, name in (("windows", labelled.windows), ("test", labelled.test)):
        parts = []
        for file in workspace.files(name):
            if baseline is not None and (baseline.layout.by or baseline.layout.counts):
                raise InputError(
                    f"{file.name}: labelled windows cannot be used with groups or counts. "
                    f"In params.yaml, set labelled.{setting} to null, or by and counts to none."
                )
            windows, labels, names = read_windows(file, columns=names or None, **options)
            first = first or (file.name, windows.shape[1:])
            if windows.shape[1:] != first[1]:
                raise InputError(
                    f"The windows in {file.name} have (rows, subgroup, variables) = {windows.shape[1:]}, "
                    f"but those in {first[0]} have {first[1]}."
                )
            parts.append(Dataset.labelled(windows, labels))
        if parts:
            found[setting] = Dataset.join(parts)
        elif name is not None and (Path(name).suffix or setting == "test"):
            raise InputError(
                f"params.yaml: labelled.{setting} names {name}, but {workspace.data} has no such table."
            )
    if "windows" not in found and (labelled.alone or baseline is None):
        wanted = "labelled.share is 1" if labelled.alone else "there is neither data.baseline nor data.given"
        raise InputError(f"params.yaml: {wanted}, so labelled.windows must name a table of windows.")
    if first and baseline is not None and first[1][1:] != baseline.values.shape[1:]:
        raise InputError(
            f"The windows in {first[0]} have (subgroup, variables) = {first[1][1:]}, "
            f"but the baseline has {baseline.values.shape[1:]}."
        )
    return found, names


def read_specs(workspace: Workspace, baseline: Table) -> Specs:
    data = workspace.params.data
    table = named_file(workspace, "data.specs", data.specs)
    return with_stated(given_specs(data.spec, table, baseline.names, baseline.layout.by), baseline)


def check_inputs(workspace: Workspace) -> None:
    baseline = read_baseline(workspace)
    names = read_labelled(workspace, baseline)[1]
    check_measurements(workspace, Layout(names) if baseline is None else baseline.layout)
    named_file(workspace, "monitor.causes", workspace.params.monitor.causes)
    if baseline is not None:
        read_specs(workspace, baseline)


def check_measurements(workspace: Workspace, layout: Layout) -> None:
    if workspace.params.data.measurements:
        read_measurements(workspace, layout)
