"""Brings a workspace of an earlier format up to date."""

import shutil

from ruamel.yaml import YAML

from assignable.arrays import atomic_write
from assignable.workspace.create import edit_params, templates
from assignable.workspace.folder import Workspace
from assignable.workspace.params import FORMAT


def migrate(workspace: Workspace) -> None:
    """Format 2 has another graph. Stages that the user added are carried over, and the old file is kept."""
    yaml, graph, kept = YAML(), workspace.root / "dvc.yaml", workspace.root / "dvc.yaml.format-1"
    yaml.width, yaml.preserve_quotes = 200, True
    yaml.indent(sequence=4, offset=2)
    if not kept.exists():
        with atomic_write(kept) as scratch:
            shutil.copyfile(graph, scratch)
    old, new = yaml.load(kept), yaml.load(templates() / "dvc.yaml")
    new["stages"].update({name: stage for name, stage in old["stages"].items() if name not in new["stages"]})
    new.update({key: value for key, value in old.items() if key != "stages"})
    with atomic_write(graph) as scratch:
        yaml.dump(new, scratch)
    shutil.rmtree(workspace.build / "labelled", ignore_errors=True)
    for path in ("build/layout.json", "build/lineage.json", "reports/diagnosis/words.json"):
        (workspace.root / path).unlink(missing_ok=True)
    edit_params(workspace.root / "params.yaml", {"format": FORMAT})
