"""The saved model: one zip file of JSON and arrays, which runs no code when loaded."""

import hashlib
import json
import tempfile
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np

from assignable.arrays import atomic_write
from assignable.classifiers.base import Classifier
from assignable.classifiers.registry import load_classifier, save_classifier
from assignable.diagnoser.limit import find_limit
from assignable.diagnoser.monitors import monitor_class
from assignable.errors import InputError
from assignable.faults.patterns import chosen_patterns
from assignable.incidents.causes import Cause
from assignable.monitors.base import SelectableMonitor
from assignable.monitors.calibration import Calibration
from assignable.process.groups import Processes
from assignable.process.model import Process
from assignable.specifications.specs import NO_SPECS, Specs
from assignable.tables.table import Layout

FORMAT_VERSION = 5
CHAMPION = Path("models") / "champion.assignable"
_MANIFEST = "manifest.json"
_MOST_BYTES = 4 << 30


@dataclass(frozen=True, eq=False, repr=False)
class Parts:
    """All that a saved model holds. With `groups`, the first four are those of the largest."""

    process: Process
    monitor_name: str
    monitor: SelectableMonitor
    calibration: Calibration
    patterns: tuple[str, ...]
    layout: Layout
    causes: tuple[Cause, ...] = ()
    trained: Classifier | None = None
    groups: Mapping[str, Parts] = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)
    specs: Specs = NO_SPECS


def contents(parts: Parts) -> dict[str, bytes]:
    """The members of the saved file."""
    manifest = {
        "format": "assignable-diagnoser",
        "format_version": FORMAT_VERSION,
        "monitor": parts.monitor_name,
        "calibration": asdict(parts.calibration),
        "patterns": parts.patterns,
        "layout": parts.layout.to_dict(),
        "causes": [asdict(cause) for cause in parts.causes],
        "specs": parts.specs.to_list(),
    }
    if parts.groups:
        manifest["groups"] = [asdict(each.calibration) for each in parts.groups.values()]
    with tempfile.TemporaryDirectory() as scratch:
        folder, processes = Path(scratch), {name: each.process for name, each in parts.groups.items()}
        Processes(parts.process, processes, parts.left_out).save(folder / "process.npz")
        for place, each in zip(
            _monitor_folders(folder, len(processes)), parts.groups.values() or [parts], strict=True
        ):
            place.mkdir(parents=True)
            each.monitor.save(place)
        if parts.trained:
            save_classifier(parts.trained, folder / "classifier")
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        members = {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
    return {_MANIFEST: json.dumps(manifest, indent=1).encode()} | members


def _monitor_folders(folder: Path, groups: int) -> list[Path]:
    """By number, since a group's name is a user's text."""
    return [folder / "monitor" / str(number) for number in range(groups)] or [folder / "monitor"]


def fingerprint(members: dict[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, data in sorted(members.items()):
        digest.update(name.encode() + hashlib.sha256(data).digest())
    return digest.hexdigest()[:16]


def write(parts: Parts, path: str | Path) -> None:
    """Write the model. A file already there is replaced only once the new one is whole."""
    if Path(path).is_dir():
        raise InputError(
            f"{path} is a folder. A model is one file, such as {Path(path) / 'model.assignable'}."
        )
    with atomic_write(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, data in contents(parts).items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)


def read(path: str | Path) -> tuple[Parts, str]:
    """A saved model, or the champion of a workspace, and its fingerprint."""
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
            parts = _parts(Path(scratch), json.loads(members[_MANIFEST]), path)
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
    return parts, fingerprint(members)


def _parts(folder: Path, manifest: dict, path: str | Path) -> Parts:
    if manifest["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {manifest['format_version']}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade Assignable to open it."
        )
    processes, trained = Processes.load(folder / "process.npz"), folder / "classifier"
    layout, causes = (
        Layout.from_dict(manifest["layout"]),
        tuple(Cause(**cause) for cause in manifest["causes"]),
    )
    kind, patterns = monitor_class(manifest["monitor"]), chosen_patterns(manifest["patterns"])

    def one(process: Process, place: Path, evidence: dict) -> Parts:
        calibration = Calibration(**evidence)
        numbers = calibration.limit, process.mean, process.covariance, process.ar, process.views.scale
        if not all(np.isfinite(each).all() for each in numbers):
            raise ValueError("With such numbers it would never alarm.")
        if manifest["format_version"] == 1 and manifest["monitor"] == "bank":
            # That bank is gone, and its limit means nothing to this one.
            monitor = kind.build(process, patterns, 0)
            calibration = find_limit(monitor, process, calibration.arl0, 0)
        else:
            monitor = kind.load(place, process)
        return Parts(process, manifest["monitor"], monitor, calibration, patterns, layout, causes)

    each = zip(
        processes.groups.values() or [processes.largest],
        _monitor_folders(folder, len(processes.groups)),
        manifest.get("groups", [manifest["calibration"]]),
        strict=True,
    )
    found = [one(*part) for part in each]
    return replace(
        next(parts for parts in found if parts.process is processes.largest),
        trained=load_classifier(trained, processes.largest) if trained.is_dir() else None,
        groups=dict(zip(processes.groups, found, strict=False)),
        left_out=processes.left_out,
        specs=Specs.from_list(manifest.get("specs", ())),
    )
