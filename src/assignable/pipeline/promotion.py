"""A person's changes of champion."""

from __future__ import annotations

from collections.abc import Callable

from assignable.pipeline.history import Event, History
from assignable.pipeline.workspace import Workspace


def change_champion(workspace: Workspace, change: Callable[[History], History]) -> Event:
    """`change` is `History.accept` or `History.roll_back`. MLflow's alias and the Bento follow it."""
    with workspace.exclusive():
        history = change(History.load(workspace.models))
        # Servers have the new champion by now. If what follows fails, the next run completes it.
        from assignable.pipeline.registry import mirror
        from assignable.pipeline.stages import bento

        mirror(workspace, history)
        bento.run(workspace)
    return history.events[-1]
