"""The champion as a Bento. The serving package stands above the pipeline, so it is run as a program."""

import subprocess
import sys

from assignable.diagnoser.saved import CHAMPION
from assignable.errors import BAD_INPUT, InputError
from assignable.workspace.folder import Workspace, write_json


def run(workspace: Workspace) -> None:
    arguments = [str(workspace.root / CHAMPION), workspace.params.name, str(workspace.params.retention.keep)]
    built = subprocess.run(
        [sys.executable, "-P", "-m", "assignable_serving.bento", *arguments], capture_output=True, text=True
    )
    if built.returncode == BAD_INPUT:
        raise InputError(built.stderr.splitlines()[-1])
    if built.returncode:
        raise RuntimeError(f"The Bento could not be built:\n{built.stderr}")
    write_json(workspace.build / "bento.json", {"tag": built.stdout.split()[-1]})
