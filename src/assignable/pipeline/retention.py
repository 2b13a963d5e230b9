"""Prunes DVC's cache. Only what is known to be ours, and to have been replaced, is deleted.

`dvc gc` would not do: it also drops the earlier states of the user's data.
"""

import re
from pathlib import Path

from assignable.pipeline.graph import Graph
from assignable.workspace.deliveries.journal import FOLDER
from assignable.workspace.folder import read_json, write_json
from assignable.workspace.history import History

# Not the versions, nor what a user's own stages make.
_PRUNED = re.compile(
    r"build/(inputs|process\.npz|training|datasets|encoded|classifiers/\w+|detector|challenger\.assignable)"
    r"|reports/(leaderboard\.json|diagnosis|incidents)"
)
_REWRITTEN = ("intake.json", f"{FOLDER}/journal.json")


def prune_outputs(graph: Graph) -> None:
    """Keep the last `retention.keep` states of our stages' outputs."""
    workspace, outputs = graph.workspace, graph.outputs()
    ledger, keep = workspace.state / "outputs.json", workspace.params.retention.keep
    before: dict[str, list[str]] = read_json(ledger) if ledger.exists() else {}
    after = {}
    for path, md5 in outputs.items():
        if _PRUNED.fullmatch(path):
            after[path] = [*(each for each in before.get(path, ()) if each != md5), md5][-keep:]
    if after == before:
        return
    kept = {*outputs.values(), *(md5 for states in after.values() for md5 in states)}
    old = {md5 for states in before.values() for md5 in states} - kept
    _delete(graph, _with_members(graph, old) - _with_members(graph, kept))
    write_json(ledger, after)


def drop_superseded_data(graph: Graph, history: History, before: str, after: str) -> None:
    """Of the data folder's last state, drop the files that have only grown since, and our own records.

    Otherwise one growing export would be kept once for each day. What a version was made from stays.
    """
    old, new = _listing(graph, before), _listing(graph, after)
    superseded = {
        md5
        for name, md5 in old.items()
        if new.get(name, md5) != md5
        and (name in _REWRITTEN or _begins(_path(graph, new[name]), _path(graph, md5)))
    }
    if superseded:
        made_from = {history.facts(number)["lineage"]["data"] for number in range(1, history.latest + 1)}
        _delete(graph, superseded - _with_members(graph, {after, *made_from}))


def _begins(file: Path, start: Path) -> bool:
    if not (start.exists() and file.exists()):
        return False
    with file.open("rb") as whole, start.open("rb") as part:
        return all(whole.read(len(block)) == block for block in iter(lambda: part.read(2**20), b""))


def _path(graph: Graph, md5: str) -> Path:
    return graph.cache / md5[:2] / md5[2:]


def _listing(graph: Graph, md5: str) -> dict[str, str]:
    """The files of a folder and their hashes."""
    if not (md5.endswith(".dir") and _path(graph, md5).exists()):
        return {}
    return {entry["relpath"]: entry["md5"] for entry in read_json(_path(graph, md5))}


def _with_members(graph: Graph, hashes: set[str]) -> set[str]:
    return hashes.union(*(_listing(graph, md5).values() for md5 in hashes))


def _delete(graph: Graph, hashes: set[str]) -> None:
    # A cache elsewhere may be shared, and another workspace may need the same file.
    if graph.cache.resolve().is_relative_to(graph.workspace.root):
        for md5 in hashes:
            _path(graph, md5).unlink(missing_ok=True)
