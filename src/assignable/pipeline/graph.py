"""The one module that talks to DVC: what is out of date, and the record of what was made from what.

DVC's own `repro` is not used. It costs a second for each stage, and its run cache can put back an old result
without running the stages that depend on it.
"""

import logging
import shutil
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from assignable.errors import InputError
from assignable.pipeline.lineage import code_identity
from assignable.workspace.folder import Workspace, read_json

RESERVE = 10_000_000


class Graph:
    """The stages of dvc.yaml. Use it from one thread.

    Attributes:
        needs: each stage, in the order of dvc.yaml, and the stages whose outputs it reads.
    """

    def __init__(self, workspace: Workspace, repo: Any) -> None:
        self.workspace, self._repo = workspace, repo
        names = {stage: stage.addressing for stage in repo.index.stages if stage.cmd}
        self._stages = {name: stage for stage, name in names.items()}
        self._unfinished: set[str] = set()
        self.needs = {
            name: [names[each] for each in repo.index.graph.successors(stage) if each in names]
            for stage, name in names.items()
        }

    def command(self, name: str) -> tuple[str, str]:
        """Its shell command, and the folder to run it in."""
        stage = self._stages[name]
        return stage.cmd if isinstance(stage.cmd, str) else " && ".join(stage.cmd), stage.wdir

    def is_stale(self, name: str) -> bool:
        with self._repo.lock:
            return not self._stages[name].frozen and self._stages[name].changed()

    def begin(self, name: str) -> None:
        """Inputs are hashed before the work, so that the next run notices one that changes during it."""
        with self._repo.lock:
            self._unfinished.add(name)
            self._stages[name].remove_outs()
            self._stages[name].save_deps()

    def finish(self, name: str) -> None:
        self._store(self._stages[name])
        self._unfinished.remove(name)

    def record_outputs(self, name: str) -> None:
        """Take a stage's outputs as they now are, and leave its inputs as recorded."""
        stage = self._stages[name]
        if name in self._unfinished:
            return  # With its new inputs, it would pass for done.
        with self._repo.lock:
            changed = any(out.hash_info for out in stage.outs) and stage.changed_outs()
        if changed:
            self._store(stage, allow_missing=True)

    def record_data(self) -> tuple[str | None, str]:
        """Version the data folder as it now is. Returns its hash before and after."""
        folder = self.workspace.params.data.folder
        pointer = f"{Path(folder)}.dvc"
        if not self.workspace.data.is_dir():
            raise InputError(
                f"There is no data folder {self.workspace.data}. If DVC has a remote, `dvc pull` restores it."
            )
        if not Path(pointer).exists():
            check_space(self.workspace.root, [self.workspace.data])
            return None, self._repo.add(folder, relink=False)[0].outs[0].hash_info.value
        with self._repo.lock:
            stage = self._repo.stage.load_one(pointer)
            before, changed = stage.outs[0].hash_info.value, stage.changed_outs()
        if changed:
            self._store(stage)
        return before, stage.outs[0].hash_info.value

    def outputs(self) -> dict[str, str]:
        """The hashes of the stages' outputs that are in DVC's cache, by path."""
        outs = (out for stage in self._stages.values() for out in stage.outs)
        return {out.def_path: out.hash_info.value for out in outs if out.use_cache and out.hash_info}

    @property
    def cache(self) -> Path:
        return Path(self._repo.cache.local.path)

    def _store(self, stage: Any, **options: Any) -> None:
        since = 0 if stage.cmd else Path(stage.path).stat().st_mtime
        check_space(self.workspace.root, [Path(out.fs_path) for out in stage.outs], since)
        with self._repo.lock:
            stage.save_outs(**options)
            stage.commit(relink=False, **options)
            with self.workspace.holding_record():
                stage.dump(update_pipeline=False)


@contextmanager
def open_graph(workspace: Workspace) -> Iterator[Graph]:
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    if not (workspace.root / ".dvc").is_dir():
        # DVC would go on to a repository in some parent folder.
        raise InputError(
            f"{workspace.root} has no .dvc folder. Copy it along with the rest of the workspace."
        )
    for name in ("dvc", "dvc_data", "dvc_objects"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    _forget_what_changed_outside(workspace)
    try:
        with chdir(workspace.root), Repo(_wait_for_lock=True) as repo:
            yield Graph(workspace, repo)
    except DvcException as error:
        raise InputError(f"DVC: {error}" + (f" ({error.__cause__})" if error.__cause__ else "")) from error


def _forget_what_changed_outside(workspace: Workspace) -> None:
    """DVC sees neither the installed code nor MLflow and BentoML. Removing its file reruns a stage."""
    store = {"store": workspace.store}
    present = {
        "code": code_identity(),
        "registered": store,
        "tracked": store,
        "bento": {"tag": workspace.latest_bento},
    }
    for name, facts in present.items():
        path = workspace.build / f"{name}.json"
        if path.exists() and not facts.items() <= read_json(path).items():
            path.unlink()


def is_readable(path: Path) -> bool:
    """Whether dvc.lock or a .dvc file is whole. DVC rewrites them in place, so a crash can cut one short."""
    from dvc.exceptions import DvcException
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA, COMPILED_SINGLE_STAGE_SCHEMA
    from dvc.utils.strictyaml import load

    schema = COMPILED_LOCKFILE_SCHEMA if path.suffix == ".lock" else COMPILED_SINGLE_STAGE_SCHEMA
    try:
        return bool(load(str(path), schema)[0])
    except DvcException:
        return False


def check_space(root: Path, copied: Iterable[Path] = (), since: float = 0) -> None:
    """On a full disk DVC retries a write to its index without end, so a run stops just short of one.

    There must also be room for a copy of the files in `copied` that have changed since that time.
    """
    files = (file.stat() for path in copied for file in (path, *path.rglob("*")) if file.is_file())
    needed = RESERVE + sum(file.st_size for file in files if file.st_ctime > since)
    if shutil.disk_usage(root).free < needed:
        raise InputError(
            f"The disk of {root} has under {needed // 10**6} MB left. Free some space and run again."
        )
