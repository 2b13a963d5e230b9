"""From a saved model to a Diagnoser of its kind."""

from pathlib import Path

from assignable.diagnoser import saved
from assignable.diagnoser.groups.model import GroupedDiagnoser
from assignable.diagnoser.model import Diagnoser


def load(path: str | Path) -> Diagnoser:
    """Open a saved model, or the champion of a workspace."""
    parts, fingerprint = saved.read(path)
    diagnoser = Diagnoser(**vars(parts))
    if parts.groups:
        members = {
            name: Diagnoser(**vars(each), peers=len(parts.groups)) for name, each in parts.groups.items()
        }
        diagnoser = GroupedDiagnoser.of(members, parts.left_out, parts.layout, parts.trained, parts.specs)
    # Saving again need not give the same bytes, and every worker must know this model by one name.
    vars(diagnoser)["fingerprint"] = fingerprint
    return diagnoser
