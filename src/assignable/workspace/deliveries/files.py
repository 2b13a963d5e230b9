"""The files in the incoming folder."""

import re
from pathlib import Path
from typing import Any

from assignable.workspace.folder import Workspace, file_digest, is_meant, read_json, write_json

_YEAR_LAST = re.compile(r"(?<!\d)\d\d?\D\d\d?\D20\d\d(?!\d)")


def incoming_files(workspace: Workspace) -> dict[str, str]:
    """Their paths in the data folder, and their MD5. A file is hashed again only if it has been touched."""
    folder, memo = workspace.data / workspace.params.retraining.incoming, workspace.state / "digests.json"
    before = read_json(memo) if memo.exists() else {}
    found: dict[str, Any] = {}
    for path in sorted(folder.rglob("*")) if folder.is_dir() else [folder]:
        if path.is_file() and all(map(is_meant, path.relative_to(folder).parts)):
            name, status = path.relative_to(workspace.data).as_posix(), path.stat()
            stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
            found[name] = before[name] if before.get(name, [None])[0] == stamp else [stamp, file_digest(path)]
    if found != before:
        write_json(memo, found)
    return {name: md5 for name, (_, md5) in found.items()}


def oldest_first(paths: list[Path]) -> list[Path]:
    """For files without dates: by number if only numbers set their names apart, else as written."""
    split = {path: re.split(r"([0-9]+)", str(path.with_suffix("")).lower()) for path in paths}
    numbered = len({tuple(words[::2]) for words in split.values()}) == 1
    if numbered and not any(_YEAR_LAST.search(path.name) for path in paths):
        return sorted(paths, key=lambda path: [*map(int, split[path][1::2])])
    return sorted(paths, key=lambda path: (path.stat().st_mtime_ns, path))
