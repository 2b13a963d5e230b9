"""The champion as a Bento."""

from __future__ import annotations

from assignable_serving.bento import build_bento

from assignable.diagnosis.saved import CHAMPION
from assignable.pipeline.timing import overhead
from assignable.pipeline.workspace import Workspace, write_json


def run(workspace: Workspace) -> None:
    with overhead:
        tag = build_bento(workspace.root / CHAMPION, workspace.params.name)
    write_json(workspace.build / "bento.json", {"tag": tag})
