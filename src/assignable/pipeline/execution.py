"""Running a stage in this process."""

import logging
import os
from collections.abc import Callable
from importlib import import_module

from assignable.errors import InputError

COMMAND = "python3 -P -m assignable.pipeline "
"""How the commands of our stages begin in dvc.yaml."""
PROGRESS = "progress: "
"""How a line of a stage's output begins that says how far it has got."""
# Stages run side by side, and sums that are split over threads round differently on different machines.
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def prepare_process() -> None:
    """For a process that runs stages and nothing else. Call it before NumPy is imported."""
    for name in _ONE_THREAD:
        os.environ.setdefault(name, "1")
    handler, logger = logging.StreamHandler(), logging.getLogger("assignable.progress")
    handler.setFormatter(logging.Formatter(f"{PROGRESS}%(message)s"))
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    from assignable.compiled import compile_from_now_on

    # Compiled sums round differently too, and a result must not depend on which stage ran here before.
    compile_from_now_on()


def load_stage(stage: str, *arguments: str) -> Callable[[], None]:
    """Import a stage for the workspace in the current folder. Calling the result does its work."""
    from assignable.workspace.folder import Workspace
    from assignable.workspace.params import FORMAT

    workspace = Workspace.open(".")
    if workspace.params.format != FORMAT:
        raise InputError("This workspace has an earlier format. `assignable run` brings it up to date.")
    module = import_module(f"assignable.pipeline.stages.{stage}")
    return lambda: module.run(workspace, *arguments)
