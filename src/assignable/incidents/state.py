"""A stream's memory as JSON. Compiled loops do not check their bounds, so all that comes back is checked."""

from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

import numpy as np

from assignable.arrays import Array, State
from assignable.constants import ROWS_BEFORE
from assignable.errors import InputError, StaleStateError
from assignable.faults.patterns import FROZEN, MISSING
from assignable.incidents import scan
from assignable.incidents.follower import Follower
from assignable.incidents.handover import Earlier, Handover
from assignable.incidents.memory import Memory
from assignable.incidents.tracks import MOST_ROWS, Episode, Track
from assignable.process.innovations import subgroup_means
from assignable.tables.table import stamp_text

FORMAT_VERSION = 2
_ARRAYS = "values", "kept", "series", "progress", "armed", "sound_from"
_PARTS = "following", "gauges", "closed"


def to_json(memory: Memory, follower: Follower, fingerprint: str) -> dict[str, Any]:
    process = follower.watch.process
    return {
        "format_version": FORMAT_VERSION,
        "model": fingerprint,
        "columns": list(process.columns[: len(memory.progress)]),
        "units": _pack(np.stack([process.mean, process.sigma * process.views.scale[: len(process.names)]])),
        "first_row": memory.first_row,
        "rows": memory.rows,
        "state": {
            part: {name: _pack(value) for name, value in arrays.items()}
            for part, arrays in memory.state.items()
        },
        **{name: _pack(getattr(memory, name)) for name in _ARRAYS},
        "episodes": [
            vars(episode)
            | {
                part: [
                    {each.name: getattr(track, each.name) for each in fields(track)}
                    | {"rows": _pack(track.rows), "series": _pack(track.series)}
                    for track in getattr(episode, part).values()
                ]
                for part in _PARTS
            }
            | {"window": None if episode.window is None else _pack(episode.window)}
            for episode in memory.episodes
        ],
        "times": {str(row): stamp_text(stamp) for row, stamp in memory.times.items()},
    }


def from_json(state: Any, follower: Follower, fingerprint: str, any_model: bool) -> Memory | Handover:
    """The memory, if this very model made it in this format; else what can be taken over."""
    same = is_current(state, fingerprint, any_model)
    with checking():
        return (
            _memory(state, follower) if same else _handover(state, follower, state.get("format_version", 1))
        )


def is_current(state: Any, fingerprint: str, any_model: bool) -> bool:
    """Whether this very model made it in this format. It refuses one that cannot be gone on with."""
    with checking():
        same, version = state["model"] == fingerprint, state.get("format_version", 1)
        if not (same or any_model):
            raise StaleStateError(
                "This state was made by another model. Start a new stream, without a state."
            )
        if version > FORMAT_VERSION:
            raise StaleStateError(
                "This state was made by a later release. Upgrade Assignable to go on with it."
            )
        checked_rows(state)
        return bool(same and version == FORMAT_VERSION)


def checked_rows(state: Any) -> int:
    with checking():
        _require(type(state["rows"]) is int and 0 <= state["rows"] < 2**53)
        return int(state["rows"])


def rising_rows(saved: Any, most: int) -> Array:
    _require(_rising(rows := np.array(saved, dtype=np.int64), most))
    return rows


@contextmanager
def checking() -> Iterator[None]:
    try:
        yield
    except StaleStateError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError("This is not a stream's state. Pass back the last state unchanged.") from error


def _memory(state: dict[str, Any], follower: Follower) -> Memory:
    blank, rows, watch = follower.start(), state["rows"], follower.watch
    if state["state"]["monitor"]:
        blank.state["monitor"] = watch.monitor.score(
            np.tile(watch.process.mean, (1, 1, watch.process.subgroup, 1))
        )[1]
    arrays = {name: _unpack(state[name]).astype(getattr(blank, name).dtype) for name in _ARRAYS}
    memory = Memory(
        first_row=state["first_row"],
        rows=rows,
        state={part: _arrays_like(state["state"][part], like) for part, like in blank.state.items()},
        episodes=[_episode(saved, rows, len(blank.series)) for saved in state["episodes"]],
        times=_times(state),
        **arrays,
    )
    columns = len(blank.progress)
    _require(type(memory.first_row) is int and 1 <= memory.first_row <= rows + 1)
    _require(
        all(arrays[name].shape == getattr(blank, name).shape for name in ("progress", "armed", "sound_from"))
    )
    _require(
        _rising(memory.kept, rows) and memory.series.shape == (len(blank.series), columns, len(memory.kept))
    )
    _require(
        memory.values.shape[::2] == (len(memory.values), columns)
        and len(memory.values) <= min(ROWS_BEFORE, len(memory.kept))
    )
    _require(np.isfinite(memory.progress).all() and (memory.sound_from >= 1).all())
    followed = sorted(j for episode in memory.episodes for j in episode.following)
    _require(followed == np.flatnonzero(memory.progress[:, scan.ALARM]).tolist())
    _require(
        all(
            track.variable < (len(watch.process.columns) if track.condition else columns)
            for episode in memory.episodes
            for track in episode.tracks
        )
    )
    return memory


