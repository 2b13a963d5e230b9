"""What a result was made from: code, parameters and data."""

import platform
from importlib import metadata
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from assignable.distribution import digest, package_folder
from assignable.workspace.folder import Workspace, read_json

_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "sktime", "keras", "onnxruntime", "bentoml")


def code_identity() -> dict[str, Any]:
    """A hash of the installed source, and the versions that results depend on. It holds no path."""
    versions = {name: metadata.version(name) for name in ("assignable", *_LIBRARIES)}
    return {
        "sha256": digest(map(package_folder, ("assignable", "assignable_serving"))),
        "python": platform.python_version(),
        **versions,
    }


def lineage(workspace: Workspace) -> dict[str, Any]:
    """Of the stages that have run. `data` and `datasets` are DVC's hashes of those two folders."""
    with workspace.holding_record():
        record = (workspace.root / "dvc.lock").read_bytes()
    stages = YAML(typ="safe").load(record)["stages"]
    hashes = {
        Path(entry["path"]): entry["md5"] for entry in stages["read"]["deps"] + stages["generate"]["outs"]
    }
    return {
        "data": hashes[Path(workspace.params.data.folder)],
        "datasets": hashes[Path("build/datasets")],
        "code": read_json(workspace.build / "code.json"),
        "params": workspace.params.model_dump(),
    }


def lineage_tags(facts: dict[str, Any]) -> dict[str, str]:
    return {"dvc.data": facts["data"], "dvc.datasets": facts["datasets"], "code": facts["code"]["sha256"]}
