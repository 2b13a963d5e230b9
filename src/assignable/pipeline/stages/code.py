"""Stands in for the installed package among DVC's dependencies, where it would need an absolute path."""

from assignable.pipeline.lineage import code_identity
from assignable.workspace.folder import Workspace, write_json


def run(workspace: Workspace) -> None:
    write_json(workspace.build / "code.json", code_identity())
