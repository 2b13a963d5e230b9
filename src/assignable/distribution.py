"""The installed code, for models that take it along.

The package is in no registry, and one of that name there would be a stranger's. So a Bento or an MLflow model
carries the code itself, and asks a registry only for libraries.
"""

import hashlib
import shutil
from collections.abc import Iterable
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement

_NO_CODE = ("__pycache__", "template")
_ONLY_FOR_TRAINING = {
    *("dvc", "mlflow", "prefect", "prefect-dask", "uv"),
    *("keras", "onnx", "scikit-learn", "sktime", "tensorflow", "tensorflow-cpu", "tf2onnx"),
}


def package_folder(name: str) -> Path:
    spec = find_spec(name)
    assert spec and spec.origin
    return Path(spec.origin).parent


def copy_package(name: str, parent: Path) -> Path:
    return shutil.copytree(package_folder(name), parent / name, ignore=shutil.ignore_patterns(*_NO_CODE))


def digest(folders: Iterable[Path]) -> str:
    """Of the names and contents of their files, wherever the folders lie."""
    found = hashlib.sha256()
    for folder in folders:
        for path in sorted(folder.rglob("*")):
            name = path.relative_to(folder)
            if path.is_file() and not set(_NO_CODE) & set(name.parts):
                found.update(name.as_posix().encode() + b"\0" + path.read_bytes())
    return found.hexdigest()


def requirements() -> list[str]:
    """The libraries that using a model needs, at the versions with which it was made."""
    declared = map(Requirement, metadata.requires("assignable") or ())
    needed = {item.name for item in declared if not item.marker or item.marker.evaluate({"extra": ""})}
    return [f"{name}=={metadata.version(name)}" for name in sorted(needed - _ONLY_FOR_TRAINING)]
