"""The champion's verdict on the user's measurements. `assignable run` also does this before all else."""

from assignable.errors import InputError
from assignable.workspace.deliveries import findings
from assignable.workspace.folder import Workspace
from assignable.workspace.watching import diagnose_new


def run(workspace: Workspace) -> None:
    findings.make_folders(workspace)
    for problem in diagnose_new(workspace):
        raise InputError(problem.text)
