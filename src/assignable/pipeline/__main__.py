"""Runs one stage in the current folder, as dvc.yaml asks: `python -m assignable.pipeline STAGE [NAME]`."""

from __future__ import annotations

import json
import os
import sys
import time
from importlib import import_module

from assignable.errors import BAD_INPUT, InputError

# Stages run side by side, and sums that are split over threads round differently on different machines.
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def main(stage: str, *arguments: str) -> int:
    for name in _ONE_THREAD:
        os.environ.setdefault(name, "1")
    from assignable.pipeline.graph import REPORT
    from assignable.workspace.folder import RUN, Workspace

    started, problem = time.perf_counter(), None
    try:
        workspace = Workspace.open(".")
        module = import_module(f"assignable.pipeline.stages.{stage}")
        started = time.perf_counter()
        module.run(workspace, *arguments)
    except (InputError, OSError) as error:
        problem = str(error)
        print(f"assignable: {problem}", file=sys.stderr)
    if RUN in os.environ:
        print(f"\n{REPORT}{json.dumps({'work': time.perf_counter() - started, 'problem': problem})}")
    return 0 if problem is None else BAD_INPUT


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
