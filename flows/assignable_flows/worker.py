"""A process that runs one stage after another, so that libraries are imported once and not for each stage.

It reads a job from each line of its input, and answers with a line. A stage's output goes to the job's log.
"""

import json
import os
import shlex
import subprocess
import sys
import time
import traceback
from pathlib import Path
from typing import Any

from assignable.errors import InputError
from assignable.pipeline.execution import COMMAND, load_stage, prepare_process


def _do(command: str, folder: str) -> dict[str, Any]:
    """The seconds of work after the imports; or a failure, with its cause if that is the user's to mend."""
    try:
        if not command.startswith(COMMAND):
            started = time.perf_counter()
            subprocess.run(command, shell=True, cwd=folder, check=True)
        else:
            work = load_stage(*shlex.split(command.removeprefix(COMMAND)))
            started = time.perf_counter()
            work()
    except Exception as error:
        traceback.print_exc()
        return {"problem": str(error) if isinstance(error, InputError | OSError) else None}
    return {"work": time.perf_counter() - started}


def _serve() -> None:
    prepare_process()
    with os.fdopen(os.dup(0)) as jobs, os.fdopen(os.dup(1), "w", buffering=1) as answers:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for line in jobs:
            command, folder, log = json.loads(line)
            with Path(log).open("ab") as output:
                os.dup2(output.fileno(), 1)
                os.dup2(output.fileno(), 2)
            answer = _do(command, folder)
            sys.stdout.flush()
            print(json.dumps(answer), file=answers)
    os._exit(0)  # Tidying up after TensorFlow would take a second.


if __name__ == "__main__":
    _serve()
