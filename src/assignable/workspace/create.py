"""A new workspace, made from the same params.yaml and dvc.yaml that the project's own example uses."""

import filecmp
import re
import shutil
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, CommentedMap

from assignable.arrays import atomic_write
from assignable.errors import InputError
from assignable.workspace.choices import check_choices
from assignable.workspace.folder import Workspace
from assignable.workspace.inputs import check_inputs

_COPIED = ("dvc.yaml", ".dvcignore", ".dvc/config")
_TAKEN = (
    "params.yaml",
    "dvc.yaml",
    "dvc.lock",
    "data.dvc",
    ".dvc",
    ".dvcignore",
    "build",
    "models",
    "reports",
)
_GITIGNORE = (
    "/.assignable/\n/.dvc/cache/\n/.dvc/tmp/\n/.dvc/config.local\n/build/\n/data/\n/models/\n/reports/\n"
)
# The T² series has lost the sign and the variable, in which a user's own classes often differ.
_FOR_OWN_WINDOWS = {
    "signed_cnn": {},
    "rocket": {},
    "tsf": {"encoding": "values"},
    "random_forest": {"encoding": "values"},
    "svc": {"encoding": "values"},
}


def templates() -> Path:
    """A wheel carries them in the package; an editable install finds them at the top of the checkout."""
    packaged = Path(__file__).with_name("template")
    return packaged if packaged.is_dir() else Path(__file__).parents[3]


def create_workspace(folder: Path, files: Mapping[str, Path], settings: Mapping[str, Any]) -> Workspace:
    """Copies `files` into the data folder. Both mappings have keys of params.yaml, such as "data.baseline".

    If the files or settings cannot be used, nothing is left behind.
    """
    root = folder.resolve()
    if taken := [name for name in _TAKEN if (root / name).exists()]:
        raise InputError(
            f"{folder} already has {taken[0]}, which a workspace would take over. Choose another folder."
        )
    for file in files.values():
        if not file.is_file():
            raise InputError(f"There is no file {file}.")
    before = {path for path in (root, *root.glob("*"), *root.glob("data/*")) if path.exists()}
    try:
        return _fill(root, files, settings)
    except BaseException:
        for path in sorted({root, *root.glob("*"), *root.glob("data/*")} - before, reverse=True):
            if path.is_dir():
                shutil.rmtree(path)
            elif path.exists():
                path.unlink()
        raise


def _fill(root: Path, files: Mapping[str, Path], settings: Mapping[str, Any]) -> Workspace:
    for name in ("data/incoming", "data/incidents", ".dvc"):
        (root / name).mkdir(parents=True, exist_ok=True)
    for file in files.values():
        if not (copy := root / "data" / file.name).exists():
            shutil.copyfile(file, copy)
        elif not filecmp.cmp(file, copy, shallow=False):
            raise InputError(f"Two different files would be {copy}. Rename one of them.")
    for name in _COPIED:
        shutil.copyfile(templates() / name, root / name)
    if not (root / ".gitignore").exists():
        (root / ".gitignore").write_text(_GITIGNORE)
    shutil.copyfile(templates() / "params.yaml", root / "params.yaml")
    blank = {
        "name": _slug(root.name),
        "data.folder": "data",
        "data.baseline": None,
        "data.baseline_rows": None,
    }
    own = {"labelled.share": 1, "classifiers": _FOR_OWN_WINDOWS, "encode": {"signed": 48000, "values": 48000}}
    named = {key: file.name for key, file in files.items()}
    edit_params(
        root / "params.yaml", blank | ({} if "data.baseline" in files else own) | named | dict(settings)
    )
    workspace = Workspace.open(root)
    check_choices(workspace.params)
    check_inputs(workspace)
    return workspace


def edit_params(path: Path, settings: Mapping[str, Any]) -> None:
    """Set dotted keys, and keep the comments."""
    yaml = YAML()
    yaml.width = 200
    yaml.representer.add_representer(
        type(None), lambda out, _: out.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    document = yaml.load(path)
    for key, value in settings.items():
        *parents, last = key.split(".")
        section = document
        for parent in parents:
            section = section.setdefault(parent, CommentedMap())
        section[last] = _inline(value) if parents else _block(value)
    with atomic_write(path) as scratch:
        yaml.dump(document, scratch)


def _inline(value: Any) -> Any:
    if isinstance(value, Mapping):
        value = CommentedMap(value)
        value.fa.set_flow_style()
    return value


def _block(value: Any) -> Any:
    return CommentedMap({k: _inline(v) for k, v in value.items()}) if isinstance(value, Mapping) else value


def _slug(name: str) -> str:
    """A name that MLflow, Prefect and BentoML all accept."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", plain)[:50].strip("-") or "process"