def _arrays_like(packed: dict[str, Any], like: State) -> State:
    """The phases that a cycle still tries become fewer; every other array keeps its shape."""
    arrays = {name: _unpack(packed[name]).astype(value.dtype) for name, value in like.items()}
    for name, value in arrays.items():
        if name.startswith(("offsets", "misfit")):
            _require(
                0 < value.size == len(arrays[name.replace("misfit", "offsets")]) <= like[name].size
                and np.isfinite(value).all()
            )
        else:
            _require(value.shape == like[name].shape)
    return arrays


def _episode(saved: dict[str, Any], rows: int, kinds: int) -> Episode:
    parts: dict[str, Any] = {
        part: {each["variable"]: _track(each, rows, kinds) for each in saved[part]} for part in _PARTS
    }
    given: dict[str, Any] = saved | parts | {"window": saved["window"] and _unpack(saved["window"])}
    episode = Episode(**given)
    _require(_in_order(1, episode.alarm, episode.latest, rows) and _in_order(0, episode.window_start, rows))
    _require(
        bool(episode.following or episode.gauges) and (episode.window is None or episode.window.ndim == 3)
    )
    return episode


def _track(saved: dict[str, Any], rows: int, kinds: int) -> Track:
    numbers: dict[str, Any] = {name: float(saved[name]) for name in ("peak", "real", "level", "relation")}
    numbers |= {
        "rows": _unpack(saved["rows"]).astype(np.int64),
        "series": _unpack(saved["series"]).astype(np.float32),
    }
    track = Track(**saved | numbers)
    _require(_in_order(1, track.earliest, track.alarm, track.last, rows) and _in_order(0, track.variable))
    _require(
        _rising(track.rows, rows)
        and 0 < len(track.rows) <= MOST_ROWS
        and track.series.shape == (kinds, len(track.rows))
    )
    _require(track.condition in ("", FROZEN, MISSING))
    return track


def _handover(state: dict[str, Any], follower: Follower, version: int) -> Handover:
    process, rows, theirs = follower.watch.process, state["rows"], state["columns"]
    ours = process.columns[: len(process.names) + len(process.ties)]
    order = np.array([theirs.index(name) if name in theirs else -1 for name in ours])
    values = _unpack(state["values"])
    _require(values.ndim == 3 and values.shape[1] > 0 and len(values) <= min(rows, MOST_ROWS))
    earlier = _open_in_format_1(state) if version == 1 else _open_in(state)
    first_row = state.get("first_row", 1)
    _require(_in_order(1, first_row, rows + 1))
    for each in earlier.values():
        _require(
            _in_order(1, each.alarm, rows)
            and _in_order(1, each.earliest, rows)
            and _rising(each.rows, rows)
            and each.rows.shape == each.means.shape
        )
    known = {j: earlier[place] for j, place in enumerate(order.tolist()) if place in earlier}
    handed = Handover(first_row, rows, np.where(order < 0, np.nan, values[:, :, order]), _times(state), known)
    if not (process.expectation.counts and len(values)):
        return handed
    # The values hold scores under the other model's rates, so the counts themselves are handed over.
    counted = (
        _unpack(state["series"])[2:, :, -len(values) :].astype(float).swapaxes(1, 2)
        if version > 1
        else values[:0]
    )
    return handed._replace(counted=np.where(order < 0, np.nan, counted[..., order]) if len(counted) else None)


def _open_in(state: dict[str, Any]) -> dict[int, Earlier]:
    (mean, unit), found = _unpack(state["units"]), {}
    for episode in state["episodes"]:
        for track in (*episode["following"], *episode["gauges"]):
            j, level = track["variable"], _unpack(track["series"])[0].astype(float)
            means = mean[j] + unit[j] * level if j < len(mean) else np.nan * level
            found[j] = Earlier(
                episode["alarm"],
                track["earliest"],
                _unpack(track["rows"]).astype(np.int64),
                means,
                track["condition"],
            )
    return found


def _open_in_format_1(state: dict[str, Any]) -> dict[int, Earlier]:
    """It had one episode at most, with the rows about its alarm for every column."""
    if not (episode := state["episode"]):
        return {}
    means = subgroup_means(_unpack(episode["values"]))[0]
    rows = episode["first"] + np.arange(len(means))
    return {
        j: Earlier(episode["alarm"], episode["earliest"], rows, column) for j, column in enumerate(means.T)
    }


def _times(state: dict[str, Any]) -> dict[int, Any]:
    return {int(row): stamp_text(time) for row, time in state["times"].items()}


def _require(condition: Any) -> None:
    if not condition:
        raise ValueError("its parts do not agree")


def _in_order(*numbers: Any) -> bool:
    return all(type(number) is int for number in numbers) and list(numbers) == sorted(numbers)


def _rising(numbers: Array, most: int) -> bool:
    return numbers.ndim == 1 and bool((np.diff(numbers, prepend=0, append=most + 1) > 0).all())


def _pack(array: Array) -> dict[str, Any]:
    kind = "<f4" if array.dtype == np.float32 else "<f8"
    return {
        "shape": list(array.shape),
        "type": kind,
        "data": b64encode(array.astype(kind).tobytes()).decode(),
    }


def _unpack(packed: dict[str, Any]) -> Array:
    kind = "<f4" if packed.get("type") == "<f4" else "<f8"
    return np.frombuffer(b64decode(packed["data"]), dtype=kind).reshape(packed["shape"])
