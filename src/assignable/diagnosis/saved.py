"""The saved model: one zip file of JSON and arrays, which runs no code when loaded."""

from __future__ import annotations

import hashlib
import json
import tempfile
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path

from assignable.arrays import atomic_write
from assignable.classifiers.registry import load_classifier, save_classifier
from assignable.diagnosis.causes import Cause
from assignable.diagnosis.diagnoser import Diagnoser
from assignable.errors import InputError
from assignable.evaluation.calibration import Calibration
from assignable.monitors.registry import monitor_class
from assignable.process.model import Process
from assignable.simulation.patterns import chosen_patterns
from assignable.tables.table import Layout

FORMAT_VERSION = 1
CHAMPION = Path("models") / "champion.assignable"
_MANIFEST = "manifest.json"
_MOST_BYTES = 4 << 30


def contents(diagnoser: Diagnoser) -> dict[str, bytes]:
    """The members of the saved file."""
    manifest = {
        "format": "assignable-diagnoser",
        "format_version": FORMAT_VERSION,
        "monitor": diagnoser.monitor_name,
        "calibration": asdict(diagnoser.calibration),
        "patterns": diagnoser.patterns,
        "layout": diagnoser.layout.to_dict(),
        "causes": [asdict(cause) for cause in diagnoser.causes],
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        diagnoser.process.save(folder / "process.npz")
        (folder / "monitor").mkdir()
        diagnoser.monitor.save(folder / "monitor")
        if diagnoser.trained:
            save_classifier(diagnoser.trained, folder / "classifier")
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        members = {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
    return {_MANIFEST: json.dumps(manifest, indent=1).encode()} | members


def fingerprint(members: dict[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, data in sorted(members.items()):
        digest.update(name.encode() + hashlib.sha256(data).digest())
    return digest.hexdigest()[:16]


def save(diagnoser: Diagnoser, path: str | Path) -> None:
    """Write the model. A file already there is replaced only once the new one is whole."""
    if Path(path).is_dir():
        raise InputError(
            f"{path} is a folder. A model is one file, such as {Path(path) / 'model.assignable'}."
        )
    with atomic_write(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, data in contents(diagnoser).items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)


def load(path: str | Path) -> Diagnoser:
    """Open a saved model, or the champion of a workspace."""
    file = Path(path) / CHAMPION if Path(path).is_dir() else Path(path)
    if not file.is_file():
        advice = (
            "has no champion yet: run `assignable run` there" if Path(path).is_dir() else "does not exist"
        )
        raise InputError(f"{path} {advice}.")
    try:
        with zipfile.ZipFile(file) as archive, tempfile.TemporaryDirectory() as scratch:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise InputError(f"{path} unpacks to more than {_MOST_BYTES >> 30} GB, which no model does.")
            members = {name: archive.read(name) for name in archive.namelist()}
            archive.extractall(scratch)
            diagnoser = _read(Path(scratch), json.loads(members[_MANIFEST]), path)
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        FileNotFoundError,
        LookupError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(f"{path} is not an Assignable model, or is damaged.") from error
    # Saving again need not give the same bytes, and every worker must know this model by one name.
    vars(diagnoser)["fingerprint"] = fingerprint(members)
    return diagnoser


def _read(folder: Path, manifest: dict, path: str | Path) -> Diagnoser:
    if manifest["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {manifest['format_version']}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade Assignable to open it."
        )
    process, trained = Process.load(folder / "process.npz"), folder / "classifier"
    return Diagnoser(
        process,
        manifest["monitor"],
        monitor_class(manifest["monitor"]).load(folder / "monitor", process),
        Calibration(**manifest["calibration"]),
        chosen_patterns(manifest["patterns"]),
        Layout.from_dict(manifest["layout"]),
        tuple(Cause(**cause) for cause in manifest["causes"]),
        load_classifier(trained, process) if trained.is_dir() else None,
    )
