"""A person's changes of champion."""

from __future__ import annotations

from collections.abc import Callable

from assignable.errors import InputError
from assignable.workspace.folder import Workspace
from assignable.workspace.history import Event, History


def change_champion(workspace: Workspace, change: Callable[[History], History]) -> Event:
    """`change` is `History.accept` or `History.roll_back`. MLflow's alias and the Bento follow it."""
    with workspace.exclusive():
        history = change(History.load(workspace.models))
        try:
            _follow(workspace, history)
        except (InputError, OSError) as error:
            raise InputError(
                f"Version {history.champion} is the champion now, and servers take it up. "
                f"The Bento and MLflow will follow with the next run, since this failed: {error}"
            ) from error
    return history.events[-1]


def _follow(workspace: Workspace, history: History) -> None:
    """Imports late, so that a rollback reaches the servers at once."""
    from assignable.pipeline.mirror import mirror
    from assignable.pipeline.stages import bento

    bento.run(workspace)
    mirror(workspace, history)
